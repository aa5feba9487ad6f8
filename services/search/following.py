"""Keeps the index in step with the database, by comparing each record's stamp in the two.

So there is no position to lose: a new, restored or rebuilt database is just a larger difference.
"""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from accessio.services.search.entries import TAKEN_DOWN, Entry, Page, entry_of, stamp_of
from accessio.services.search.index import Index, Snapshot
from accessio.services.search.settings import SearchSettings
from accessio.services.search.texts import OCR_SECONDS, read_pages, recognise
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, Unavailable
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records import searchable
from accessio.shared.records.captures import document_key

log = logging.getLogger(__name__)

RECORDS_AT_ONCE = 200
COMMIT_SECONDS = 1.0
OCR_COMMIT_SECONDS = 20
READING_SECONDS = 120


@dataclass(frozen=True)
class Standing:
    """The index, and where the database differs from it."""

    summary: Hashable
    snapshot: Snapshot
    outdated: list[int]  # held, but not as they now are: no answer may use them
    erased: list[int]  # of those, the ones taken down or no longer in the database
    waiting: list[int]  # to be indexed, the most urgent first
    public_waiting: int


class Follower:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.index = Index(context.settings.data_folder / "search")
        # Children of its own, so that no arriving record waits for one.
        self._reader = ProcessPool.of(context.settings, 1)
        self._recogniser = ProcessPool.of(context.settings, 1)
        self._standing: Standing | None = None
        self.look_seconds = 0.0
        self._illegible: set[tuple[str, int]] = set()  # tried again after a restart

    async def close(self) -> None:
        await self._reader.close()
        await self._recogniser.close()

    def standing(self, connection: Connection) -> Standing:
        began = time.monotonic()
        summary = searchable.summary(connection)
        self.look_seconds = time.monotonic() - began
        snapshot = self.index.snapshot()
        known = self._standing
        if known and known.summary == summary and known.snapshot is snapshot:
            return known
        held, states = snapshot.stamps, searchable.states(connection)
        differing = [state for state in states if held.get(state.id) != stamp_of(state)]
        differing.sort(key=lambda state: (state.id in held, state.updated_at), reverse=True)
        removed = list(held.keys() - {state.id for state in states})
        self._standing = standing = Standing(
            summary,
            snapshot,
            outdated=removed + [state.id for state in differing if state.id in held],
            erased=removed + [s.id for s in differing if s.is_down and s.id in held],
            waiting=[state.id for state in differing],
            public_waiting=sum(bool(state.is_public) for state in differing),
        )
        return standing

    async def erase(self) -> Standing:
        """Rid the index of what was taken down or deleted."""
        read = self._context.database.read
        while (standing := await read(self.standing)).erased:
            await asyncio.to_thread(self.index.put, [], standing.erased)
        return standing

    async def catch_up(self, progress: Callable[[int], object] = lambda _: None) -> None:
        while (standing := await self.erase()).waiting:
            ids = standing.waiting[:RECORDS_AT_ONCE]
            entries = await self._context.database.read(_entries, ids)
            done, deadline = [], time.monotonic() + COMMIT_SECONDS
            for entry in entries:
                await self._add_texts(entry, standing.snapshot)
                done.append(entry)
                if time.monotonic() > deadline:
                    break
            await asyncio.to_thread(self.index.put, done)
            progress(len(done))

    async def read_scans(self, progress: Callable[[int], object] = lambda _: None) -> None:
        settings = self._context.settings.of(SearchSettings)
        if not (settings.search_ocr and (program := shutil.which(settings.tesseract))):
            return
        snapshot = await asyncio.to_thread(self.index.snapshot)
        for record_id in sorted(await asyncio.to_thread(snapshot.awaiting_ocr), reverse=True):
            for sha256, pages in (await asyncio.to_thread(snapshot.texts, record_id)).items():
                scans = [at for at, page in enumerate(pages) if page.awaits_ocr]
                scans = [at for at in scans if (sha256, at) not in self._illegible]
                while scans:
                    read = await self._recognise(sha256, scans, program, settings.ocr_languages)
                    if not await asyncio.to_thread(self._keep, record_id, sha256, read):
                        break
                    progress(len(read))

    async def _add_texts(self, entry: Entry, snapshot: Snapshot) -> None:
        is_held = snapshot.stamps.get(entry.id, TAKEN_DOWN) != TAKEN_DOWN
        held = await asyncio.to_thread(snapshot.texts, entry.id) if is_held else {}
        files = {file.sha256: file for view in entry.views for file in view.files}
        for sha256, file in files.items():
            if sha256 in held:
                entry.texts[sha256] = held[sha256]
                continue
            try:
                async with self._context.store.local(document_key(sha256)) as path:
                    entry.texts[sha256] = await self._reader.call(
                        read_pages, str(path), file.media_type, seconds=READING_SECONDS
                    )
            except Unavailable:
                raise
            except Exception as fault:  # whatever one file does, the rest are indexed
                log.warning(
                    "Record %s, file %s is not searchable: %s", entry.id, file.number, fault
                )

    async def _recognise(
        self, sha256: str, scans: list[int], program: str, languages: str
    ) -> dict[int, str]:
        """Takes pages from `scans` until it is time to commit."""
        read, deadline = {}, time.monotonic() + OCR_COMMIT_SECONDS
        while scans and time.monotonic() < deadline:
            at = scans.pop(0)
            try:
                async with self._context.store.local(document_key(sha256)) as path:
                    read[at] = await self._recogniser.call(
                        recognise, str(path), at, program, languages, seconds=OCR_SECONDS + 30
                    )
            except Unavailable:
                raise
            except (AccessioError, OSError) as fault:
                self._illegible.add((sha256, at))
                log.warning("Page %s of the scan %s was not read: %s", at + 1, sha256, fault)
        return read

    def _keep(self, record_id: int, sha256: str, read: dict[int, str]) -> bool:
        """False if the record no longer has the file. A stamp that is outdated stays so."""
        snapshot = self.index.snapshot()
        entry = snapshot.entry(record_id) if record_id in snapshot.stamps else None
        if entry is None or sha256 not in entry.texts:
            return False
        pages = entry.texts[sha256]
        for at, text in read.items():
            typed = pages[at].text
            pages[at] = Page(text if typed in text else f"{text} {typed}".strip())
        if read:
            self.index.put([entry])
        return True


def _entries(connection: Connection, ids: Sequence[int]) -> list[Entry]:
    # In this order: a version that changes in between is held under an outdated stamp.
    states = {state.id: state for state in searchable.states(connection, ids)}
    versions = searchable.current_versions(connection, ids)
    return [entry_of(states[id_], versions) for id_ in ids if id_ in states]


_followers: WeakKeyDictionary[Context, Follower] = WeakKeyDictionary()


def follower_of(context: Context) -> Follower:
    async def close() -> None:
        await _followers.pop(context).close()

    if context not in _followers:
        _followers[context] = Follower(context)
        context.on_close(close)
    return _followers[context]
