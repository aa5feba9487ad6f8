import asyncio
import gzip
import random
import time

import pytest

from accessio.services.harvester.scraping import batches
from accessio.services.harvester.scraping.pages import ListingPage
from accessio.shared.errors import AccessioError, BadInput
from tests.services.harvester.scraping.walks import many, rule, sitemap
from tests.support.site import Reply

pytestmark = pytest.mark.anyio

ALL = [f"Paper {n}" for n in range(12)]


def publish(site, pager="next"):
    """Four pages of three papers, answering in any order."""

    def unhurried(html):
        return lambda _: time.sleep(random.random() / 200) or html

    for page in range(4):
        items = "".join(
            f'<li><a href="/p/{n}">Paper {n}</a>' for n in range(page * 3, page * 3 + 3)
        )
        near = [page + 1] if pager == "next" else [page - 1, page + 1, page + 2]
        links = "".join(
            f'<a class=page href="/list?page={n}#top">{n}</a>' for n in near if 0 <= n < 4
        )
        site[f"/list?page={page}"] = unhurried(f"<h1>Papers</h1><nav>{links}</nav><ul>{items}</ul>")
    for n in range(12):
        site[f"/p/{n}"] = unhurried(f'<a class=pdf href="{n}.pdf">PDF</a>')


def papers(site, details=False):
    return sitemap(
        site.url("/list?page=0"),
        rule("page", "Pagination", "a.page", "_root page"),
        many("title", "Link", "li a", "page"),
        *[rule("pdf", "Link", "a.pdf", "title", version=2)] * details,
    )


def holding(*titles):
    async def is_held(rows):
        return all(row["title"] in titles for row in rows)

    return is_held


@pytest.mark.parametrize("pager", ["next", "numbers"])
@pytest.mark.parametrize("seconds", [600, 0], ids=["at once", "resumed after every page"])
async def test_rows_come_in_page_order_and_once(site, walk, pager, seconds):
    publish(site, pager)

    walked = await walk(papers(site, details=True), seconds=seconds)

    assert walked.column("title") == ALL
    assert walked.column("pdf") == [site.url(f"/p/{n}.pdf") for n in range(12)]
    assert walked.complete
    assert walked.slices == (1 if seconds else 16)
    assert not seconds or len(site.requests) == 16


@pytest.mark.parametrize("seconds", [600, 0])
@pytest.mark.parametrize("details", [False, True])
async def test_a_routine_run_stops_after_a_whole_page_that_is_held(site, walk, seconds, details):
    publish(site)

    walked = await walk(papers(site, details), seconds=seconds, is_held=holding(*ALL[1:]))

    assert walked.column("title") == ALL[:6]
    assert "/list?page=2" not in site.paths()
    assert not walked.complete and not walked.problems


async def test_a_range_of_pages_stops_early_but_one_of_years_does_not(site, walk):
    publish(site)
    site["/2023"], site["/2024"] = "<li><a>Paper 0</a>", "<li><a>New</a>"
    title, is_held = many("title", "Text", "li a"), holding(*ALL)

    pages = await walk(sitemap(site.url("/list?page=[0-3]"), title), is_held=is_held)
    assert (pages.column("title"), len(site.requests)) == (ALL[:3], 1)

    years = await walk(sitemap(site.url("/[2023-2024]"), title), is_held=is_held)
    assert years.column("title") == ["Paper 0", "New"] and years.complete


async def test_a_preview_reads_only_so_many_pages(site, walk):
    publish(site)
    walked = await walk(papers(site), max_pages=2)
    assert (walked.column("title"), len(site.requests), walked.complete) == (ALL[:6], 2, False)


async def test_a_failed_page_is_named_and_the_others_go_on(site, walk):
    publish(site)
    site["/p/1"] = Reply("Gone", 410)

    walked = await walk(papers(site, details=True))

    assert walked.column("title") == [ALL[0], *ALL[2:]]
    assert walked.problems == [f"{site.url('/p/1')} answered HTTP 410 Gone."]
    assert not walked.complete


