"""Any field of the description can be pointed at: in the items, above them, or on their pages."""

import pytest

from accessio.services.harvester.scraping.extraction import rows_of_page
from accessio.services.harvester.suggest.mending import mend
from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.proposal import propose, with_details
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.errors import BadInput
from accessio.shared.records.mods.fields import FIELDS, values_of
from accessio.shared.records.sort_dates import sort_date
from accessio.shared.sources.slots import PARTS
from accessio.shared.sources.source import Source, parse_source
from tests.services.harvester.suggest.test_hard_listings import TITLES, each
from tests.services.harvester.suggest.test_meeting_lists import DESIGNS
from tests.services.harvester.suggest.test_proposals import URL, number_of, page
from tests.support.sample_publisher import page_of

ITEM = '<div class="r"><h3><a href="/{{n}}.pdf">{{t}}</a></h3><time>{{d}}</time>{}</div>'


def numbers(html, picks):
    return {part: text and number_of(html, text) for part, text in picks.items()}


def described(proposal):
    drafts, problems = make_drafts(parse_source(proposal.source), proposal.rows)
    assert not problems
    return [values_of(draft.mods) for draft in drafts]


def pointed(html, **picks):
    proposal = propose(page(html), numbers(html, picks))
    assert proposal.doubts == []
    return described(proposal)


@pytest.mark.parametrize("part", sorted(PARTS.keys() & FIELDS.keys() - {"title", "date"}))
def test_each_field_reads_back_as_the_cataloguers_form_shows_it(part):
    record = pointed(each(ITEM.format('<p class="x">Value {n}</p>')), **{part: "Value 0"})[2]
    assert {n: v for n, v in record.items() if v and n not in ("title", "date")} == {
        part: ["Value 2"]
    }


def test_no_field_of_the_description_is_left_out():
    assert FIELDS.keys() - PARTS.keys() == {"name", "abstract", "part"}  # under other names


@pytest.mark.parametrize(
    ("markup", "clicked", "part", "values"),
    [
        ('<p>In: <a href="/t/a">Tax {n}</a>, <a href="/t/b">Pay, low</a></p>', "Tax 0", "subject",
         ["Tax 2", "Pay, low"]),
        ("<ul><li>Tax {n}<li>Pay</ul>", "Tax 0", "subject", ["Tax 2", "Pay"]),
        ("<p>Keywords: tax {n}, pay</p>", "Keywords: tax 0, pay", "subject", ["tax 2", "pay"]),
        ("<p>See doi:10.1234/a.{n}.</p>", "See doi:10.1234/a.0.", "doi", ["10.1234/a.2"]),
        ('<p><a href="/10.1234/a.{n}">Cite {n}</a></p>', "Cite 0", "doi", ["10.1234/a.2"]),
        ("<p>{n} pp., ISBN 978-0-306-40615-7</p>", "0 pp., ISBN 978-0-306-40615-7", "isbn",
         ["978-0-306-40615-7"]),
        ("<p>Vol. 1{n}, No. 3</p>", "Vol. 10, No. 3", "volume", ["12"]),
        ("<p>Vol. 1{n}, No. 3</p>", "Vol. 10, No. 3", "issue", ["3"]),
        ("<p>Review 1{n}(3), 5-9</p>", "Review 10(3), 5-9", "issue", ["3"]),
        ("<p>Report no: GR-{n}</p>", "Report no: GR-0", "report_number", ["GR-2"]),
        ("<p>Language: French</p>", "Language: French", "language", ["fre"]),
    ],
)  # fmt: skip
def test_a_value_is_taken_without_the_words_beside_it(markup, clicked, part, values):
    assert pointed(each(ITEM.format(markup)), **{part: clicked})[2][part] == values


def test_people_are_turned_and_bodies_are_not():
    names = (
        '<p class="by">By Ana de Example and Bo Sample</p><p class="e">Editor: Cy Specimen</p>'
        '<p class="o">Food, Farms and Fisheries</p>'
    )
    picks = {"editor": "Editor: Cy Specimen", "issuing_body": "Food, Farms and Fisheries"}
    first, *others = pointed(each(ITEM.format(names)), **picks)[1]["name"]
    assert first.lower() == "de example, ana [author]"
    assert others == [
        "Sample, Bo [author]",
        "Specimen, Cy [editor]",
        "Food, Farms and Fisheries [issuing body]",
    ]


def test_parts_above_the_items_and_once_on_the_page():
    items = [ITEM.format("").format(n=n, t=t, d="May 5, 2025") for n, t in enumerate(TITLES)]
    html = page_of(
        f"<p>Welcome</p><p>Labour Review</p><h2>Volume 8</h2>{items[0]}{items[1]}"
        f"<h2>Volume 7</h2>{items[2]}{items[3]}<div><small>ISSN 0378-5955</small></div>"
    )
    records = pointed(html, series="Labour Review", volume="Volume 7", issn="ISSN 0378-5955")
    assert [(r["series"], r["volume"], r["issn"]) for r in records] == [
        (["Labour Review"], [volume], ["0378-5955"]) for volume in "8877"
    ]


