"""An audit reads every file in the inventory, and keeps what it found."""

import time
from collections.abc import AsyncGenerator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest.messages import AuditFiles
from accessio.services.ingest.preservation.checks import Finding, check_files
from accessio.services.ingest.preservation.inventory import SECTIONS
from accessio.services.ingest.preservation.tables import audits
from accessio.shared.context import Context
from accessio.shared.db.database import lock
from accessio.shared.db.tables.preservation import fixity_faults, noted_digests
from accessio.shared.db.upsert import insert_missing, upsert
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.alerts import SetAlert
from accessio.shared.storage.inventory import top_folder

NAMED_IN_AN_ALERT = 20

_faults = fixity_faults.c


async def pages(
    context: Context, position: AuditFiles, sound_at: float | None = None
) -> AsyncGenerator[tuple[list[Finding], AuditFiles], None]:
    """The findings of each page from here on, with the position after it."""
    while not is_over(position):
        section = SECTIONS[position.section]
        files, after = await section(context, position.after)
        findings = await check_files(context.store, files, sound_at)
        if any(finding.problem for finding in findings):
            # A file may have been deleted on purpose since the page was read.
            still = {file.key for file in (await section(context, position.after))[0]}
            findings = [finding for finding in findings if finding.file.key in still]
        position = replace(
            position,
            section=position.section + (after is None),
            after=after or "",
            files=position.files + len(findings),
            bytes=position.bytes + sum(finding.size for finding in findings),
        )
        yield findings, position


def is_over(position: AuditFiles) -> bool:
    return position.section == len(SECTIONS)


def is_first_sight(finding: Finding) -> bool:
    """Of a lasting file for which no digest is kept."""
    transient_or_sealed = ("crawls/pieces/", f"{manifest_keys.FOLDER}/")
    key = finding.file.key
    return not (finding.problem or finding.file.sha256 or key.startswith(transient_or_sealed))


def worth_keeping(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.problem or is_first_sight(finding)]


def note_digests(tx: Connection, findings: Sequence[Finding]) -> None:
    digests = [
        {"key": seen.file.key, "folder": top_folder(seen.file.key), "sha256": seen.sha256}
        for seen in filter(is_first_sight, findings)
    ]
    insert_missing(tx, noted_digests, digests)


def keep_findings(tx: Connection, findings: Sequence[Finding], position: AuditFiles) -> None:
    lock(tx, ["audit"])
    now = time.time()
    note_digests(tx, findings)
    faults = {
        seen.file.key: {"problem": seen.problem, "subject": seen.file.subject}
        for seen in findings
        if seen.problem
    }
    rows = [{"key": key, "found_at": now, "seen_at": now, **fault} for key, fault in faults.items()]
    upsert(tx, fixity_faults, ["key"], rows, kept=["found_at", "subject"])
    if is_over(position):
        tx.execute(fixity_faults.delete().where(_faults.seen_at < position.started_at))
        totals = {name: getattr(position, name) for name in ("started_at", "files", "bytes")}
        tx.execute(audits.insert().values(finished_at=now, faults=_count(tx), **totals))
    if faults or is_over(position):
        outbox.send(tx, [_alert(tx)])


def last_audit(connection: Connection) -> dict[str, Any] | None:
    row = connection.execute(audits.select().order_by(audits.c.id.desc()).limit(1)).first()
    return row._asdict() if row else None


def known_faults(connection: Connection, after: str, limit: int) -> list[dict[str, Any]]:
    query = fixity_faults.select().where(_faults.key > after).order_by(_faults.key).limit(limit)
    return [row._asdict() for row in connection.execute(query)]


def _alert(connection: Connection) -> SetAlert:
    if not (count := _count(connection)):
        return SetAlert(key="fixity")
    lines = [
        f"{fault['key']} is {fault['problem']} ({fault['subject']})."
        for fault in known_faults(connection, "", NAMED_IN_AN_ALERT)
    ]
    lines.append("`accessio verify` names them all; `accessio verify --repair BACKUP` mends them.")
    files = "A stored file is" if count == 1 else f"{count:,} stored files are"
    return SetAlert(key="fixity", title=f"{files} damaged or missing", detail="\n".join(lines))


def _count(connection: Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(fixity_faults)) or 0
