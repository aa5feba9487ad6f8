"""A patch is a small crawl of what another's pages lack. Its captures count as that crawl's."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.crawler.crawls import control, state
from accessio.services.crawler.frontier.links import EMBED
from accessio.services.crawler.quality.tables import crawl_replays
from accessio.services.crawler.scope.rules import Scope, reach_of
from accessio.shared.errors import BadInput

MOST_ADDRESSES = 5000


def start_patch(tx: Connection, crawl_id: int, chosen: Sequence[str] | None) -> int:
    """Under the crawl's own exclusions and its rule for robots.txt. No link is followed."""
    crawl = state.load(tx, state.state(tx, crawl_id).id)
    listed = tx.scalars(sa.select(crawl_replays.c.missing).filter_by(crawl_id=crawl_id))
    lacking = {each["url"]: None for missing in listed for each in missing if each["can_fetch"]}
    if unknown := sorted(set(chosen or ()) - lacking.keys()):
        raise BadInput(f"No page of this crawl is known to lack {unknown[0]}")
    wanted = list(lacking if chosen is None else dict.fromkeys(chosen))
    if not wanted:
        raise BadInput("Nothing that can be fetched is known to be missing.")
    scope = Scope(crawl.seed_list, crawl.plan.exclude)
    urls = [url for url in wanted if not scope.refusal(url, EMBED, reach_of(EMBED), 0)]
    if not urls:
        raise BadInput("The seed list excludes all that is missing.")
    lines = [*urls[:MOST_ADDRESSES], *(f"-{rule.prefix}" for rule in crawl.seed_list.reject)]
    patch = replace(
        crawl.plan,
        seed_list="\n".join(lines).encode(),
        limits=replace(crawl.plan.limits, hops=0),
        browser=(),
    )
    return control.launch(tx, state.state(tx, crawl_id).plan_id, patch, patched_id=crawl_id)
