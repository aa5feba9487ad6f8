"""A crawl into a folder, by one command. Its state is in the folder, so it resumes there."""

import asyncio
import fcntl
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection

from accessio.services.crawler.crawls import state
from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.fetch.session import Session
from accessio.services.crawler.frontier import entries, rewalk
from accessio.services.crawler.frontier.checkpoints import News
from accessio.services.crawler.recording.warc_storage import FolderWarcStorage, warc_sizes
from accessio.services.crawler.reports import outputs
from accessio.services.crawler.scope.plans import Plan
from accessio.services.crawler.scope.seed_lists import SeedList
from accessio.services.crawler.statuses import CrawlStatus
from accessio.shared.browser import Browser
from accessio.shared.db.database import Database
from accessio.shared.errors import Conflict
from accessio.shared.fetching import Fetcher
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings
from accessio.shared.storage.file_store import sync

# A folder holds one series of crawls, whatever its seed lists are called.
SERIES = "folder"


class FolderCrawl:
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        pool: ProcessPool,
        tell: Callable[[str], object],
        on_commit: Callable[[News], object],
    ) -> None:
        self.pool = pool
        self._folder, self._state_folder = folder, folder / ".accessio"
        self._tell, self._on_commit = tell, on_commit
        self._settings = settings
        self._open = AsyncExitStack()
        self._session: Session | None = None
        self._interrupted = asyncio.Event()

    @cached_property
    def fetcher(self) -> Fetcher:
        """Shares politeness with the installation's other work, where there is one."""
        settings, database = self._settings, None
        if settings.database_url or (settings.data_folder / "accessio.db").exists():
            database = self._open.enter_context(closing(Database(settings)))
        fetcher = Fetcher(settings, database)
        self._open.push_async_callback(fetcher.close)
        return fetcher

    @cached_property
    def browser(self) -> Browser:
        browser = Browser(self._settings, self.fetcher)
        self._open.push_async_callback(browser.close)
        return browser

    async def run(
        self, label: str, plan: Plan, seed_list: SeedList, *, stop: bool
    ) -> dict[str, Any] | None:
        """The summary; None after an interruption. `stop` ends an unfinished crawl as it is."""
        async with self._open:
            self.fetcher  # noqa: B018 - bad settings are refused before anything is written
            for name in ("warcs", "indexes", ".accessio"):
                (self._folder / name).mkdir(parents=True, exist_ok=True)
            self._open.enter_context(_alone_in(self._state_folder))
            url = f"sqlite:///{quote(str(self._state_folder.absolute()))}/crawl.db"
            database = self._open.enter_context(closing(Database(Settings(database_url=url))))
            with database.writing() as tx:
                crawl = self._begin_or_resume(tx, label, plan, seed_list, stop)
                storage = FolderWarcStorage(crawl, self._folder / "warcs", self._state_folder)
                storage.repair(warc_sizes(tx, crawl.id))
            loop = asyncio.get_running_loop()
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, self._interrupt)
            await self._crawl(database, crawl, storage)
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.remove_signal_handler(number)
            if self._interrupted.is_set():
                return None
            storage.seal()
            return self._finish(database, crawl)

    def _begin_or_resume(
        self, tx: Connection, label: str, plan: Plan, seed_list: SeedList, stop: bool
    ) -> Crawl:
        last = state.latest(tx, SERIES)
        if last is None or last.status == CrawlStatus.FINISHED:
            if stop:
                raise Conflict(f"{self._folder} has no unfinished crawl to stop.")
            crawl = state.begin(tx, SERIES, plan, seed_list, state.slug(label))
            state.update(tx, crawl.id, totals={"queued": entries.queue_seeds(tx, crawl)})
            return crawl
        crawl = state.load(tx, last.id)
        if stop:
            state.update(tx, crawl.id, ending=last.ending or state.ENDED_BY_OPERATOR)
        elif crawl.plan.seed_list != plan.seed_list:
            raise Conflict(
                f"{self._folder} holds an unfinished crawl of another seed list. "
                "Resume it with that list, or end it as it is with --stop."
            )
        else:
            same = "" if crawl.plan == plan else ", with the options that it began with"
            self._tell(f"Resuming {crawl.name}{same}.")
        state.update(tx, crawl.id, worked_at=time.time())
        return crawl

    def _interrupt(self) -> None:
        self._interrupted.set()
        if self._session:
            self._session.stop()

    async def _crawl(self, database: Database, crawl: Crawl, storage: FolderWarcStorage) -> None:
        while not self._interrupted.is_set():
            self._session = Session(crawl, database, self, storage, on_commit=self._on_commit)
            await self._session.run()
            self._session = None
            with database.writing() as tx:
                if state.state(tx, crawl.id).ending or self._interrupted.is_set():
                    return
                wait = state.next_work(tx, crawl.id)
                if wait is None and not rewalk.requeue(tx, crawl, *rewalk.overlooked(tx, crawl)):
                    return
            if wait:
                if wait > 10:
                    self._tell(f"The remaining hosts have asked for a pause: {wait:.0f} s to go.")
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._interrupted.wait(), min(wait, 30))

    def _finish(self, database: Database, crawl: Crawl) -> dict[str, Any]:
        reports, fresh = self._folder / "reports", self._state_folder / "reports"
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir()
        with database.reading() as connection:
            outputs.write_indexes(connection, crawl, self._folder / "indexes")
            summary = outputs.write_own_reports(connection, crawl, fresh)
            earlier = state.state(connection, crawl.previous_id) if crawl.previous_id else None
        sync([*fresh.iterdir(), *(self._folder / "indexes").glob(f"{crawl.name}-*")])
        if earlier and reports.exists():
            kept = self._folder / "earlier-reports" / earlier.name
            if not kept.exists():
                kept.parent.mkdir(exist_ok=True)
                reports.rename(kept)
        reports.mkdir(exist_ok=True)
        for path in fresh.iterdir():
            path.replace(reports / path.name)
        sync([reports, self._folder / "indexes", self._folder])
        with database.writing() as tx:
            state.update(
                tx, crawl.id, status=CrawlStatus.FINISHED, ended_at=time.time(), summary=summary
            )
        return summary


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another command is at work in {folder.parent}.") from None
        yield
