"""Serials and their gaps, for staff."""

from fastapi import APIRouter

from accessio.services.ingest.finding_aids.indexing import index_some
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx, OptionalId, Page
from accessio.shared.records.access import Audience
from accessio.shared.serials import runs
from accessio.shared.serials.runs import Run, Serial

router = APIRouter(prefix=f"{API}/serials", tags=["serials"])


@router.get("")
async def list_serials(
    context: Ctx,
    _: Reader,
    source: str = "",
    record: OptionalId = None,
) -> Page[Serial]:
    """The serials of a source, or the one that a record belongs to."""
    if record:
        serial = await context.database.read(runs.serial_of_record, Audience.STAFF, record)
        return Page(items=[serial] if serial else [])
    return Page(items=await context.database.read(runs.serials_of_source, Audience.STAFF, source))


@router.get("/{serial_id}")
async def show_serial(context: Ctx, _: Reader, serial_id: str) -> Run:
    """Its issues by year, those under review included, and its gaps."""
    await index_some(context)
    return await context.database.read(runs.run_of, Audience.STAFF, serial_id)
