"""Lists of meetings and of decisions, each set in a way that misleads a simpler rule."""

from datetime import date, timedelta

import pytest

from tests.services.harvester.suggest.test_hard_listings import drafts_of, summary

DAYS = [date(2019, m, d) for m, d in [(11, 14), (10, 17), (9, 5), (7, 18), (6, 20), (1, 24)]]
CASES = [
    "Example v. State",
    "In re Estate of Sample",
    "Specimen Holdings, LLC v. City of Instance and its Board of Zoning Appeals",
    "People v. Doe",
    "Roe v. Roe",
    "State ex rel. Poe v. Moe",
]
MENU = "".join(f'<li><a href="/s/{n}">All about our services, part {n}</a>' for n in range(6))


def listing(item, around="{}", days=DAYS):
    """`a[Words]` is a link to the item's file; `other` is a day that is not the item's."""

    class Link:
        def __init__(self, path, values):
            self.path, self.values = path, values

        def __getitem__(self, words):
            text = words.replace("<", "{").replace(">", "}").replace("~", ":").format(**self.values)
            return f'<a href="{self.path}">{text}</a>'

    def written(n, day):
        other = day - timedelta(95)
        values = {"d": day, "n": n, "case": CASES[n], "number": f"19-{1040 + 37 * n}"}
        values |= {"long": f"{day:%B} {day.day}, 2019", "other": f"{other:%B %d, %Y}"}
        return item.format(a=Link(f"/a{n}.pdf", values), b=Link(f"/b{n}.pdf", values), **values)

    items = around.format("".join(written(n, day) for n, day in enumerate(days)))
    return f"<title>Records of the office</title><header><ul>{MENU}</ul></header><div>{items}</div>"


def days_by_file(html):
    return {path: day for _, day, paths in map(summary, drafts_of(html)) for path in paths}


MEETINGS = {
    "year in a sentence": (
        "<li>{d:%B %d} ({a[Minutes]})",
        "<p>The Commission meets at the town hall. Its meetings for 2019 are on these days:</p>"
        "<ul>{}</ul>",
    ),
    "year in the row": ("{a[<d~%B %d>]} | ", "<h1>Minutes</h1><table><tr><td>2019<td>{}</table>"),
    "file names": ("<li>{a[Minutes_<d~%m_%d_%Y>.pdf]}", "<ul>{}</ul>"),
    "eight figures": ("<li>{a[<d~%m%d%Y> Board Minutes]}", "<ul>{}</ul>"),
    "six figures": ("<li>{a[Minutes <d~%m%d%y>]}", "<h2>2019</h2><ul>{}</ul>"),
    "words run together": ("<li>{a[Minutes<d~%B%d_%Y>.pdf]}", "<ul>{}</ul>"),
    "day of posting": ("<div>{a[Board Agenda - <long>]}<span>Posted {other}</span></div>",),
    "day of approval": (
        "<tr><td>{long}<td>{a[Agenda]}<td>{b[Minutes]} (approved {other})",
        "<table>{}</table>",
    ),
    "day under its month": ("<h3>{d:%B %Y}</h3><p>{d:%A} {d.day}th: {a[Agenda]}</p>",),
    "label before the link": ("<p>{long}<br>Agenda: {a[here]}<br>Minutes: {b[here]}</p>",),
    "unseen characters": (
        "<tr><td>\u200b{d:%B}\u200b {d.day},\xa02019<td>{a[Agen\u200bda]}",
        "<table>{}</table>",
    ),
    "a link left empty": ('<p><a href="/old.pdf"></a>{long} {a[Agenda]}</p>',),
    "leaves": (
        '<div><p><span class="d">{d.day}</span><span class="m">{d:%b}</span></p>{a[Agenda]}</div>',
        "<h2>2019</h2>{}",
    ),
    "another day in prose": (
        "<h3>{long}</h3><p>The board will consider the application that was made on {other} for "
        "the old mill. Read the {a[agenda]} and the {b[minutes]}.</p>",
    ),
    "earlier minutes": ("<h3>{long}</h3><ul><li>{a[Agenda]}<li>{b[Minutes of <other>]}</ul>",),
    "a schedule apart": (
        "<li>{a[<d~%B>]}",
        "<h2>2019 Minutes</h2><ul>{}</ul><h2>Schedule</h2><ul>"
        + "".join(f"<li>{day:%B %d, %Y}" for day in DAYS)
        + "</ul>",
    ),
    "stripes of a table called a menu": (
        '<tr class="GridMenu{n}"><td>{long}<td>Council<td>{a[Download]}',
        '<table class="GridMenu"><tr><th>Date<th>Body<th>Agenda{}</table>' + "<p>Words.</p>" * 60,
    ),
}


