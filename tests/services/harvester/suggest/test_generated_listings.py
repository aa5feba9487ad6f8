"""Every proposal and mend is right or warns, and nearly all are right."""

import os
from collections import Counter

import msgspec

from accessio.services.harvester.scraping.extraction import read_page
from accessio.services.harvester.scraping.pages import PageLink
from accessio.services.harvester.suggest.mending import mend
from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.proposal import propose, with_details
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.sources.source import parse_source
from tests.support.listing_generator import Listing

SITE = "http://127.0.0.1"
SEEDS = range(1000 if os.environ.get("LONG_PROPERTY_TESTS") else 40)


def kept(pages, url):
    return KeptPage(url, url, pages[url.removeprefix(SITE)])


def rows_of_site(sitemap, pages):
    def rows(link):
        html = pages.get(link.url.removeprefix(SITE), "")
        page = read_page(msgspec.json.encode(sitemap), link.parent, link.url, html, None)
        for entry in page.entries:
            if not isinstance(entry, PageLink):
                yield link.row | entry
            elif entry.url != link.url:
                yield from rows(entry)

    return list(rows(PageLink(f"{SITE}/list", "start", "_root")))


def is_right(source, listing, pages):
    drafts, _ = make_drafts(parse_source(source), rows_of_site(source["sitemap"], pages))
    found = [
        (d.title, d.date, [file.url.removeprefix(SITE) for file in (*d.parts, *d.files)])
        for d in drafts
    ]
    return found == [(item.title, str(item.issued), item.files) for item in listing.items]


def outcomes(seed):
    """Of the proposal, and then of its mending after a redesign."""
    listing = Listing(seed)
    pages = listing.design()
    proposal = propose(kept(pages, f"{SITE}/list"), {}, all_pages=True)
    if listing.has_own_pages and proposal.source:
        links = [row["document-href"] for row in proposal.rows[:3]]
        proposal = with_details(proposal, [kept(pages, link) for link in links if link])
    if not (proposal.source and is_right(proposal.source, listing, pages)):
        return ["warned" if proposal.doubts or proposal.problem else "wrong"]
    sitemap, redesigned = proposal.source["sitemap"], listing.design()
    known = rows_of_site(sitemap, pages)[2:]
    mended = mend(sitemap, known, kept(redesigned, f"{SITE}/list"), regroup=True)
    if is_right(proposal.source | {"sitemap": mended.sitemap}, listing, redesigned):
        return ["right", "right"]
    return ["right", "warned" if mended.lost or mended.doubts or not mended.found else "wrong"]


def test_proposals_and_mends_are_right_or_warn():
    results = {seed: outcomes(seed) for seed in SEEDS}
    assert {seed: result for seed, result in results.items() if "wrong" in result} == {}
    for step in (0, 1):
        counts = Counter(result[step] for result in results.values() if result[step:])
        assert counts["right"] >= 0.95 * counts.total()
