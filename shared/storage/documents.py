"""Documents in the store, where a file's name is its digest, so that damage can always be told."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.tables.preservation import fixity_faults
from accessio.shared.db.upsert import newly_inserted
from accessio.shared.errors import AccessioError
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.alerts import SetAlert
from accessio.shared.records.captures import document_key
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.store import Store

_faults = fixity_faults.c


class DamagedFile(AccessioError):
    code = "damaged_file"
    http_status = 503

    def __init__(self, sha256: str) -> None:
        super().__init__(f"The stored file {document_key(sha256)} is damaged")


async def keep_document(context: Context, sha256: str, spooled: Path) -> None:
    """Store a file whose digest is `sha256`. It takes the place of a damaged copy."""
    store, key = context.store, document_key(sha256)
    if not await store.put_file(key, spooled) and await store.sha256(key) != sha256:
        await store.replace_file(key, spooled)
        await context.database.write(_forget_fault, key)


async def is_sound(store: Store, sha256: str) -> bool:
    return await store.sha256(document_key(sha256)) == sha256


async def known_damaged(context: Context, sha256s: Collection[str]) -> set[str]:
    """Those that were found damaged or missing, and still are."""
    keys = {document_key(sha256): sha256 for sha256 in sha256s}
    faulted = sa.select(_faults.key).where(_faults.key.in_(keys))
    found = await context.database.read(lambda db: db.scalars(faulted).all()) if keys else ()
    return {keys[key] for key in found if not await is_sound(context.store, keys[key])}


@asynccontextmanager
async def sound_file(context: Context, sha256: str) -> AsyncIterator[Path]:
    """As `Store.local`, once the whole file has been checked."""
    async with context.store.local(document_key(sha256)) as path:
        if await asyncio.to_thread(sha256_of, path) != sha256:
            raise await _found_damaged(context, sha256)
        yield path


async def sound_stream(context: Context, sha256: str) -> AsyncIterator[bytes]:
    """The last piece is held back until all have been checked."""
    digest, held = hashlib.sha256(), b""
    async for piece in context.store.stream(document_key(sha256)):
        if held:
            yield held
        digest.update(held := piece)
    if digest.hexdigest() != sha256:
        raise await _found_damaged(context, sha256)
    yield held


async def _found_damaged(context: Context, sha256: str) -> DamagedFile:
    await context.database.write(_note_fault, document_key(sha256))
    return DamagedFile(sha256)


def _note_fault(tx: Connection, key: str) -> None:
    fault = {"key": key, "problem": "damaged", "subject": "a file that was asked for"}
    times = dict.fromkeys(("found_at", "seen_at"), time.time())
    if newly_inserted(tx, _faults.key, [{**fault, **times}]):
        detail = f"{key} is damaged. `accessio verify --repair BACKUP` mends it."
        outbox.send(tx, [SetAlert(key="fixity", title="A stored file is damaged", detail=detail)])


def _forget_fault(tx: Connection, key: str) -> None:
    if tx.execute(fixity_faults.delete().filter_by(key=key)).rowcount and not tx.scalar(
        sa.select(_faults.key).limit(1)
    ):
        outbox.send(tx, [SetAlert(key="fixity")])