@pytest.mark.parametrize("layout", MEETINGS)
def test_each_paper_has_its_meetings_day(layout):
    kinds = "ab" if "{b[" in MEETINGS[layout][0] else "a"
    expected = {f"/{kind}{n}.pdf": str(day) for n, day in enumerate(DAYS) for kind in kinds}
    assert days_by_file(listing(*MEETINGS[layout])) == expected


TABLE = "<table>{}</table>"
DECISIONS = {
    "beside a summary": (
        "<tr><td>{long}<td>{a[<number>]}<td>{case}<td>The court did not err on count {n} at all.",
        TABLE,
    ),
    "beside a judge": (
        '<tr><td>{a[<number>]}<td>{case}<td class="name">Justice Ana Example {n}<td>{long}',
        TABLE,
    ),
    "argued first": ("<div><h3>{a[<case>]}</h3><p>Argued: {other}<br>Decided: {long}</p></div>",),
    "argued in the line": ("<p>{a[<case>]}, No. {number} (argued {other}; decided {long})</p>",),
    "filed first": (
        "<tr><td>{a[<number>]}<td>{case}<td>{other}<td>{long}",
        "<table><tr><th>No.<th>Title<th>Appeal filed<th>Decision date{}</table>",
    ),
    "named in the row above": (
        "<tr><td><b>{case}</b><td>{long}<tr><td>No. {number} {a[Opinion]} {b[Dissent]}",
        TABLE,
    ),
    "named on the next line": ("{number} {a[PDF]}<br>{case}<br>Filed {long}<br><br>",),
    "named on the line before": ("{case}<br>No. {number}, {long} {a[Opinion]}<hr>",),
    "labelled lines": (
        "<div><div>Case Title: {case}</div><div>Date Filed: {long}</div>"
        "<div>{a[View the opinion of the court <number>]}</div></div>",
    ),
}


@pytest.mark.parametrize("layout", DECISIONS)
def test_each_decision_has_its_cases_name_and_its_day(layout):
    found = [summary(draft) for draft in drafts_of(listing(*DECISIONS[layout]))]
    assert [(day, files[0]) for _, day, files in found] == [
        (str(day), f"/a{n}.pdf") for n, day in enumerate(DAYS)
    ]
    assert all(title.startswith(case) for (title, _, _), case in zip(found, CASES, strict=True))


@pytest.mark.parametrize(
    "around",
    [
        "<div>Decisions of November 14, 2019</div><table>{}</table>",
        "<p>These opinions were released by the Supreme Court on Thursday, November 14, 2019, and "
        "are subject to revision.</p><table>{}</table>",
        "<table><tr><td rowspan=7>November 14, 2019{}</table>",
    ],
    ids=["line", "sentence", "cell"],
)
def test_one_day_dates_all_the_decisions(around):
    drafts = drafts_of(listing("<tr><td>{a[<number>]}<td>{case}<td>Affirmed", around))
    assert [d.date for d in drafts] == ["2019-11-14"] * 6
    assert all(d.title.startswith(case) for d, case in zip(drafts, CASES, strict=True))


def test_a_case_of_an_unusual_name_does_not_take_its_neighbours():
    html = listing("{case}<br>{long} {a[<number>]}<hr>").replace(CASES[3], "The Good Ship Instance")
    titles = [draft.title for draft in drafts_of(html)]
    assert " v. " not in titles[3]
    assert titles[4].startswith(CASES[4])


def test_an_item_with_only_a_number_is_named_after_its_page():
    question = "May the office be filled in year {n} by one who has not held it before? " * 5
    html = listing(f"<tr><td>{{a[<number>]}}<td>{question}<td>{{long}}", TABLE)
    assert drafts_of(html)[0].title == "Records of the office, 19-1040"


def test_minutes_that_were_copied_into_another_row_stay_with_their_day():
    item = '<tr><td>{long}<td>{a[Agenda]}<td><a href="/Minutes-{d:%B-%d-%Y}.pdf">Minutes</a>'
    html = listing(item, TABLE).replace("Minutes-January-24-2019", "Minutes-June-20-2019")
    *_, june, january = drafts_of(html)
    assert (len(june.files), june.flags, january.files) == (1, (), ())
    assert "“Minutes” was left out" in january.flags[0].message
