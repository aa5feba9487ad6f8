"""Lists whose dates must be put together, or told from other dates."""

from urllib.parse import urlsplit

import pytest

from tests.services.harvester.suggest.test_hard_listings import drafts_of
from tests.support.sample_publisher import page_of

DAYS = [("October", 10, 17), ("November", 11, 14), ("January", 1, 16), ("March", 3, 20)]
IN_2019 = ["2019-10-17", "2019-11-14", "2019-01-16", "2019-03-20"]
OVER_NEW_YEAR = ["2018-10-17", "2018-11-14", "2019-01-16", "2019-03-20"]


def run(item):
    """`{a}` opens the link to the item's file."""
    return "".join(
        item.format(m=name, mm=f"{month:02}", d=day, n=n, a=f'<a href="/f{n}.pdf">')
        for n, (name, month, day) in enumerate(DAYS)
    )


def dates_of(html):
    found = {
        urlsplit(file.url).path: draft.date
        for draft in drafts_of(page_of(html))
        for file in (*draft.parts, *draft.files)
    }
    return [
        next((date for path, date in found.items() if f"f{n}." in path), "not taken")
        for n in range(len(DAYS))
    ]


BARE = run("<p>{m} {d}: {a}Agenda</a></p>")
OLD = '<p>May 9: <a href="/old.pdf">Agenda</a></p>'
NEWS = run(
    '<div class="news"><h3><a href="/n/{n}">Park {m} reopens</a></h3><p>June {d}, 2020</div>'
)

