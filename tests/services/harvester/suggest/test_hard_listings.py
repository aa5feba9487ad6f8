from urllib.parse import urlsplit

import pytest

from accessio.services.harvester.scraping.extraction import rows_of_page
from accessio.services.harvester.suggest.mending import mend
from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.proposal import propose, with_details
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.html.parsing import parse_html
from accessio.shared.html.selectors import compile_selector
from accessio.shared.sources.source import parse_source
from accessio.shared.text.dates import parse_date
from tests.services.harvester.suggest.test_proposals import URL, number_of, page
from tests.support.sample_publisher import page_of

TITLES = ["Wages in small firms", "Housing after floods", "Freight by rail", "Meals at school"]
DAYS = ["April 28, 2025", "April 28, 2025", "April 21, 2025", "March 3, 2025"]
ISO = ["2025-04-28", "2025-04-28", "2025-04-21", "2025-03-03"]


def each(item, around="{}"):
    listed = enumerate(zip(TITLES, DAYS, strict=True))
    return page_of(around.format("".join(item.format(n=n, t=t, d=d) for n, (t, d) in listed)))


def drafts_of(html, url=URL, **picks):
    proposal = propose(KeptPage(url, url, html), picks)
    return make_drafts(parse_source(proposal.source), proposal.rows)[0]


def summary(draft):
    return draft.title, draft.date, [urlsplit(f.url).path for f in (*draft.parts, *draft.files)]


def under_headings(heading, item, around="{}"):
    html = ""
    for n, (title, day) in enumerate(zip(TITLES, DAYS, strict=True)):
        html += heading.format(day) * (n != 1) + item.format(f'<a href="/p/{n}">{title}</a>')
    return page_of(around.format(html))


HEADED = [
    under_headings("<h3>{}</h3>", '<div class="views-row">{}</div>'),
    under_headings("<h3>{}</h3>", "<p>{}</p>"),
    under_headings("<dt>{}</dt>", "<dd>{}</dd>", "<dl>{}</dl>"),
    under_headings("<tr><th>{}", "<tr><td>{}", "<table>{}</table>"),
]


@pytest.mark.parametrize("is_pointed", [False, True])
@pytest.mark.parametrize("html", HEADED, ids=["div", "p", "dd", "tr"])
def test_every_sibling_under_a_date_heading_is_taken(html, is_pointed):
    picks = {"title": number_of(html, TITLES[1])} if is_pointed else {}
    expected = [(TITLES[n], ISO[n], [f"/p/{n}"]) for n in range(4)]
    assert list(map(summary, drafts_of(html, **picks))) == expected


def test_a_meetings_papers_are_one_record_with_labelled_files():
    papers = ("Agenda", "Minutes", "Packet")
    links = "".join(f'<a href="/{{0}}-{name}.pdf">{name}</a>' for name in papers)
    row = "<li><span>June {0}, 2026</span><span>Regular Meeting</span>" + links + "</li>"
    drafts = drafts_of(page_of(f"<ul>{''.join(map(row.format, (12, 5, 1)))}</ul>"))
    files = [f"/12-{name}.pdf" for name in papers]
    assert len(drafts) == 3
    assert summary(drafts[0]) == ("Regular Meeting, June 12, 2026", "2026-06-12", files)
    assert [file.title for file in drafts[0].files] == ["Minutes", "Packet"]


def test_the_release_is_the_main_file_and_not_its_appendix():
    item = (
        '<div class="r"><h3>{t}</h3><time>{d}</time><a href="/{n}-a.pdf">Technical appendix</a> '
        '<a href="/{n}.pdf">Release (PDF)</a> <a href="/{n}.xlsx">Tables</a></div>'
    )
    first = drafts_of(each(item))[0]
    assert summary(first) == (TITLES[0], ISO[0], ["/0.pdf", "/0-a.pdf", "/0.xlsx"])


def test_an_annex_is_no_record():
    item = '{d} <a href="/{n}.pdf">{t}</a> <a href="/{n}-a.pdf">(Annex)</a><br>'
    expected = [(TITLES[n], ISO[n], [f"/{n}.pdf", f"/{n}-a.pdf"]) for n in range(4)]
    assert list(map(summary, drafts_of(each(item, "<p>{}</p>")))) == expected