async def test_an_error_page_in_the_middle_of_a_list_is_a_problem(site, walk):
    publish(site)
    site["/list?page=2"] = "<h1>Down for maintenance</h1>"
    walked = await walk(papers(site))
    assert len(walked.rows) == 6 and "page=2#top: the page has nothing where" in walked.problems[0]


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ([many("item", "Element", ".old"), rule("t", "Text", "a", "item")], "“item”"),
        ([rule("t", "Text", ".old")], "“t”"),
        ([rule("h", "Text", "h1"), many("t", "Link", ".old")], "“t”"),
        (
            [
                rule("h", "Text", "h1"),
                many("item", "Element", "li"),
                rule("t", "Text", "b", "item"),
            ],
            "“t”",
        ),
        ([many("t", "Text", "li", regex="Report")], "“t”"),
    ],
)
async def test_nothing_or_only_nulls_is_a_failure(site, walk, rules, named):
    publish(site)
    walked = await walk(sitemap(site.url("/list?page=0"), *rules))
    assert walked.rows == [] and not walked.complete
    assert walked.problems == [
        f"{site.url('/list?page=0')}: the page has nothing where the source looks for {named}."
    ]


async def test_a_range_may_run_past_the_end_but_have_no_hole(site, walk):
    publish(site)
    site["/list"] = "<h1>No results</h1>"
    pages = sitemap(site.url("/list?page=[0-6]"), many("title", "Text", "li a"))
    assert (await walk(pages)).complete

    del site.pages["/list?page=1"]
    [problem] = (await walk(pages)).problems
    assert "page=1: the page has nothing where" in problem


async def test_a_range_of_items_keeps_one_without_files(site, walk):
    site["/r/1"], site["/r/2"] = "<h1>One</h1>", "<h1>Two</h1><a href=2.pdf>PDF</a>"
    rules = rule("title", "Text", "h1"), many("file", "Link", "a")
    walked = await walk(sitemap(site.url("/r/[1-2]"), *rules))
    assert walked.column("title") == ["One", "Two"] and walked.complete


async def test_detail_pages_may_lack_a_value_but_not_all_of_them(site, walk):
    publish(site)
    site["/p/0"] = "<p>In preparation"
    walked = await walk(papers(site, details=True))
    assert walked.rows[0]["pdf"] is None and walked.complete

    site.pages |= {f"/p/{n}": "<p>A new design" for n in range(12)}
    [problem] = (await walk(papers(site, details=True))).problems
    assert "nothing where the source looks for “pdf”" in problem


async def test_a_link_that_is_its_own_parent_walks_a_tree_of_folders(site, walk):
    site["/"] = '<a href="/2024/">2024</a><a href="a.pdf">A</a>'
    site["/2024/"] = '<a href="/">Up</a><a href="b.pdf">B</a>'
    walked = await walk(sitemap(site.url(), many("file", "Link", "a", "_root file")))
    assert walked.column("file") == ["A", "B"] and walked.complete


async def test_links_to_documents_and_repeated_links_keep_their_rows(site, walk):
    links = ["/shared", "/a.PDF?v=2", "/shared", "/download", "mailto:office@example.org"]
    site["/"] = "".join(f'<a href="{url}">{n}</a>' for n, url in enumerate(links))
    site["/shared"], site["/download"] = "<h1>Shared</h1>", b"%PDF-1.7"

    walked = await walk(
        sitemap(site.url(), many("link", "Link", "a"), rule("title", "Text", "h1", "link"))
    )

    assert walked.column("title") == ["Shared", None, "Shared", None, None]
    assert sorted(site.paths()) == ["/", "/download", "/shared"]


async def test_a_pager_without_end_is_stopped(site, walk):
    site["/"] = lambda seen: f'<p>Last</p><a href="/?{len(site.requests)}">Next</a>'
    rules = rule("page", "Pagination", "a", "_root page"), many("t", "Text", "p", "page")
    assert "pages in a row were the same" in (await walk(sitemap(site.url(), *rules))).problems[0]


