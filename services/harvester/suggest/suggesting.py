"""Fetches a page, and has a child process think about it."""

from collections.abc import Mapping, Sequence

from accessio.services.harvester.scraping.extraction import is_page
from accessio.services.harvester.suggest.mending import Mended, mend
from accessio.services.harvester.suggest.pages import KeptPage, fetch_page, render_page
from accessio.services.harvester.suggest.plan import Role
from accessio.services.harvester.suggest.proposal import Proposal, propose
from accessio.shared.browser import Browser
from accessio.shared.errors import BadInput
from accessio.shared.fetching import Fetcher, FetchError
from accessio.shared.fetching.urls import redacted
from accessio.shared.processes.pool import ChildFailed, ProcessPool
from accessio.shared.records.drafts import Row
from accessio.shared.sources.source import Source, parse_source
from accessio.shared.sources.web_scraper import ROOT, Sitemap, expand_range

SECONDS = 90
ITEMS_TRIED = 3


async def suggest_source(url: str, fetcher: Fetcher, pool: ProcessPool) -> Source:
    """The source that the dashboard proposes for this address, before any click."""
    proposal = await proposal_for(await fetch_page(url, fetcher), {}, True, pool)
    if proposal.source is None:
        raise BadInput(f"{redacted(url)}: {proposal.problem}")
    return parse_source(proposal.source, "the proposal")


async def proposal_for(
    page: KeptPage, picks: Mapping[Role, int | None], all_pages: bool, pool: ProcessPool
) -> Proposal:
    try:
        return await pool.call(propose, page, picks, all_pages, seconds=SECONDS)
    except ChildFailed as error:
        raise BadInput(f"Reading {redacted(page.url)} {error}") from None


async def mend_source(
    source: Source, rows: Sequence[Row], fetcher: Fetcher, pool: ProcessPool, browser: Browser
) -> Mended:
    """Mend the listing's selectors, then those of the pages that its items lead to."""
    if source.sitemap is None or not source.start_urls:
        raise BadInput("This source does not read a web page, so it has no selectors to mend.")
    if not rows:
        raise BadInput("This source has never found anything, so there are no values to look for.")

    async def read(url: str) -> KeptPage:
        if source.browser == "always":
            return await render_page(url, browser, source)
        return await fetch_page(url, fetcher, source)

    listing = await read(expand_range(source.start_urls[0])[0])
    mended = await pool.call(mend, source.sitemap, rows, listing, seconds=SECONDS)
    sitemap = Sitemap(source.sitemap)
    for link in sitemap.rules_on_page(ROOT):
        leads_on = (
            link.kind == "Link"
            and sitemap.children[link.id]
            and link.id not in link.parent_selectors
        )
        linked = [row for row in rows if leads_on and is_page(row.get(link.column_names[-1]))]
        for row in linked[:ITEMS_TRIED]:
            try:
                own_page = await read(row[link.column_names[-1]])
            except FetchError as error:
                if error.status not in (404, 410):
                    raise
                continue  # a redesign often moves the items' pages too
            inner = await pool.call(mend, mended.sitemap, [row], own_page, link.id, seconds=SECONDS)
            mended = Mended(inner.sitemap, mended.found | inner.found, mended.lost + inner.lost)
            break
    return mended