MEETINGS = 'Jan. 16 <a href="/{0}a.pdf">Minutes</a><br>Feb. 13 <a href="/{0}b.pdf">Minutes</a>'
NEW, OLD = MEETINGS.format("new"), MEETINGS.format("old")


@pytest.mark.parametrize(
    ("html", "url", "years"),
    [
        (f"<h3>2018 meetings</h3><p>{NEW}</p><h3>2017</h3><p>{OLD}</p>", URL, (2018, 2017)),
        (
            '<ul><li><a href="#one">2018</a><li><a href="#two">2017</a></ul>'
            f'<div id="one">{NEW}</div><div id="two">{OLD}</div>',
            URL,
            (2018, 2017),
        ),
        (f"<p>{NEW}</p>", f"{URL}/2016", (2016,)),
    ],
    ids=["heading", "tab", "address"],
)
def test_a_year_may_stand_apart(html, url, years):
    expected = [f"{year}-{day}" for year in years for day in ("01-16", "02-13")]
    assert [draft.date for draft in drafts_of(page_of(html), url)] == expected


PLAIN = '<li>{d} <a href="/{n}.pdf">{t}</a>'


@pytest.mark.parametrize(
    ("pager", "pages"),
    [
        ('<a aria-label="Next" href="?page=2">»</a>', None),
        ('<b>1</b> <a href="?page=2">2</a> <a href="?page=3">3</a>', 3),
        ('Page 1 of 3 <a href="?page=2">Next</a>', 3),
    ],
)
def test_pagers_are_found(pager, pages):
    other = '<a href="/next-steps">Next steps for the bank</a>'
    html = each(PLAIN, f"{other}<ul>{{}}</ul><div>{pager}</div>")
    proposal = propose(page(html), {}, all_pages=True)
    selector = compile_selector(proposal.source["sitemap"]["selectors"][0]["selector"])
    assert selector.first(parse_html(html)).attrs["href"] == "?page=2"
    assert (proposal.pages, proposal.doubts) == (pages, [])
    assert "further pages" in propose(page(html), {}).doubts[0]


def test_the_next_link_can_be_pointed_at():
    html = each(PLAIN, '<ul>{}</ul><p><a href="?from=5">Earlier ones</a></p>')
    proposal = propose(page(html), {}, next_page=number_of(html, "Earlier ones"))
    assert proposal.source["sitemap"]["selectors"][0]["selector"] == (
        'a[href*="from="]:contains("Earlier")'
    )


def detailed(own_page):
    proposal = propose(page(each('<li><a href="/p/{n}">{t}</a>', "<ul>{}</ul>")), {})
    pages = [page(own_page.format(n=n)) for n in range(3)]
    source = with_details(proposal, pages).source
    rules = [r for r in source["sitemap"]["selectors"] if r["parentSelectors"] == ["document"]]
    on_page = {"startUrl": [URL], "selectors": [r | {"parentSelectors": ["_root"]} for r in rules]}
    (row,) = rows_of_page(on_page, own_page.format(n=3), URL) or [{}]
    return make_drafts(parse_source(source), [proposal.rows[3] | row])[0][0]


PLAN = '<div><a href="/strategic-plan.pdf">Our plan</a></div>'


def test_a_pages_own_files_are_told_from_the_sites():
    own = '<p class="get"><a href="/{n}.pdf">Paper</a> <a href="/{n}-a.pdf">Appendix</a></p>'
    assert summary(detailed(PLAN + own))[2] == ["/3.pdf", "/3-a.pdf"]
    assert summary(detailed(PLAN + "<p>Only words about {n}.</p>"))[2] == ["/p/3"]


@pytest.mark.parametrize(
    "dated",
    [
        '<meta name="citation_publication_date" content="2024/05/06">',
        '<meta name="DC.Date" content="2024-05-06">',
        '<script type="application/ld+json">{{"datePublished": "2024-05-06"}}</script>',
    ],
)
def test_a_pages_own_description_is_read(dated):
    draft = detailed(
        f'{dated}<meta name="citation_pdf_url" content="http://127.0.0.1/{{n}}.pdf">'
        '<meta name="citation_author" content="Example, Ana">'
        f'<meta name="citation_author" content="Sample, Bo">{PLAN}'
    )
    assert summary(draft) == (TITLES[3], "2024-05-06", ["/3.pdf"])
    assert len(draft.names) == 2


