"""Turns a visit's links into addresses to queue or to note as refused."""

from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.frontier.entries import Found
from accessio.services.crawler.frontier.links import REDIRECT, STREAM_PART, hop_of
from accessio.services.crawler.frontier.visits import Visit, is_robots
from accessio.services.crawler.scope.rules import SEED_REDIRECTS, Reach, Scope, reach_of
from accessio.services.crawler.scope.surts import seed_prefix

# Past this the memory of links is dropped. The database still knows them.
MOST_REMEMBERED = 1_200_000


def parent_path(visit: Visit) -> str:
    # Which address led to a host's robots.txt is chance, and must not bear on its sitemaps.
    return "P" if is_robots(visit.path) else visit.path


class Discovery:
    def __init__(self, crawl: Crawl) -> None:
        self.scope = Scope(crawl.seed_list, crawl.plan.exclude)
        self._most_hops = [seed.limits.hops for seed in crawl.seed_list.seeds]
        self._admitted: set[int] = set()
        self._refused: set[int] = set()

    def refusal(self, link: str, parent: Reach, seed: int) -> str | None:
        kind = link[0]
        hop = hop_of(kind)
        rule = kind if kind == STREAM_PART else hop
        return self.scope.refusal(link[1:], rule, parent.then(hop), self._most_hops[seed])

    def widening(self, path: str, link: str, seed: int) -> str | None:
        """As with Heritrix, where a seed redirects to is a seed too."""
        if link[0] != REDIRECT or path != REDIRECT * len(path) or len(path) >= SEED_REDIRECTS:
            return None
        prefix = seed_prefix(link[1:])
        if self.refusal(link, reach_of(path), seed) or self.scope.covers(prefix):
            return None
        self.scope.widen([prefix])
        return prefix

    def forget(self) -> None:
        self._admitted.clear()
        self._refused.clear()

    def follow(self, visit: Visit, links: list[str], found: list[Found], widened: set[str]) -> None:
        admitted, refused, seed = self._admitted, self._refused, visit.seed
        if len(admitted) + len(refused) > MOST_REMEMBERED:
            self.forget()
        path = parent_path(visit)
        if not path.strip(REDIRECT):
            widened.update(filter(None, (self.widening(path, link, seed) for link in links)))
        reach = reach_of(path)
        for link in links:
            if (mark := hash(link)) in admitted:
                continue
            reason = self.refusal(link, reach, seed)
            if reason is None:
                admitted.add(mark)
            elif mark in refused:
                continue
            else:
                refused.add(mark)
            found.append(Found(link[1:], path + hop_of(link[0]), visit.url, seed, reason))
