"""Limits on documents, bytes and time, for the crawl and for each seed."""

import time
from collections import Counter

from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.frontier.visits import OVER_QUOTA, OVER_TIME
from accessio.services.crawler.scope.plans import Limits

WHOLE_CRAWL = -1

Spent = tuple[int, int, float | None]  # documents, bytes, and when it began by the crawl's clock


def ending(limits: Limits, urls: int, size: int, seconds: float) -> str | None:
    """Heritrix's words for a crawl that has met a limit."""
    if limits.urls and urls >= limits.urls:
        return "Maximum number of documents limit hit"
    if limits.bytes and size >= limits.bytes:
        return "Maximum amount of data limit hit"
    if limits.seconds and seconds >= limits.seconds:
        return "Timelimit hit"
    return None


class Budget:
    """Only what is committed uses a limit up. What is under way holds further requests back."""

    def __init__(self, crawl: Crawl) -> None:
        self._limits = crawl.plan.limits
        self._seeds = [seed.limits for seed in crawl.seed_list.seeds]
        self.is_limited = bool(self._limits.urls or self._limits.bytes) or any(
            limits.seed_urls or limits.seed_bytes or limits.seed_seconds for limits in self._seeds
        )
        self._spent: dict[int, Spent] = {}
        self._clock_offset = 0.0
        self._urls_under_way: Counter[int] = Counter()
        self._bytes_under_way: Counter[int] = Counter()

    def update(self, spent: dict[int, Spent], crawl_seconds: float) -> None:
        self._spent.update(spent)
        self._clock_offset = crawl_seconds - time.monotonic()

    def reserve(self, seed: int, urls: int = 0, size: int = 0) -> None:
        if self.is_limited:
            for account in (seed, WHOLE_CRAWL):
                self._urls_under_way[account] += urls
                self._bytes_under_way[account] += size

    def refusal(self, seed: int) -> int | None:
        limits = self._seeds[seed]
        urls, size, began = self._spent.get(seed, (0, 0, None))
        if _reached(urls, limits.seed_urls) or _reached(size, limits.seed_bytes):
            return OVER_QUOTA
        now = time.monotonic() + self._clock_offset
        if began is not None and _reached(now - began, limits.seed_seconds):
            return OVER_TIME
        return None

    def must_wait(self, seed: int) -> bool:
        """Whether what is under way may use a limit up. The next commit will tell."""
        own = self._seeds[seed]
        return self._may_reach(WHOLE_CRAWL, self._limits.urls, self._limits.bytes) or (
            not self.refusal(seed) and self._may_reach(seed, own.seed_urls, own.seed_bytes)
        )

    def _may_reach(self, account: int, most_urls: int | None, most_bytes: int | None) -> bool:
        urls, size, _ = self._spent.get(account, (0, 0, None))
        urls += self._urls_under_way[account]
        return _reached(urls, most_urls) or _reached(
            size + self._bytes_under_way[account], most_bytes
        )


def _reached(amount: float, limit: float | None) -> bool:
    return limit is not None and amount >= limit
