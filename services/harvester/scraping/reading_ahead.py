"""Fetches the pages that a walk is sure to come to, before their turn."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import islice

from accessio.services.harvester.scraping.pages import ListingPage, PageLink
from accessio.services.harvester.scraping.progress import Job, Progress, Step, identity_of
from accessio.services.harvester.scraping.readers import Reader

PAGES_AHEAD = 128
PAGES_REMEMBERED = 256


class ReadingAhead:
    """A `routine` walk may stop paging early. One that `recalls` too may skip detail pages."""

    def __init__(
        self, reader: Reader, progress: Progress, max_pages: int, *, routine: bool, recalls: bool
    ) -> None:
        self._reader, self._progress, self._max_pages = reader, progress, max_pages
        self._routine, self._recalls = routine, recalls
        self._ahead: dict[tuple[str, str], asyncio.Task[ListingPage]] = {}
        self._recent: dict[tuple[str, str], asyncio.Task[ListingPage]] = {}
        self._lists: set[asyncio.Task[ListingPage]] = set()  # under way, and likely to bring links

    async def page(self, link: PageLink, steps: Iterable[Step]) -> ListingPage:
        """The page of `link`, which is the first of `steps`."""
        key = (link.url, link.parent)
        task = self._recent.get(key) or self._ahead.get(key)
        if task is None or not task.done() or self._progress.pages % (PAGES_AHEAD // 4) == 0:
            self._start(steps)
        task = task or self._ahead[key]
        while not task.done():
            await asyncio.wait([task, *self._lists], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                self._start(steps)
        return task.result()

    def leave(self, link: PageLink) -> None:
        """Its turn is over. Another row may yet lead to the same detail page."""
        key = (link.url, link.parent)
        if (task := self._ahead.pop(key, None)) and link.role == "leaf":
            self._recent[key] = task
            if len(self._recent) > PAGES_REMEMBERED:
                del self._recent[next(iter(self._recent))]

    async def cancel(self) -> None:
        for task in self._ahead.values():
            task.cancel()
        await asyncio.gather(*self._ahead.values(), return_exceptions=True)

    def _start(self, steps: Iterable[Step]) -> None:
        room = min(PAGES_AHEAD, self._max_pages - self._progress.pages)
        links = [step.link for step in islice(steps, PAGES_AHEAD * 8) if isinstance(step, Job)]
        coming = list(islice(self._coming(links, set()), room))
        # A list's next page first: many more wait on it.
        for link in sorted(coming, key=lambda link: link.role == "leaf"):
            key = (link.url, link.parent)
            if key not in self._ahead and key not in self._recent:
                task = self._ahead[key] = asyncio.create_task(self._reader.read(link))
                if link.role != "leaf":
                    self._lists.add(task)
                    task.add_done_callback(self._lists.discard)

    def _coming(self, links: Iterable[PageLink], passed: set[str]) -> Iterator[PageLink]:
        """Links in their order, with those of pages that have been read ahead."""
        for link in links:
            if link.url in passed:
                continue
            # Whether a routine run turns a page is known only when the page before it has ended.
            if self._routine and passed and link.role in ("paging", "range"):
                return
            passed.add(link.url)
            yield link
            task = self._ahead.get((link.url, link.parent)) if link.role != "leaf" else None
            if task and task.done() and not task.exception():
                onward = (entry for entry in task.result().entries if isinstance(entry, PageLink))
                yield from self._coming(filter(self._may_come, onward), passed)

    def _may_come(self, link: PageLink) -> bool:
        # A secret that a site echoes into its links is taken out only in the page's turn.
        if self._reader.credentials.keys:
            return False
        if link.role == "leaf":
            # Whether a page is recalled is known only in the turn of the page that links to it.
            return not (self._routine and self._recalls and self._reader.is_detail(link))
        return identity_of(link) not in self._progress.seen