def test_a_list_that_is_read_by_lines_stays_so_when_its_body_is_pointed_at():
    html = DESIGNS["days in the links"].replace("<h2>", "<p>Land Bank</p><h2>")
    records = pointed(html, issuing_body="Land Bank")
    assert [record["name"] for record in records] == [["Land Bank [issuing body]"]] * 4


def test_a_click_that_gives_nothing_says_so():
    html = each(ITEM.format("")).replace("</div>", "</div><p>An aside</p>", 1)
    assert "Notes: what you" in propose(page(html), numbers(html, {"note": "An aside"})).doubts[0]
    with pytest.raises(BadInput, match="subject"):
        propose(page(html), {"subjects": 1})


def test_mending_keeps_subjects_apart():
    tags = '<p class="in"><a href="/t/a">Tax {n}</a> <a href="/t/b">Pay</a></p>'
    html = each(ITEM.format(tags))
    proposal = propose(page(html), numbers(html, {"subject": "Tax 0"}))
    redesigned = html.replace('"in"', '"topics"').replace('"r"', '"card"')
    mended = mend(proposal.source["sitemap"], proposal.rows, page(redesigned), regroup=True)
    assert rows_of_page(mended.sitemap, redesigned, URL) == proposal.rows


def test_mending_leaves_alone_what_an_items_page_still_gives():
    listed = propose(page(each('<li>{d} <a href="/p/{n}">{t}</a>', "<ul>{}</ul>")), {})
    urls = [row["document-href"] for row in listed.rows[:3]]
    html = '<meta name="citation_doi" content="10.1234/{}"><p>Words</p>'
    pages = [KeptPage(url, url, html.format(n)) for n, url in enumerate(urls)]
    proposal = with_details(listed, pages)
    mended = mend(proposal.source["sitemap"], proposal.rows[:1], pages[0], "document")
    assert (mended.sitemap, mended.found, mended.lost) == (
        proposal.source["sitemap"],
        {"doi": 1},
        [],
    )


def own_page(n):
    lines = "<dt>Pages</dt><dd>40</dd>" * (n == 1) + f"<dt>Series</dt><dd>Papers {n}</dd>"
    return page_of(
        f'<p><a href="/plan.pdf">Our plan</a></p><h2 class="t">Whole title {n}</h2><dl>{lines}</dl>'
        f'<p class="a"><a href="/s{n}.pdf">In brief</a></p>'
        f'<p class="b"><a href="/f{n}.pdf">In full</a></p>'
        f'<ul><li><a href="/x{n}.xlsx">Tables</a><li><a href="/y{n}.pdf">Slides</a></ul>'
    )


def with_own(count=3, **picks):
    listed = propose(page(each('<li>{d} <a href="/p/{n}">{t}</a>', "<ul>{}</ul>")), {})
    urls = [row["document-href"] for row in listed.rows[:count]]
    pages = [KeptPage(url, url, own_page(n)) for n, url in enumerate(urls)]
    return with_details(listed, pages, numbers(own_page(0), picks))


def test_values_and_files_are_pointed_at_on_an_items_page():
    proposal = with_own(
        title="Whole title 0", series="Papers 0", document="In full", files="Tables"
    )
    second = make_drafts(parse_source(proposal.source), proposal.rows)[0][1]
    files = [file.url.rpartition("/")[2] for file in (*second.parts, *second.files)]
    assert (second.title, files) == ("Whole title 1", ["f1.pdf", "x1.xlsx", "y1.pdf"])
    assert values_of(second.mods)["series"] == ["Papers 1"]
    assert proposal.own_page.marks.keys() == {"title", "series", "document", "files"}
    assert proposal.doubts == []


def test_one_page_is_enough_to_point_at_and_the_sites_file_is_doubted():
    assert with_own(1, document="In full").own_files[0].endswith("/f0.pdf")
    assert "same file" in with_own(document="Our plan").doubts[0]
    assert with_own(document=None).source["document"] == "{document-href}"


@pytest.mark.parametrize(("language", "date"), [("hr", "2024-10-05"), ("pl-PL", "2024-11-05")])
@pytest.mark.parametrize("item", ["<li>{}</li>", "{}<br>"])
def test_the_pages_language_says_which_month_is_meant(language, date, item):
    line = '{0}. listopada 2024. <a href="/{0}.pdf">Zapisnik sjednice vijeća {0}</a>'
    items = "".join(item.format(line.format(day)) for day in (5, 12, 19))
    proposal = propose(page(f'<html lang="{language}"><title>A</title><div>{items}</div>'), {})
    first = make_drafts(parse_source(proposal.source), proposal.rows)[0][0]
    assert (first.date, first.flags) == (date, ())


def test_seasons_and_quarters_sort_among_the_months():
    dates = ["2024", "Winter 2024", "Spring 2024", "May 2024", "Q3 2024", "Fall 2024", "Jan 2025"]
    rows = [{"url": f"http://a.test/{n}", "date": date} for n, date in enumerate(dates)]
    drafts, _ = make_drafts(Source(id="s", document="{url}", date="{date}"), rows)
    keys = [sort_date(draft.date, draft.mods) for draft in drafts]
    assert keys == sorted(set(keys))
    assert drafts[2].date == "2024"
