"""Makes a crawl's reach independent of the order in which it happened to find things.

An address is judged by the path on which it was first found. A shorter path may turn up later,
or a seed's redirect may widen the scope. So when the queue is empty, the links are walked again
by their best paths, and what is in after all is queued.
"""

from array import array
from collections.abc import Iterator, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.crawls import state as crawl_state
from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.frontier import entries
from accessio.services.crawler.frontier.discovery import Discovery
from accessio.services.crawler.frontier.entries import Found
from accessio.services.crawler.frontier.links import REDIRECT, hop_of, unpack_links
from accessio.services.crawler.frontier.visits import decode_visit, identity, is_robots, key_of
from accessio.services.crawler.scope.rules import DEPENDS_ON_PATH, SEED_REDIRECTS, Reach, reach_of
from accessio.services.crawler.tables import crawl_urls, crawl_visits
from accessio.shared.db.database import in_chunks

_u, _v = crawl_urls.c, crawl_visits.c

Step = tuple[str, int]  # a hop path, and its seed


def overlooked(connection: Connection, crawl: Crawl) -> tuple[list[Found], set[str]]:
    """Refused addresses that are in by a better path, and the prefixes that widen the scope."""
    state = crawl_state.state(connection, crawl.id)
    if state.ending:
        return [], set()
    doubtful = sa.exists().where(_u.crawl_id == crawl.id, _u.reason.in_(DEPENDS_ON_PATH))
    discovery = Discovery(crawl)
    discovery.scope.widen(state.widened)
    _follow_seed_redirects(connection, crawl, discovery)
    if not discovery.scope.widened and not connection.scalar(sa.select(doubtful)):
        return [], set()
    return _Walk(connection, crawl, discovery).run(), discovery.scope.widened


def requeue(tx: Connection, crawl: Crawl, found: list[Found], widened: set[str]) -> int:
    state = crawl_state.locked_state(tx, crawl.id)
    count = entries.add(tx, crawl.id, found).total()
    totals = state.totals | {"queued": state.totals.get("queued", 0) + count}
    crawl_state.update(tx, crawl.id, totals=totals, widened=sorted(widened.union(state.widened)))
    return count


def _follow_seed_redirects(connection: Connection, crawl: Crawl, discovery: Discovery) -> None:
    """A hop of a seed's redirect may first have been reached as a mere link."""
    level = {key_of(seed.url): ("", number) for number, seed in enumerate(crawl.seed_list.seeds)}
    while level:
        steps, level = level, {}
        for key, _, links in _visited(connection, crawl, list(steps)):
            path, seed = steps[key]
            for link in links:
                if link[0] == REDIRECT and len(path) < SEED_REDIRECTS:
                    discovery.widening(path, link, seed)
                    level[key_of(link[1:])] = path + REDIRECT, seed


class _Walk:
    def __init__(self, connection: Connection, crawl: Crawl, discovery: Discovery) -> None:
        self._connection, self._crawl, self._discovery = connection, crawl, discovery
        self._best: dict[int, tuple[Reach, Step]] = {}
        self._shared: dict[tuple[Reach, Step], tuple[Reach, Step]] = {}
        self._most_hops = [seed.limits.hops for seed in crawl.seed_list.seeds]
        self._improved = array("q")  # keys of addresses whose links are to be walked
        self._found: dict[int, Found] = {}
        refused = sa.select(_u.key).where(_u.crawl_id == crawl.id, _u.reason.is_not(None))
        self._refused = {key for (key,) in crawl_state.streamed(connection, refused)}

    def run(self) -> list[Found]:
        for number, seed in enumerate(self._crawl.seed_list.seeds):
            self._offer(seed.url, "", Reach(), ("", number))
        robots = sa.select(_v.visit, _v.links).where(
            _v.crawl_id == self._crawl.id, _v.links.is_not(None), _v.url.contains("robots")
        )
        for packed, links in self._connection.execute(robots).all():
            if is_robots((visit := decode_visit(packed)).path):
                self._expand(visit.url, unpack_links(links), reach_of("P"), ("P", visit.seed))
        while self._improved:
            level, self._improved = self._improved, array("q")
            for _, url, links in _visited(self._connection, self._crawl, level):
                self._expand(url, links, *self._best[hash(identity(url))])
        return list(self._found.values())

    def _expand(self, via: str, links: list[str], reach: Reach, step: Step) -> None:
        path, seed = step
        for link in links:
            url, hop = link[1:], hop_of(link[0])
            onward = reach.then(hop)
            known = self._best.get(hash(identity(url)))
            if known and not self._betters(onward, seed, *known):
                continue
            if self._discovery.refusal(link, reach, seed) is None:
                self._offer(url, via, onward, (path + hop, seed))

    def _betters(self, reach: Reach, seed: int, old: Reach, step: Step) -> bool:
        return (
            self._left(reach, seed) > self._left(old, step[1])
            or reach.embeds < old.embeds
            or reach.redirects < old.redirects
        )

    def _left(self, reach: Reach, seed: int) -> int:
        """Hops that remain, by which paths from seeds with different limits compare."""
        return self._most_hops[seed] - reach.hops

    def _offer(self, url: str, via: str, reach: Reach, step: Step) -> None:
        mark, key = hash(identity(url)), key_of(url)
        if known := self._best.get(mark):
            old, old_step = known
            least = min(reach.embeds, old.embeds), min(reach.redirects, old.redirects)
            if self._left(old, old_step[1]) >= self._left(reach, step[1]):
                reach, step = old, old_step
            reach = Reach(reach.hops, *least)
        self._best[mark] = self._shared.setdefault((reach, step), (reach, step))
        self._improved.append(key)
        if key in self._refused:
            self._found.setdefault(key, Found(url, step[0], via, step[1]))


def _visited(
    connection: Connection, crawl: Crawl, keys: Sequence[int]
) -> Iterator[tuple[int, str, list[str]]]:
    query = sa.select(_v.key, _v.url, _v.links).where(
        _v.crawl_id == crawl.id, _v.links.is_not(None)
    )
    for chunk in in_chunks(keys, 1000):
        for key, url, links in connection.execute(query.where(_v.key.in_(list(chunk)))).all():
            yield key, url, unpack_links(links)