CALENDAR_YEAR = {
    "weekday and figures": "<h2>2019</h2>" + run("<p>Thu {mm}/{d} {a}Agenda</a>"),
    "day as a link of its own": run('<p><a href="/a{n}.pdf">{m} {d}, 2019</a> {a}Minutes</a></p>'),
    "year above smaller headings": "<p><b>2019</b></p>" + run("<h4>{m} {d}</h4>{a}Agenda</a>"),
    "year in the row": "<table>" + run("<tr><td>2019<td>{d} {m}<td>Model 2000<td>{a}PDF</a>"),
    "next year after the last day": "<button>2019</button><table>"
    + run("<tr><td>{a}Agenda</a><td>{m} {d}")
    + f"</table><button>2018</button>{OLD}",
    "numbers of a place": "<h2>2019</h2><p>Room 2010</p><p>2011 W. Elm Street</p>"
    f"<p>The board was set up by a vote of the town in 1996.</p>{BARE}",
    "date cut into spans": run(
        "<p><span>{m} {d}</span><span>, 20</span><span>19</span> {a}Agenda</a>"
    ),
    "announced in prose": run(
        "<p>The Finance and Audit Committee will meet on {m} {d}, 2019 at 9:30 a.m. in the "
        "board room.</p><p>{a}Agenda</a></p>"
    ),
    "by-laws before the list": '<p><a href="/laws.pdf">By-laws</a></p>'
    + run('<h4>Meeting</h4><p>{m} {d}, 2019<p><a href="/a{n}.pdf">Agenda</a><p>{a}Record</a>')
    + "<h4>Meeting</h4><p>May 5, 2020",
    "tabs tied by script": f"<ul><li>2019<li>2018</ul><div><div>{BARE}</div><div>{OLD}</div></div>",
    "panels called after years": f'<div id="year-2018">{OLD}</div><div id="year-2019">{BARE}</div>',
    "a column for each year": "<table><tr><th>2018<th>2019"
    + run('<tr><td><a href="/o{n}.pdf">May {d}</a><td>{a}{m} {d}</a>'),
    "a column for each meeting": f"<table><tr>{run('<th>{m} {d}, 2019')}"
    f"<tr>{run('<td>{a}Agenda</a>')}</table>",
    "first cell left empty": "<table>"
    + run('<tr><td>{m} {d}, 2019<td><a href="/a{n}.pdf">Agenda</a><tr><td><td>{a}Minutes</a>'),
    "posted before the meeting's column": "<table><tr><th>Posted<th>Meeting date<th>File"
    + run("<tr><td>{mm}/13/2019<td>{mm}/{d}/2019<td>{a}Agenda</a>"),
    "submitted and decided": "<table><tr><th>Case<th>Date submitted<th>Judgment"
    + run("<tr><td>{a}{m} v. State</a><td>{mm}/13/2018<td>{mm}/{d}/2019"),
    "next meeting named": run(
        "<div><p>{m} {d}, 2019<p>{a}Minutes</a><p>Next meeting: December 2{n}, 2019</div>"
    ),
    "meeting in the title, posting beside it": run(
        '<article><h3>Board meeting of {m} {d}, 2019</h3><p class="posted">Posted December 2{n}, '
        "2019</p>{a}Download</a></article>"
    ),
    "hidden sort key": "<table>"
    + run("<tr><td><span>157135680{n}</span>{m} {d}, 2019<td>{a}{m} v. State</a>"),
    "year of founding": f"<h1>Meetings in 2019</h1><p>Established in 1987</p>{BARE}",
    "figures in names": run('<p><a href="/19{mm}{d}-minutes-f{n}.pdf">Minutes</a></p>').join(
        ("<h2>2019</h2>", "")
    ),
    "spaces in names": run('<p><a href="/{mm} {d} 2019 f{n}.pdf">Minutes</a></p>'),
    "files opened by script": run(
        """<p>{m} {d}, 2019 <a href="#" onclick="window.open('/f{n}.pdf')">Agenda</a></p>"""
    ),
    "news beside the papers": f"<h1>Board meetings</h1>{run('<p>{a}Minutes {m} {d}, 2019</a>')}"
    f"<section>{NEWS * 3}</section>",
    "year only for machines": run(
        '<p><time datetime="2019-{mm}-{d}T18:00">{m} {d}</time> {a}Agenda</a></p>'
    ),
    "year only in the file's name": run('<p>{m} {d}: <a href="/{mm}{d}19_f{n}.pdf">Agenda</a></p>'),
    "year in a sentence": "<p>These are the meetings of the harbour board for 2019, with all "
    f"the papers that were laid before it.</p>{BARE}",
    "day as the link, under its month": "<h2>2019</h2>" + run("<h3>{m}</h3><p>{a}{d}</a></p>"),
    "month and weekday in two cells": "<h2>2019</h2><table>"
    + run("<tr><td>{m}<td>Thursday {d}<td>{a}Agenda</a>"),
    "a table for each case": run(
        "<table><tr><td>Case<td>{a}{m} v. State</a><tr><td>Oral argument<td>{mm}/13/2018"
        "<tr><td>Filed<td>{mm}/{d}/2019</table>"
    ),
    "day of issue after another": run(
        "<div><p>{a}{m} v. State</a><p>Docketed {mm}/13/2018<p>Issued {mm}/{d}/2019</div>"
    ),
    "day deep in a meeting's line": run(
        "<p>The harbour board's ordinary public meeting on {m} {d}, 2019 in the long room of "
        "the old customs house {a}PDF</a></p>"
    ),
    "meeting as the heading, bare date below": run(
        "<article><h3>{a}Board meeting of {m} {d}, 2019</a></h3><p>December 2{n}, 2019</article>"
    ),
    "own day in a row of postings": "<table><tr><th>Posted<th>File"
    + run("<tr><td>12/2{n}/2019<td>{a}Minutes {m} {d}, 2019</a>"),
    "struck day before the new one": "<table>"
    + run("<tr><td><s>{m} 2, 2019</s> {m} {d}, 2019<td>{a}Agenda</a>"),
    "struck day on a loose line": run("<del>{m} 2</del> {m} {d}, 2019 {a}Agenda</a><br>"),
    "year of the open tab": '<ul><li><a href="?y=20">2020</a><li class="active">'
    f'<a href="?y=19">2019</a><li><a href="?y=18">2018</a></ul>{BARE}',
    "year of a drop-down list": f"<select><option>2020<option selected>2019</select>{BARE}",
    "name without spaces": run("<p>{a}Minutes{m}{d}2019.pdf</a>"),
    "day in a tooltip": run('<p><a href="/f{n}.pdf" title="Of {m} {d}, 2019">Minutes</a></p>'),
    "day as the opinion's link": "<table><tr><th>Case<th>Filed<th>Argued<th>Opinion"
    + run("<tr><td>{m} v. State<td>01/1{n}/2018<td>06/1{n}/2018<td>{a}{mm}/{d}/2019</a>"),
    "updated before published": run(
        "<div><h4>{a}Harbour works of {m}</a></h4><p>Updated: 06/1{n}/2020 | "
        "Published: {mm}/{d}/2019</p></div>"
    ),
    "another day in one title": run(
        "<li>{a}Statement on {m} storms and floods</a> ({m} {d}, 2019)"
    ).replace("on March", "on June 1, 2017"),
    "docket's number in dotted figures": run(
        "<div><h4>{a}Appeal {n}</a></h4><p>77-04.2016.8.1{n}.0407<p>Given at last on "
        "{m} {d}, 2019 in open court</div>"
    ),
    "day in the item, month above": run(
        "<h3>{m} 2019</h3><ul><li><span>{m} {d}</span> {a}Report on harbour works {n}</a>"
        '<li><span>{m} {d}</span> <a href="/g{n}.pdf">Report on ferry fares {n}</a></ul>'
    ),
    "bare links below the page's heading": run(
        '<p>{m} {d}, 2019 <a href="/f{n}.html">Link</a></p>'
    ),
    "files handed out by number": run(
        '{m} {d}, 2019 <a href="/f{n}.d/Dokument?Id={n}">Paper 16/{n}</a><br>'
    ),
    "docket's number in the date's indented cell": "<table>"
    + run("<tr><td>{a}Appeal {n}</a><td>77-04.2016.8.1{n}.0407<br>" + " " * 400 + "{mm}/{d}/2019"),
    "listed again in a calendar": run("<p>{m} {d}, 2019 {a}Agenda</a></p>")
    + f"<h2>2019</h2><p>1 June</p>{run('<p>{a}Agenda</a></p>')}",
    "year among an identifier's figures": "<h2>Meetings</h2>"
    + run(
        '<p>{m} {d} <a href="/2019/12/f{n}.pdf?id=1ab2096f-1111-2222-3333-aaaabbbbcccc">Agenda</a>'
    ),
}
SCHOOL_YEAR = {
    "two years in the heading": f"<h2>2018–19 meetings</h2>{BARE}",
    "budget year": f"<h2>FY 2019</h2>{BARE}",
    "whole date just above": f'<p>September 5, 2018: <a href="/x.pdf">Agenda</a></p>{BARE}',
    "folder of uploading": run('<p>{m} {d}: <a href="/2019/04/f{n}.pdf">Agenda</a></p>'),
}


