import pytest

from tests.services.harvester.suggest.test_hard_listings import drafts_of
from tests.support.sample_publisher import page_of

DAYS = [("January", 8), ("February", 12), ("March", 19), ("April", 9)]


def meetings(item, around="{}"):
    items = (item.format(m=month, d=day, n=n) for n, (month, day) in enumerate(DAYS, 1))
    return page_of(around.format("".join(items)))


DESIGNS = {
    "icons and file handlers": meetings(
        "<tr><td><h4><strong><abbr>{m}</abbr> {d}, 2019"
        "</strong> — Posted Dec 2, 2018 9:00 AM</h4><p>"
        '<a href="/AgendaCenter/ViewFile/Agenda/_{n}">Land Bank Board Meeting</a></p></td>'
        '<td class="minutes">'
        '<a href="/AgendaCenter/ViewFile/Minutes/_{n}" aria-label="Minutes">'
        '<img alt="Minutes"></a></td>',
        "<table>{}</table>",
    ),
    "day and month in figures": meetings(
        '<li>{n}/{d} <a href="/a{n}.pdf">Agenda</a> | <a href="/m{n}.pdf">Minutes</a>',
        "<h2>2019 Meetings</h2><ul>{}</ul>",
    ),
    "days in the links": meetings(
        '<li><a href="/a{n}.pdf">{m} {d} Agenda</a><li><a href="/m{n}.pdf">{m} {d} Minutes</a>',
        "<h2>2019</h2><ul>{}</ul>",
    ),
    "accordion": meetings(
        '<div class="acc"><div class="t"><a href="#c{n}">{m} {d}, 2019 Board Meeting</a>'
        '</div><div id="c{n}"><p>10 a.m., Room 5</p><ul><li><a href="/a{n}.pdf">Agenda</a>'
        '<li><a href="/m{n}.pdf">Minutes</a><li>'
        '<a href="/b{n}.pdf">Budget report to the trustees</a></ul></div></div>'
    ),
    "nested lists": meetings(
        '<li>{m} {d}, 2019<ul><li><a href="/a{n}.pdf">Agenda</a><li>'
        '<a href="/m{n}.pdf">Minutes</a></ul>',
        "<ul>{}</ul>",
    ),
    "calendar leaves": meetings(
        '<div class="ev"><div class="cal"><div>{m}</div><div>{d}</div><div>2019</div></div>'
        '<h3>Board meeting</h3><a href="/a{n}.pdf">Agenda</a> <a href="/m{n}.pdf">Minutes'
        "</a></div>"
    ),
    "month and day in cells": meetings(
        '<tr><td>{m}<td>{d}<td><a href="/a{n}.pdf">Agenda</a><td><a href="/m{n}.pdf">Minutes</a>',
        "<h3>2019</h3><table>{}</table>",
    ),
    "year in the table's head": meetings(
        '<tr><td>Tuesday, {m} {d}<td><a href="/a{n}.pdf">View</a><td><a href="/m{n}.pdf">View</a>',
        "<table><tr><th>2019 dates<th>Agenda<th>Minutes{}</table>",
    ),
    "a paragraph each": meetings(
        '<p><strong>{m} {d}, 2019</strong></p><p><a href="/a{n}.pdf">Agenda</a></p><p>'
        '<a href="/m{n}.pdf">Minutes</a></p>'
    ),
    "minutes on the next line": meetings(
        '<p>{m} {d}, 2019 <a href="/a{n}.pdf">Agenda</a></p><p><a href="/m{n}.pdf">Minutes</a></p>'
    ),
    "dates after the links": meetings(
        '<p><a href="/a{n}.pdf">Agenda</a> - {m} {d}, 2019<br><a href="/m{n}.pdf">Minutes'
        "</a> - {m} {d}, 2019</p>"
    ),
    "shared drive": meetings(
        '<p>{m} {d}, 2019: <a href="https://d.example/file/d/a{n}/view">Agenda</a>, '
        '<a href="https://d.example/file/d/m{n}/view">Meeting Minutes</a></p>'
    ),
    "notices in prose": meetings(
        "<p>The Board of Trustees will hold its regular meeting on Tuesday, {m} {d}, 2019 at"
        ' 9:00 a.m. in the main hall. <a href="/a{n}.pdf">Agenda</a> '
        '<a href="/m{n}.pdf">Minutes</a></p>'
    ),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_each_meeting_is_one_record_with_its_day_and_papers(design):
    drafts = drafts_of(DESIGNS[design])
    assert [d.date for d in drafts] == ["2019-01-08", "2019-02-12", "2019-03-19", "2019-04-09"]
    assert {len(d.files) for d in drafts} == {2 if design == "accordion" else 1}
    assert not any("Minutes" in draft.title for draft in drafts)