@pytest.mark.parametrize(
    ("way", "markup"),
    [
        ("linkFromHref", '<a class=go href="two">x</a>'),
        ("linkFromInnerText", "<b class=go>See {origin}/in/two.</b>"),
        ("linkFromAttributes", '<b class=go title="Go on" data-to="/in/two">x</b>'),
        ("linkFromInlineScript", "<b class=go onclick=\"window.location.href='two';\">x</b>"),
        ("auto", '<li class=go><a href="two">x</a>'),
        ("auto", "<a class=go href=\"javascript:show('/in/two')\">x</a>"),
    ],
)
async def test_every_way_to_the_next_page(site, walk, way, markup):
    site["/"] = f'<base href="/in/"><p>one</p>{markup.format(origin=site.origin)}'
    site["/in/two"] = '<p>two</p><a class=go href="#">x</a>'
    pager = rule("page", "Pagination", ".go", "_root page", paginationType=way)

    walked = await walk(sitemap(site.url(), pager, many("t", "Text", "p", "_root page")))

    assert walked.rows == [
        {"page": site.url(), "t": "one"},
        {"page": site.url("/in/two"), "t": "two"},
    ]


async def test_the_new_spelling(site, walk):
    site["/"] = '<a href="/a">A</a><i>x</i><i>y</i><img src="/1.png"><img src="/2.png">'
    walked = await walk(
        sitemap(
            site.url(),
            rule("link", "Link", "a", version=2),
            rule("tags", "Text", "i", version=2, multipleType="singleColumnWithSeparator"),
            rule("first", "Image", "img", version=2, multipleType="singleColumn"),
            rule("img", "Image", "img", version=2, multipleType="multipleColumns", columnCount=3),
        )
    )
    one, two = site.url("/1.png"), site.url("/2.png")
    images = {"first": one, "img_1": one, "img_2": two, "img_3": None}
    assert walked.rows == [{"link": site.url("/a"), "tags": "x\ny", **images}]


async def test_xml_sitemaps(site, walk):
    listed = [("/r/1", "0.8"), ("/r/2", "0.1"), ("/about", "1"), ("/r/3.pdf", "")]
    urls = "".join(
        f"<url><loc> {site.url(p)} </loc><priority>{n}</priority></url>" for p, n in listed
    )
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    site["/a.xml.gz"] = gzip.compress(f"<urlset {space}>{urls}</urlset>".encode())
    inner = "".join(f"<sitemap><loc>{site.url(p)}</loc></sitemap>" for p in ("/a.xml.gz", "/i.xml"))
    site["/i.xml"], site["/r/1"] = f"<sitemapindex {space}>{inner}</sitemapindex>", "<h1>One</h1>"
    keys = {"sitemapXmlUrlRegex": r"/r/\d", "sitemapXmlMinimumPriority": "0.3"}
    index = rule("page", "SitemapXmlLink", sitemapXmlUrls=[site.url("/i.xml")], **keys)

    walked = await walk(sitemap(site.url(), index, rule("title", "Text", "h1", "page")))

    assert walked.rows == [
        {"page-href": site.url("/r/1"), "title": "One"},
        {"page-href": site.url("/r/3.pdf"), "title": None},
    ]
    assert walked.complete


async def test_a_draft_is_not_run(walk):
    with pytest.raises(BadInput, match="'URL_HERE', which is not"):
        await walk(sitemap("URL_HERE", rule("t", "Text", "p")))


async def test_a_page_that_hangs_the_parser_fails_alone(parts, monkeypatch):
    monkeypatch.setattr(batches, "PARSE_SECONDS", 0.5)
    parser = batches.Batches(parts[1])

    before, hung, after = await asyncio.gather(
        parser.parse(1, ListingPage, "before"),
        parser.parse(1, time.sleep, 600),
        parser.parse(1, ListingPage, "after"),
        return_exceptions=True,
    )

    assert (before.url, after.url) == ("before", "after")
    assert isinstance(hung, AccessioError) and "took longer" in str(hung)


async def test_a_key_that_the_site_repeats_in_its_links_costs_no_second_request(site, walk):
    for n in range(1, 21):
        site[f"/{n}"] = f'<li><a href="/{n}/about?api_key=key-123456">About</a>'
        site[f"/{n}/about"] = f"<h1>{n}</h1>"
    rules = many("item", "Link", "a"), rule("title", "Text", "h1", "item")
    start = sitemap(site.url("/[1-20]"), *rules)
    walked = await walk({"sitemap": start, "keys": {"api_key": "key-123456"}})
    assert len(walked.rows) == 20 and len(site.requests) == 40
