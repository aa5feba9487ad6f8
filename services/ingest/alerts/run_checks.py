"""What a source's latest runs say: that it fails, has lost a field, or is on hold."""

from collections.abc import Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.register import Findings, Problem
from accessio.shared.db.tables.records import quarantines, run_log
from accessio.shared.records import queries as record_queries
from accessio.shared.records.drafts import Row
from accessio.shared.sources import queries as source_queries
from accessio.shared.sources.cron import cron_times
from accessio.shared.sources.placeholders import names_column
from accessio.shared.sources.runs import RowOutcome, RunStatus, Trigger, suggests_redesign
from accessio.shared.sources.source import Source

Run = sa.Row[Any]

# One failure of a source that runs again this soon may be a hiccup of the publisher's site.
SECOND_CHANCE_SECONDS = 3600
# A column is a field of the listing, and no occasional note, if this share of rows had it.
USUALLY_FILLED = 0.8


def check_runs(tx: Connection, source: Source, latest: Sequence[Run], now: float) -> Findings:
    if not latest:
        return {}
    run, failed = latest[0], f"failed:{source.id}"
    if run.status == RunStatus.DONE:
        if run.blank_columns is None:
            return {failed: None}
        return {failed: None, f"blank:{source.id}": _blank_problem(tx, source, run)}
    is_parked = not run.error and run.counts.get("parked")  # which has its own alert
    if is_parked or _has_second_chance(source, latest, now):
        return {}
    return {failed: _failure(tx, source, run)}


def check_holds(tx: Connection, source: Source) -> Findings:
    ours = sa.select(quarantines.c.reason).where(quarantines.c.source_id == source.id)
    reasons = " ".join(tx.scalars(ours.order_by(quarantines.c.kind)))
    problem = Problem(
        f"{name_of(source)} is on hold",
        f"{reasons} The publisher’s site may be at fault, so nothing has been changed. "
        "Accept the changes, or pass over them, on the source’s page.",
        f"/sources/{source.id}",
    )
    return {f"hold:{source.id}": problem if reasons else None}


def name_of(source: Source) -> str:
    return (source.name or source.id)[:120]


def blank_problem(source: Source, fields: Sequence[str]) -> Problem:
    return Problem(
        f"{name_of(source)}: a field has gone blank",
        f"These used to be filled and are now empty: {', '.join(fields)}. "
        "The publisher may have changed its page.",
        _mending_path(source),
    )


def lost_columns(blank: Sequence[str], sample: Sequence[Row], source: Source) -> list[str]:
    """Those that nearly every row used to fill, and that the records are made from."""
    used = {"fields", "date", "document", "key", "filenames", "s3_path", "metadata"}
    template = msgspec.json.encode(source.model_dump(include=used)).decode()
    history = msgspec.json.encode(source.refine).decode()
    return [
        column
        for column in blank
        if (names_column(template, column) or column in history)
        and sum(bool(row.get(column)) for row in sample) >= max(USUALLY_FILLED * len(sample), 1)
    ]


def _blank_problem(tx: Connection, source: Source, run: Run) -> Problem | None:
    if not run.blank_columns:
        return None
    lost = lost_columns(run.blank_columns, source_queries.sample_rows(tx, source.id), source)
    return blank_problem(source, lost) if lost else None


def _has_second_chance(source: Source, latest: Sequence[Run], now: float) -> bool:
    run, *earlier = latest
    if (
        run.trigger != Trigger.SCHEDULE
        or not source.cron
        or not earlier
        or earlier[0].status != RunStatus.DONE
    ):
        return False
    following = cron_times(source.cron, source.timezone, run.started_at, 1)
    soon = any(t.timestamp() <= run.started_at + SECOND_CHANCE_SECONDS for t in following)
    return soon and bool(now < run.finished_at + 2 * SECOND_CHANCE_SECONDS)


def _failure(tx: Connection, source: Source, run: Run) -> Problem:
    logged = record_queries.log_of(run.id, [RowOutcome.FAILED]).with_only_columns(run_log.c.reason)
    cause = run.error or tx.scalar(logged.order_by(run_log.c.id).limit(1)) or ""
    if suggests_redesign(run.error) and run.pages and not source.harvest:
        hint = " If the page has been redesigned, Accessio can propose how to mend the source."
        title = f"{name_of(source)} finds no publications"
        return Problem(title, cause + hint * bool(source.sitemap), _mending_path(source))
    return Problem(f"{name_of(source)}: the last run failed", cause, f"/runs/{run.id}")


def _mending_path(source: Source) -> str:
    return f"/sources/{source.id}/mend" if source.sitemap else f"/sources/{source.id}"
