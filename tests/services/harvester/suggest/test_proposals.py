import json
import re
from datetime import date
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.harvester.scraping.extraction import rows_of_page
from accessio.services.harvester.suggest.mending import mend
from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.proposal import copy_of, propose
from accessio.services.harvester.suggest.sitemaps import rule
from accessio.services.harvester.suggest.suggesting import mend_source
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.context import Context
from accessio.shared.errors import TooLarge
from accessio.shared.html.parsing import parse_html
from accessio.shared.sources.source import parse_source
from accessio.shared.text.dates import parse_date
from tests.support.sample_publisher import Paper, Publisher, cards, page_of, papers, table

URL = "http://127.0.0.1/bulletins"


def page(html):
    return KeptPage(URL, URL, html)


def records(html, **picks):
    proposal = propose(page(html), picks)
    drafts, problems = make_drafts(parse_source(proposal.source), proposal.rows)
    assert not problems
    return [(d.title, d.date, urlsplit(d.parts[0].url).path) for d in drafts]


def number_of(html, text):
    """What a click on the text, in the copy, gives."""
    nodes = parse_html(copy_of(page(html), False)).css("[data-n]")
    return int([node for node in nodes if node.text().strip() == text][-1].attrs["data-n"])


def each(item, around="{}"):
    return lambda listed: around.format(
        "".join(item.format(p=p, d=f"{p.issued:%d %B %Y}") for p in listed)
    )


