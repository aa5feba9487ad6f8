"""A whole fixity audit in this process."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from accessio.preservation.completing import TABLE_MANIFESTS
from accessio.preservation.repairs import repair
from accessio.services.ingest.messages import AuditFiles
from accessio.services.ingest.preservation import audits
from accessio.services.ingest.preservation.checks import Finding, check_file
from accessio.shared.context import Context
from accessio.shared.storage.store import Store

Advance = Callable[[int], object]


@dataclass
class Audit:
    end: AuditFiles = field(default_factory=lambda: AuditFiles(started_at=time.time()))
    kept: list[Finding] = field(default_factory=list)
    repaired: list[Finding] = field(default_factory=list)

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.kept if finding.problem]

    async def keep(self, context: Context) -> None:
        await context.database.write(audits.keep_findings, self.kept, self.end)


async def audit(context: Context, advance: Advance) -> Audit:
    """Writes nothing, so it works on a full disk."""
    done = Audit()
    async for findings, position in audits.pages(context, done.end):
        done.end = position
        done.kept += audits.worth_keeping(findings)
        advance(len(findings))
    return done


async def mend(context: Context, done: Audit, copies: Store | None) -> None:
    kept = []
    for finding in done.kept:
        if finding.problem and await repair(context, finding.file, copies, TABLE_MANIFESTS):
            after = await check_file(context.store, finding.file)
            # What is missing now was deleted as no longer needed.
            if after.problem in (None, "missing"):
                done.repaired.append(finding)
                continue
        kept.append(finding)
    done.kept = kept


def database_faults(context: Context) -> list[str]:
    """Postgres checks its own pages as it reads them."""
    if not context.database.is_sqlite:
        return []
    with context.database.reading() as connection:
        found = connection.exec_driver_sql("PRAGMA quick_check(10)").scalars().all()
    return [fault for fault in found if fault != "ok"]
