"""The collection report."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from accessio.services.ingest.finding_aids.indexing import index_some
from accessio.services.ingest.reports.collection import Collected, Figures, collected
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx
from accessio.shared.errors import BadInput
from accessio.shared.tabular.csv_writing import csv_line

router = APIRouter(prefix=f"{API}/reports", tags=["reports"])

Day = Annotated[str, Query(description="Such as 2026-07-01, in UTC. The day itself counts.")]
_HEADINGS = {
    "records": "Records",
    "waiting": "Not yet approved",
    "pages": "Pages",
    "bytes": "Bytes",
    "only_here": "Now survive only here",
    "revisions": "Revisions caught",
    "found_gone": "Found gone in the period",
}


async def _report(context: Ctx, _: Reader, since: Day = "", until: Day = "") -> Collected:
    await index_some(context)
    return await context.database.read(collected, _day(since), _day(until))


Report = Annotated[Collected, Depends(_report)]


@router.get("/collection")
async def show_collection_report(report: Report) -> Collected:
    """What was collected in a period, by date of accession."""
    return report


@router.get("/collection.csv")
async def download_collection_report(report: Report) -> Response:
    """The same as a spreadsheet: a row for each source, and the total."""

    def line(name: str, source: str, figures: Figures) -> str:
        numbers = (getattr(figures, field) for field in _HEADINGS)
        return csv_line([name, source, report.since, report.until, *numbers])

    lines = [csv_line(["Source", "Id", "From", "Until", *_HEADINGS.values()])]
    lines += [line(one.name, one.source, one) for one in report.sources]
    lines += [line("All sources", "", report.total)]
    filename = f"collected-{report.since}-to-{report.until}.csv"
    return Response(
        "".join(lines).encode("utf-8-sig", "replace"),  # by which Excel knows the encoding
        headers={"Content-Disposition": f'attachment; filename="{filename}"'},
        media_type="text/csv",
    )


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise BadInput(f"“{text[:40]}” is not a day. Write it as in 2026-07-01.") from None
