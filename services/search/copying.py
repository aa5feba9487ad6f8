"""Works off the backlog of copies: searchable ones of scans, and reading copies of Word files."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from accessio.services.search.settings import SearchSettings
from accessio.shared.context import Context
from accessio.shared.derivatives import backlog, converting
from accessio.shared.derivatives.backlog import CopyStatus
from accessio.shared.derivatives.converting import WORD_FILES, write_reading_copy
from accessio.shared.derivatives.keeping import COPY, TEXT, THUMBNAIL, keep, replace
from accessio.shared.derivatives.reading import Text, passages, read_file, with_layers
from accessio.shared.derivatives.texts import (
    READING_SECONDS,
    is_scan,
    layer_of,
    recognised_name,
    typed_text,
)
from accessio.shared.errors import AccessioError, NotFound, Unavailable, as_outage
from accessio.shared.pdf.layering import write_searchable_copy
from accessio.shared.pdf.tesseract import Layer, OcrSettings
from accessio.shared.processes.batching import each_at_once
from accessio.shared.processes.offline import can_go_offline
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records.captures import PDF
from accessio.shared.storage.documents import sound_file

log = logging.getLogger(__name__)

MOST_CHILDREN = 4
MOST_FAILED_PAGES = 5  # then the rest wait for the next try
WORDS_WORTH_A_COPY = 100  # in a file that is mostly typed

Outcome = tuple[CopyStatus, str | None]
Progress = Callable[[int], object]


class Copier:
    """Holds children only while there is work, and none that an arriving record could use."""

    def __init__(self, context: Context, progress: Progress = lambda _: None) -> None:
        self._context, self._progress = context, progress
        self._settings = context.settings.of(SearchSettings)
        self._pool = ProcessPool.of(context.settings, min(context.pool.count, MOST_CHILDREN))

    def scans(self) -> Collection[str]:
        """The media types that can be worked on here."""
        program = self._context.settings.of(OcrSettings).tesseract
        return [PDF] if self._settings.search_ocr and shutil.which(program) else []

    def word_files(self) -> Collection[str]:
        return list(WORD_FILES) if can_go_offline() and shutil.which(self._settings.soffice) else []

    async def finish(self) -> None:
        """All that is due. What another worker has begun is left to it."""
        await self.work_off([*self.word_files(), *self.scans()])

    async def work_off(self, media_types: Collection[str]) -> None:
        database = self._context.database
        async with self._pool:
            while media_types and (due := await database.read(backlog.next_due, media_types)):
                if await database.write(backlog.claim, due):
                    await self._work_on(due.sha256, due.media_type)

    async def _work_on(self, sha256: str, media_type: str) -> None:
        database, make = (
            self._context.database,
            self._scan if media_type == PDF else self._word_file,
        )
        try:
            async with self._leased(sha256), sound_file(self._context, sha256) as path:
                text = await typed_text(self._context, self._pool, sha256, media_type)
                status, problem = await make(sha256, media_type, path, text)
        except NotFound:
            return await database.write(backlog.drop, sha256)
        except Exception as fault:  # whatever one file does, the rest get their copies
            if isinstance(outage := as_outage(fault), Unavailable):
                raise outage from None
            status, problem = CopyStatus.FAILED, f"Making its copy failed: {fault}"
        if problem:
            log.warning("The file %s: %s", sha256, problem)
        return await database.write(backlog.finish, sha256, status, problem)

    @asynccontextmanager
    async def _leased(self, sha256: str) -> AsyncIterator[None]:
        async def renew() -> None:
            while True:
                await asyncio.sleep(backlog.LEASE_SECONDS / 3)
                with suppress(Unavailable):
                    await self._context.database.write(backlog.hold, sha256, backlog.LEASE_SECONDS)

        renewing = asyncio.create_task(renew())
        try:
            yield
        except asyncio.CancelledError:
            with suppress(Unavailable):
                await self._context.database.write(backlog.hold, sha256, 0)
            raise
        finally:
            renewing.cancel()

    async def _scan(self, sha256: str, media_type: str, path: Path, text: Text) -> Outcome:
        layers: dict[int, Layer] = {}
        problems: list[str] = []

        async def recognise(index: int) -> None:
            try:
                if len(problems) < MOST_FAILED_PAGES:
                    layers[index] = await layer_of(self._context, self._pool, sha256, path, index)
                    self._progress(1)
            except Unavailable:
                raise
            except AccessioError as fault:
                problems.append(f"Page {index + 1} was not read: Tesseract {fault}")

        await each_at_once(recognise, text.unread, self._pool.count)
        whole = await self._pool.call(with_layers, text, layers, seconds=READING_SECONDS)
        await self._keep_text(sha256, whole)
        gained = sum(len(whole.pages[at].split()) - len(text.pages[at].split()) for at in layers)
        is_worth_it = layers and (gained >= WORDS_WORTH_A_COPY or is_scan(text, media_type))
        # A copy that looked searchable throughout, and was not, would mislead.
        if problems:
            return CopyStatus.FAILED, problems[0]
        if not is_worth_it or all(whole.pages[at] == text.pages[at] for at in layers):
            return CopyStatus.NEEDLESS, None
        with self._context.store.spool() as copy:
            await self._pool.call(
                write_searchable_copy, str(path), layers, str(copy), seconds=READING_SECONDS
            )
            await replace(self._context.store, sha256, COPY, copy)
        return CopyStatus.MADE, None

    async def _word_file(self, sha256: str, media_type: str, path: Path, text: Text) -> Outcome:
        store, seconds = self._context.store, converting.SECONDS + 30
        with store.spool() as copy:
            arguments = (self._settings.soffice, str(path), media_type, str(copy))
            try:
                await self._pool.call(write_reading_copy, *arguments, seconds=seconds)
            except AccessioError as fault:
                return CopyStatus.FAILED, f"It has no reading copy: LibreOffice {fault}"
            made = await self._pool.call(read_file, str(copy), PDF, seconds=READING_SECONDS)
            await replace(store, sha256, COPY, copy)
        await keep(store, sha256, {THUMBNAIL: made[THUMBNAIL]})
        if text.unread:
            text = Text(passages(" ".join(Text.unpacked(made[TEXT]).pages)))
        await self._keep_text(sha256, text)
        self._progress(1)
        return CopyStatus.MADE, None

    async def _keep_text(self, sha256: str, text: Text) -> None:
        with self._context.store.spool() as path:
            path.write_bytes(text.packed())
            await replace(self._context.store, sha256, recognised_name(self._context, TEXT), path)