LINK = '<a href="{p.path}">{p.title}</a>'
DESIGNS = {
    "cards": cards,
    "table": table,
    "terms": each(f"<dt>{LINK}</dt><dd>{{d}}</dd>", "<dl>{}</dl>"),
    "no wrappers": each(f"<h3>{LINK}</h3><p>Published {{d}}</p><p>A summary of some length.</p>"),
    "whole card is a link": each(
        '<a class="card" href="{p.path}"><h3>{p.title}</h3><small>{d}</small></a>'
    ),
    "size after the title": each(
        '<li>{d}: <a href="{p.path}">{p.title} (PDF, 1.2 MB)</a></li>', "<ul>{}</ul>"
    ),
    "landing page and file": each(
        '<article><h2><a href="/view/{p.number}">{p.title}</a></h2><time>{d}</time>'
        '<a href="{p.path}">Download</a><a href="/cite/{p.number}">Cite this</a></article>'
    ),
    "date only for machines": each(
        f'<li>{LINK} <time datetime="{{p.issued}}">last week</time></li>', "<ol>{}</ol>"
    ),
    "published and updated": each(
        f'<div class="r">{LINK}<p class="updated">Updated 1 May 2025<p>Published {{d}}</div>'
    ),
    "labelled title": each(
        '<dt><a href="{p.path}">pdf</a><dd><p class="title">Title: {p.title}<p>{d}', "<dl>{}</dl>"
    ),
    "year above the days": each(
        f"<li><span>{{p.issued:%b %d}}</span> {LINK}", "<h2>2024 releases</h2><ul>{}</ul>"
    ),
    "several files under a title": each(
        '<div class="r"><h3>{p.title}</h3><time>{d}</time><p><a href="{p.path}">Report</a>'
        + "".join(f'<a href="/{{p.number}}-{n}.pdf">Annex {n}</a>' for n in range(4))
        + "</p></div>"
    ),
    "lines told apart by their labels": lambda listed: "".join(
        f'<div class="r">{LINK.format(p=p)}{"<p>Replaces 1 May 2020" * n}'
        f"<p>Date: {p.issued}<p>Free</div>"
        for n, p in enumerate(listed)
    ),
    "inside a table that lays out the page": each(
        f"<tr><td>{LINK}<td>{{d}}",
        "<table><tr><td><table><tr><td><table>{}</table></table></table>",
    ),
    "pager in the table": each(
        f"<tr><td>{LINK}<td>{{d}}",
        '<table>{}<tr><td><span>1</span> <a href="javascript:go(2)">2</a></table>',
    ),
    "beside a table of other years": each(
        f"<tr><td>{LINK}<td>{{d}}",
        "<table>{}<tr><td>None in May<td></table>"
        '<table><tr><td><a href="/2023">2023</a><td>2022<td>2021</table>',
    ),
    "beside a longer menu": lambda listed: (
        cards(listed)
        + "<aside><ul>"
        + "".join(f'<li><a href="/archive/{y}">Archive of March {y}</a>' for y in range(1990, 2024))
        + "</ul></aside>"
    ),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_usual_designs_need_no_click(design):
    expected = [(p.title, p.issued.isoformat(), p.path) for p in papers()]
    assert records(page_of(DESIGNS[design](papers()))) == expected


@pytest.mark.parametrize(
    "around", ["<section><h2>{}</h2><ul>{}</ul></section>", "<h2>{}</h2><ul>{}</ul>"]
)
def test_a_date_above_several_items_is_theirs(around):
    days = {"2024-04-09": papers()[:2], "2024-03-19": papers()[2:]}
    html = "".join(around.format(day, each(f"<li>{LINK}</li>")(own)) for day, own in days.items())
    expected = [(p.title, day, p.path) for day, own in days.items() for p in own]
    assert records(page_of(html)) == expected


@pytest.mark.parametrize(
    "name", ["feds-2025", "olc-opinions", "scotus-slip", "treasury-press", "fomc-calendar"]
)
def test_real_pages_need_no_click(corpora, name):
    rows = map(json.loads, (corpora / f"pages/{name}.rows.jsonl").read_text().splitlines())
    expected = []
    for row in rows:
        # The calendar gives its minutes no title of their own.
        date = parse_date(row.get("date") or row["released"])
        title = " ".join(row.get("title", f"Minutes, {date.display}").split())
        expected.append(
            (title, date.iso, urlsplit(row.get("title-href") or row["minutes-href"]).path)
        )
    found = records((corpora / f"pages/{name}.html").read_text())
    assert [(" ".join(title.split()), *rest) for title, *rest in found] == expected


def test_an_item_without_a_file_is_not_lost():
    listed = papers() + [
        Paper(n, f"Older bulletin {n}", date(2023, 1, n), "") for n in range(1, 25)
    ]
    html = DESIGNS["landing page and file"](listed).replace(
        f'<a href="{listed[2].path}">Download</a>', ""
    )
    paths = [path for *_, path in records(page_of(html))]
    assert paths == ["/view/44" if p.number == 44 else p.path for p in listed]


def test_a_grid_of_issues_is_named_after_its_page():
    cells = "".join(
        f'<td><a href="/YEAR-{m}.pdf">{m}</a>' for m in ("January", "April", "July", "October")
    )
    rows = "".join(f"<tr><th>{year}{cells.replace('YEAR', year)}" for year in ("2024", "2023"))
    found = records(page_of(f"<table>{rows}</table>"))
    assert len(found) == 8
    assert found[5] == ("Statistical Bulletins, April 2023", "2023-04", "/2023-April.pdf")


@pytest.mark.parametrize(
    ("path", "inside"), [("/file", '<i class="icon-pdf"></i>'), ("/download", "View")]
)
def test_a_file_is_known_without_its_ending(path, inside):
    item = (
        '<tr><td><a href="/{p.number}">{p.title}</a><td>{d}'
        f'<td><a href="/{{p.number}}{path}">{inside}</a>'
    )
    found = records(page_of(each(item, "<table>{}</table>")(papers())))
    assert [address for *_, address in found] == [f"/{p.number}{path}" for p in papers()]


def test_files_run_together_under_a_year_are_each_an_item():
    days = [f"{month} 12" for month in ("January", "March", "May", "July", "October")]
    line = "".join(f'<br><a href="/YEAR/{n}.pdf">{day}</a>' for n, day in enumerate(days))
    html = "".join(f"<p><b>{y} Minutes</b>{line.replace('YEAR', y)}</p>" for y in ("2024", "2023"))
    found = records(page_of(html))
    assert len(found) == 10
    assert found[6][1:] == ("2023-03-12", "/2023/1.pdf")


def test_an_item_is_not_named_after_the_next_ones_heading():
    item = '<h3>{p.title}</h3><p class="file"><a href="{p.path}">{d}</a></p>'
    html = page_of(each(item, "<div>{}<h3>About these bulletins</h3></div>")(papers()))
    assert records(html) == [(p.title, str(p.issued), p.path) for p in papers()]


def test_a_row_takes_nothing_from_the_other_stripe():
    names = [name for p in papers() for name in (p.title, "Board")][:-1]
    rows = "".join(
        f'<tr class="{"stripe" * (n % 2)}"><td>2024-03-1{n}<td>{name}<td><a href="/{n}.pdf">PDF</a>'
        for n, name in enumerate(names)
    )
    proposal = propose(page(page_of(f"<table>{rows}</table>")), {})
    assert [row["title"] for row in proposal.rows] == names


def test_a_section_without_items_gives_no_record():
    days = {"2024-05-07": [], "2024-04-09": papers()[:2], "2024-03-19": papers()[2:]}
    html = "".join(
        f"<h2>{day}</h2><ul>{each(f'<li>{LINK}')(own)}</ul>" for day, own in days.items()
    )
    assert [title for title, *_ in records(page_of(html))] == [p.title for p in papers()]


def test_links_that_lead_nowhere_are_no_items():
    html = each(LINK, '<div>{}<a href="#">Top</a><a href="mailto:a@b.test">Write</a></div>')
    assert [path for *_, path in records(page_of(html(papers())))] == [p.path for p in papers()]


def test_issues_of_one_year_are_told_apart_by_their_numbers():
    item = (
        '<li><h2><a class="title" href="/{p.number}">Labour Market Review</a></h2>'
        "<p>No. {p.number} (2024)</p><p>" + "About the review. " * 20
    )
    found = records(page_of(each(item, "<ul>{}</ul>")(papers())))
    assert [title for title, *_ in found] == [
        f"Labour Market Review, No. {p.number} (2024)" for p in papers()
    ]


def test_todays_date_at_the_top_is_no_date_of_issue():
    html = page_of("<p>Monday, May 6, 2024</p>" + each(f"<li>{LINK}", "<ul>{}</ul>")(papers()))
    assert {issued for _, issued, _ in records(html)} == {None}


def test_a_click_on_any_item_corrects_them_all():
    html = page_of(DESIGNS["landing page and file"](papers()))
    found = records(html, document=number_of(html, papers()[3].title), date=None)
    assert found == [(p.title, None, f"/view/{p.number}") for p in papers()]


def test_a_click_chooses_the_other_list():
    notices = "".join(f'<li><a href="/n/{n}">Notice of closure number {n}</a>' for n in range(3))
    html = page_of(f'{cards(papers())}<ul class="notices">{notices}</ul>')
    found = records(html, title=number_of(html, "Notice of closure number 1"))
    assert [path for *_, path in found] == ["/n/0", "/n/1", "/n/2"]


def test_a_click_on_one_author_takes_them_all():
    item = f'<div class="r">{LINK}<p><a href="/x">Ann Example</a>, <b>Bo Sample</b></p>{{d}}</div>'
    html = page_of(each(item)(papers()))
    rows = propose(page(html), {"authors": number_of(html, "Bo Sample")}).rows
    assert {row["authors"] for row in rows} == {"Ann Example, Bo Sample"}


def test_a_click_that_cannot_serve_is_explained():
    html = page_of(cards(papers()))
    assert "not a link" in propose(page(html), {"document": number_of(html, "No. 44")}).problem
    assert "No list" in propose(page(page_of("<p>Closed today.</p>")), {}).problem


def test_endless_nesting_is_refused():
    with pytest.raises(TooLarge, match="200 deep"):
        propose(page("<div>" * 1000), {})


PIECES = [
    *(
        "<div>",
        "</div>",
        "<li>",
        "<table><tr><td>",
        "<h2>",
        "</h2>",
        "<dt>",
        "<dd>",
        "<o:p>",
        "</a>",
    ),
    *('<a href="/a.pdf">', '<a href="b">', '<a href="#">', '<p class="a:b 1x -">', '<i id="a b">'),
    *("A title of some length", "3 May 2024", "PDF", "{x}", '"', "<frameset>", "<br>", "<time>"),
    *("<script>x()</script>", "<img src=x onerror=x()>", "<svg><a onclick=x()>", "&lt;script&gt;"),
    *('<p style="</style><script>" onclick="x()">', '<a href="javascript:x()">', "<form action=/>"),
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(MARKUP)
def test_any_markup_gives_a_usable_source_or_a_reason(html):
    proposal = propose(page(html), {})
    if proposal.source:
        source = parse_source(proposal.source)
        assert not source.faults()
        assert make_drafts(source, proposal.rows)[0]
    else:
        assert proposal.problem


@given(MARKUP, MARKUP)
def test_the_copy_holds_nothing_active(html, stylesheet):
    copy = parse_html(
        copy_of(KeptPage(URL, URL, html, stylesheets=[f"</style>{stylesheet}"]), True)
    )
    assert not copy.css("script, img, svg, form, iframe, frameset, link, base")
    used = {name for node in copy.css("body *") for name in node.attributes}
    assert used <= {"data-n", "class", "id", "style"}


def sitemap_and_rows(design):
    proposal = propose(page(page_of(design(papers()[1:]))), {})
    return proposal.source["sitemap"], proposal.rows


@pytest.mark.parametrize(
    "design", ["table", "terms", "whole card is a link", "landing page and file"]
)
def test_mended_selectors_find_old_and_new_items(design):
    sitemap, rows = sitemap_and_rows(cards)
    html = page_of(DESIGNS[design](papers()))
    mended = mend(sitemap, rows, page(html))
    found = rows_of_page(mended.sitemap, html, URL)
    assert [
        (r["title"], parse_date(r["date"]).iso, urlsplit(r["document-href"]).path) for r in found
    ] == [(p.title, p.issued.isoformat(), p.path) for p in papers()]
    assert mended.lost == ([] if design == "table" else ["authors"])


def test_only_broken_selectors_are_changed():
    sitemap, rows = sitemap_and_rows(cards)
    html = page_of(cards(papers()))
    assert mend(sitemap, rows, page(html)).sitemap == sitemap
    mended = mend(sitemap, rows, page(html.replace("byline", "credit"))).sitemap
    assert [rule["id"] for rule in mended["selectors"] if rule not in sitemap["selectors"]] == [
        "authors"
    ]


@pytest.mark.parametrize("name", ["feds-2025", "olc-opinions", "scotus-slip", "treasury-press"])
def test_sitemaps_of_real_pages_are_mended(corpora, name):
    sitemap = json.loads((corpora / f"pages/{name}.sitemap.json").read_text())
    html = (corpora / f"pages/{name}.html").read_text()
    rows = rows_of_page(sitemap, html, URL)
    redesigned = re.sub(r'class="([^"]*)"', lambda m: f'class="{m[1][::-1]}"', html)
    redesigned = re.sub(r"(</?)h[235]\b", r"\1h4", redesigned)
    assert rows_of_page(sitemap, redesigned, URL) != rows
    mended = mend(sitemap, rows[2:50], page(redesigned))
    assert rows_of_page(mended.sitemap, redesigned, URL) == rows


def test_the_page_that_an_item_leads_to_is_mended_too():
    selectors = [
        rule("paper", "Link", "h2 a", ["_root"], multiple=True),
        rule("abstract", "Text", "p.abstract", ["paper"]),
    ]
    row = {"paper": "Wages in small firms", "paper-href": f"{URL}/42", "abstract": "Wages rose."}
    own_page = page(page_of('<p>Back</p><section class="about">Wages rose.</section>'))
    mended = mend({"startUrl": [URL], "selectors": selectors}, [row], own_page, "paper")
    assert [rule["selector"] for rule in mended.sitemap["selectors"]] == ["h2 a", "section.about"]


@pytest.mark.anyio
@pytest.mark.parametrize(("kept", "selector"), [("/2", "p.about"), ("/moved", "p.abstract")])
async def test_an_item_that_is_gone_does_not_stop_the_mending(settings, site, kept, selector):
    selectors = [
        rule("paper", "Link", "h2 a", ["_root"], multiple=True),
        rule("abstract", "Text", "p.abstract", ["paper"]),
    ]
    source = parse_source({"id": "a", "sitemap": {"startUrl": site.url(), "selectors": selectors}})
    rows = [{"paper": "A", "paper-href": site.url(f"/{n}"), "abstract": "Up."} for n in (1, 2)]
    site["/"] = page_of('<h3><a href="/1">A</a></h3><h3><a href="/2">A</a></h3>')
    site[kept] = page_of('<p>Back</p><p class="about">Up.</p>')
    async with Context(settings) as context:
        mended = await mend_source(source, rows, context.fetcher, context.pool, None)
    assert mended.found["paper"] == 2
    assert mended.sitemap["selectors"][1]["selector"] == selector


def test_the_following_pages_can_be_included(installation, site):
    more = '<nav><a class="pager-next" href="/list?page=2">More</a></nav>'
    site["/list"], site["/list?page=2"] = (
        page_of(cards(papers()[:3]) + more),
        page_of(cards(papers()[3:])),
    )
    first = KeptPage(site.url("/list"), site.url("/list"), site.pages["/list"])
    sitemap = propose(first, {}, all_pages=True).source["sitemap"]
    (installation.folder / "sitemap.json").write_text(json.dumps(sitemap))
    assert [row["title"] for row in installation.json("scrape", "sitemap.json")] == [
        p.title for p in papers()
    ]


def test_the_command_prints_the_proposal_as_a_source_file(installation, site):
    publisher = Publisher(site)
    printed = installation.run("source", "suggest", publisher.url).stdout
    proposal = propose(KeptPage(publisher.url, publisher.url, page_of(cards(papers()))), {})
    assert parse_source(printed) == parse_source(proposal.source)
    site["/empty"] = page_of("")
    assert "No list" in installation.run("source", "suggest", site.url("/empty"), status=2).stderr


def test_a_feed_is_proposed_as_a_feed():
    items = each(
        "<item><title>{p.title}</title><link>http://127.0.0.1{p.path}</link><pubDate>{p.issued}</pubDate></item>"
    )
    feed = f'<rss version="2.0"><channel><title>Bulletins</title>{items(papers())}</channel></rss>'
    proposal = propose(KeptPage(URL, URL, feed, "feed"), {})
    drafts, _ = make_drafts(parse_source(proposal.source), proposal.rows)
    assert proposal.source["feed"] == URL
    assert [(d.title, d.date) for d in drafts] == [(p.title, str(p.issued)) for p in papers()]


@pytest.mark.parametrize(
    ("link", "expected"),
    [("/{}", ["/a0.pdf", "/1", "/a2.pdf"]), ("/{}.pdf", ["/0.pdf", "/1.pdf", "/2.pdf"])],
)
def test_each_entry_of_a_feed_gets_its_document(link, expected):
    items = "".join(
        f'<item><title>A</title><link>{link.format(n)}</link><enclosure url="/a{n}.{kind}"/></item>'
        for n, kind in enumerate(("pdf", "jpg", "pdf"))
    )
    proposal = propose(KeptPage(URL, URL, f"<rss><channel>{items}</channel></rss>", "feed"), {})
    drafts, _ = make_drafts(parse_source(proposal.source), proposal.rows)
    assert [urlsplit(d.parts[0].url).path for d in drafts] == expected


def test_the_title_of_a_wordpress_post_is_found():
    posts = '[{"id": 7, "title": {"rendered": "Prices"}, "link": "http://127.0.0.1/prices"}]'
    proposal = propose(KeptPage(URL, URL, posts, "api"), {})
    (draft,), _ = make_drafts(parse_source(proposal.source), proposal.rows)
    assert draft.title == "Prices"