@pytest.mark.parametrize("design", CALENDAR_YEAR)
def test_each_file_takes_its_own_day(design):
    assert dates_of(CALENDAR_YEAR[design]) == IN_2019


@pytest.mark.parametrize("design", SCHOOL_YEAR)
def test_a_list_that_passes_new_year_changes_its_year(design):
    assert dates_of(SCHOOL_YEAR[design]) == OVER_NEW_YEAR


@pytest.mark.parametrize(
    "item",
    ["<li>{a}2019-{mm} Minutes</a>", '<li><a href="/{m}-2019-f{n}.pdf">Minutes</a>'],
    ids=["in figures", "in the file's name"],
)
def test_a_month_is_read(item):
    assert dates_of(run(item)) == [day[:7] for day in IN_2019]


def test_a_link_called_after_a_month_keeps_it_against_the_day_of_posting():
    html = "<ul>" + run("<li>{a}{m} 2019</a> <i>(uploaded 12/2{n}/2019)</i>")
    assert dates_of(html) == [day[:7] for day in IN_2019]


def test_papers_called_by_their_day_are_preferred_to_the_news_beside_them():
    papers = run("<p>{a}{m} {d}, 2019</a>")
    drafts = drafts_of(f"<h1>Board meetings</h1>{papers}<section>{NEWS * 3}</section>")
    assert [draft.date for draft in drafts] == IN_2019


def test_dated_papers_are_taken_from_a_sidebar_where_the_page_has_no_others():
    assert dates_of(f"<aside>{run('<p>{a}Minutes {m} {d}, 2019</a>')}</aside>") == IN_2019


def test_months_are_taken_from_a_sidebar_where_the_page_has_no_others():
    html = f"<aside>{run('<p>{a}{m} 2019</a>')}</aside>"
    assert dates_of(html) == [day[:7] for day in IN_2019]


def test_earlier_issues_in_a_menu_are_taken_with_the_newest():
    menu = run('<li><a href="/f{n}.pdf">{m} {d}, 2019</a>')
    html = f'<nav><ul>{menu}</ul></nav><main><p><a href="/f9.pdf">December 3, 2019</a></p></main>'
    assert dates_of(html) == IN_2019
