"""A whole fixity audit in this process, and the repair of what it finds."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from accessio.preservation.completing import TABLE_MANIFESTS
from accessio.services.ingest.messages import AuditFiles
from accessio.services.ingest.preservation import audits
from accessio.services.ingest.preservation.checks import Finding, check_file
from accessio.services.ingest.records import manifests
from accessio.services.publisher import dumps
from accessio.shared.context import Context
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.storage.inventory import Expected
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


async def audit(context: Context, advance: Advance, sound_at: float | None = None) -> Audit:
    """Writes nothing, so it works on a full disk. For `sound_at`, see `check_files`."""
    done = Audit()
    async for findings, position in audits.pages(context, done.end, sound_at):
        done.end = position
        done.kept += audits.worth_keeping(findings)
        advance(len(findings))
    return done


async def mend(context: Context, done: Audit, copies: Store | None) -> None:
    kept = []
    for finding in done.kept:
        if finding.problem and await _repair(context, finding.file, copies):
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


async def _repair(context: Context, file: Expected, copies: Store | None) -> bool:
    """From a sound copy, or else from the database. Whatever cannot be replaced is left."""
    store, database = context.store, context.database
    if copies and not (copy := await check_file(copies, file)).problem:
        with store.spool() as path:
            if await copies.download(file.key, path) != copy.sha256:
                return False
            await store.replace_file(file.key, path)
        return True
    if named := manifest_keys.tables_named(file.key):
        await store.delete(file.key)
        kind = next(kind for kind in TABLE_MANIFESTS if kind.folder == named[0])
        await kind.write(context, named[1])
        return True
    if record := manifest_keys.record_named(file.key):
        fresh = await database.read(manifests.manifests_of, [record[0]])
    elif source := manifest_keys.source_named(file.key):
        fresh = await database.read(manifests.source_manifests, [source])
    else:
        # The publisher builds a dump again when it is next asked for.
        if dropped := await database.write(dumps.forget_file, file.key):
            await store.delete(file.key)
        return bool(dropped)
    if fresh:
        # An earlier manifest cannot be made again, but the latest holds all that it did.
        await store.delete(file.key)
        await store.put_many(fresh)
    return bool(fresh)
