"""Whether Accessio's own work is parked or has stalled."""

import re
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts import register
from accessio.services.ingest.alerts.register import Findings, Problem
from accessio.services.ingest.alerts.tables import alerts
from accessio.shared.queue import inspection
from accessio.shared.sources import queries as source_queries

STALLED_SECONDS = 15 * 60
SILENT_RUN_SECONDS = 6 * 3600


class WorkWatch:
    """Remembers what it saw. Work that is old because everything was switched off is not stalled:
    it has to stand still while this process looks on.
    """

    def __init__(self) -> None:
        self._standing: dict[tuple[str, object], float] = {}

    def has_news(self, connection: Connection, now: float) -> bool:
        quiet = sa.exists().where(register.IS_OPEN, alerts.c.quiet_since.is_not(None))
        told = sa.select(alerts.c.key).where(alerts.c.open_key.in_(("parked", "stalled")))
        found = any(self._look(connection, now).values())
        return found or bool(connection.scalar(told) or connection.scalar(sa.select(quiet)))

    def enter(self, tx: Connection, now: float) -> None:
        register.lock_alerts(tx)
        register.enter(tx, self._look(tx, now), now)
        register.resolve_quiet(tx, now)

    def _look(self, connection: Connection, now: float) -> Findings:
        depths = inspection.depths(connection)
        standing = _standing(connection, depths, now)
        self._standing = {what: self._standing.get(what, now) for what in standing}
        stalled = [text for (text, _), at in self._standing.items() if now - at >= STALLED_SECONDS]
        findings: Findings = {"parked": _parked(connection, sum(d["parked"] for d in depths))}
        if stalled:
            findings["stalled"] = Problem(
                "Work has stalled",
                f"{' '.join(stalled[:10])} Nothing is lost. Ask whoever runs Accessio to see "
                "that all of its services are up.",
                "/runs",
            )
        elif not standing:
            findings["stalled"] = None
        return findings


def _standing(
    connection: Connection, depths: list[dict[str, Any]], now: float
) -> list[tuple[str, object]]:
    """What may be standing still, each with a mark that changes if it moves."""
    standing: list[tuple[str, object]] = []
    for depth in depths:
        if depth["waiting"] and not depth["running"]:
            kind = depth["kind"]
            due_at = inspection.first_due_at(connection, kind) or now
            if due_at < now - 60:
                step = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind).lower()
                standing.append((f"Nothing is working on the step “{step}”.", due_at))
    if missed_at := source_queries.first_missed(connection, now - 60):
        standing.append(("Scheduled runs are not being started.", missed_at))
    for source_id, pages in source_queries.silent_runs(connection, now - SILENT_RUN_SECONDS):
        standing.append((f"A run of {source_id} has made no progress for hours.", pages))
    return standing


def _parked(connection: Connection, count: int) -> Problem | None:
    first = inspection.parked(connection, limit=1) if count else []
    if not first:
        return None
    return Problem(
        "Work has been parked",
        f"{count:,} {'task' if count == 1 else 'tasks'} kept failing and will wait until you "
        f"retry. Nothing is lost. The first cause: {first[0]['error']}",
        "/runs/parked",
    )