@pytest.mark.parametrize(
    "line", ["{d} | By Ana Example, Bo Sample", "By Ana Example, Bo Sample<br>{d}"]
)
def test_names_that_share_an_element_with_the_date(line):
    html = each('<div class="r"><h3><a href="/{n}.pdf">{t}</a></h3><p>' + line + "</p></div>")
    assert propose(page(html), {}).rows[0]["authors"] == "Ana Example, Bo Sample"
    assert [draft.date for draft in drafts_of(html)] == ISO


@pytest.mark.parametrize(
    "item",
    [
        '<li>Example, Ana. “{t}.” <i>Review</i>, {d}. <a href="/{n}.pdf">PDF</a>',
        '<li>{t}<br>{d}<br><a href="/{n}.pdf">PDF</a>',
    ],
)
def test_a_title_that_shares_its_element(item):
    expected = [(TITLES[n], ISO[n], [f"/{n}.pdf"]) for n in range(4)]
    assert list(map(summary, drafts_of(each(item, "<ul>{}</ul>")))) == expected


def test_an_issue_is_dated_by_its_season():
    item = '<li><a href="/{n}.pdf">Vol. 1{n}, No. 2 (Spring 202{n})</a>'
    title, date, _ = summary(drafts_of(each(item, "<ul>{}</ul>"))[3])
    assert "Vol. 13, No. 2" in title
    assert date == parse_date("Spring 2023").iso


def test_an_abstract_keeps_all_its_paragraphs():
    html = each('<div class="r"><h3><a href="/{n}.pdf">{t}</a></h3><p>One {n}.<p>Two {n}.</div>')
    rows = propose(page(html), {"summary": number_of(html, "One 0.")}).rows
    assert rows[2]["summary"] == "One 2.\nTwo 2."


def test_a_list_linked_by_scripts_gets_no_proposal():
    item = """<tr onclick="show({n})"><td>{d}<td><a href="#">{t}</a>"""
    menu = "".join(f'<li><a href="/about/{n}">About our office, part {n}</a>' for n in range(5))
    assert propose(page(each(item, f"<table>{{}}</table><ul>{menu}</ul>")), {}).source is None


@pytest.mark.parametrize("html", HEADED, ids=["div", "p", "dd", "tr"])
def test_mending_an_unchanged_page_keeps_its_date_headings(html):
    proposal = propose(page(html), {})
    mended = mend(proposal.source["sitemap"], proposal.rows, page(html))
    assert (mended.sitemap, mended.lost) == (proposal.source["sitemap"], [])


@pytest.mark.parametrize("regroup", [False, True])
def test_mending_follows_renamed_date_headings(regroup):
    proposal = propose(page(HEADED[0]), {})
    html = HEADED[0].replace("views-row", "entry").replace("h3>", "h4>")
    mended = mend(proposal.source["sitemap"], proposal.rows, page(html), regroup=regroup)
    assert rows_of_page(mended.sitemap, html, URL) == proposal.rows


def test_mending_finds_reworded_bylines_and_whole_dates_in_minified_markup():
    before = (
        '<div class="r"><a href="/{n}.pdf">{t}</a> <time>{d}</time> '
        '<p class="by">By Ana Example and Bo Sample</p></div>'
    )
    after = each(
        '<li><h4><a href="/{n}.pdf">{t}</a></h4><div><div>No. 7</div><div>{d}</div></div>'
        "<i>Ana Example, Bo Sample</i>",
        "<ul>{}</ul>",
    )
    proposal = propose(page(each(before)), {})
    mended = mend(proposal.source["sitemap"], proposal.rows, page(after))
    rows = rows_of_page(mended.sitemap, after, URL)
    assert [(row["date"], row["authors"]) for row in rows] == [
        (day, "Ana Example, Bo Sample") for day in DAYS
    ]
