"""Titles that must be looked for, and what a proposal says when it cannot be sure."""

import pytest

from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.proposal import propose
from tests.services.harvester.suggest.test_hard_listings import TITLES, drafts_of
from tests.services.harvester.suggest.test_proposals import URL
from tests.support.sample_publisher import page_of

PARTIES = ["Alder", "Birch", "Cedar", "Damson"]


def run(item):
    return "".join(
        item.format(t=title, p=party, n=n, d=f"May 1{n}, 2021", a=f'<a href="/f{n}.pdf">')
        for n, (title, party) in enumerate(zip(TITLES, PARTIES, strict=True))
    )


def titles_of(html):
    return [draft.title for draft in drafts_of(page_of(html))]


def doubts_of(html):
    return " ".join(propose(KeptPage(URL, URL, page_of(html)), {}).doubts)


def test_a_numbered_paper_takes_the_title_that_stands_near_it():
    item = "<tr><td>Written question 17/{n} of {d} {a}PDF</a><tr><td>Answered<tr><td><b>{t}</b>"
    assert titles_of(f"<table>{run(item)}</table>") == TITLES


def test_an_abstract_is_no_title_for_a_numbered_paper():
    abstract = "1. May a county pay for {t} at all?<br>" + "It may, within its budget. " * 10
    titles = titles_of("<table>" + run(f"<tr><td>{{a}}21-10{{n}}</a><td>{abstract}<td>{{d}}"))
    assert [title[-6:] for title in titles] == [f"21-10{n}" for n in range(4)]


def test_a_category_is_no_title():
    titles = titles_of("<table>" + run("<tr><td>{a}21-10{n}</a><td>Formal advisory letter<td>{d}"))
    assert [title[-6:] for title in titles] == [f"21-10{n}" for n in range(4)]


def test_parties_in_two_columns_name_the_case():
    head = "<table><tr><th>No.<th>Appellant<th>Appellee<th>Date"
    html = head + run("<tr><td>{a}21-{n}</a><td>{p} Holdings<td>County of {p}<td>{d}")
    assert titles_of(html) == [f"{p} Holdings v. County of {p}" for p in PARTIES]


@pytest.mark.parametrize("versus", ["-v-", "c."])
def test_a_case_is_known_however_its_parties_are_set_against_each_other(versus):
    row = f"<tr><td>{{a}}21-{{n}}</a><td>{{p}} {versus} Elm<td>Appeal from {{p}} County<td>{{d}}"
    assert titles_of(f"<table>{run(row)}") == [f"{p} {versus} Elm" for p in PARTIES]


def test_sentences_are_a_summary_beside_a_short_name():
    row = "<tr><td>{a}21-{n}</a><td>{p} Holdings<td>{t} stay as they were. Costs follow.<td>{d}"
    assert titles_of(f"<table>{run(row)}") == [f"{p} Holdings" for p in PARTIES]


def test_a_tooltip_may_name_the_case():
    html = run('{d} <a href="/f{n}.pdf" title="{p} v. State">Opinion</a><br>')
    assert titles_of(html) == [f"{p} v. State" for p in PARTIES]


def test_a_bare_link_under_the_heading_opinion_is_a_file():
    head = "<table><tr><th>Case<th>Date<th>Opinion"
    html = head + run(
        '<tr><td><a href="/case/{n}">{p} v. State</a><td>{d}<td><a href="/o/{n}">View</a>'
    )
    taken = [draft.parts[0].url[-4:] for draft in drafts_of(page_of(html))]
    assert taken == [f"/o/{n}" for n in range(4)]


def test_cases_are_preferred_to_as_many_news():
    news = run('<div class="news"><h3><a href="/n/{n}">{t}</a></h3><time>{d}</time></div>')
    cases = run('<li><a href="/c/{n}">{p} v. State</a> <i>{d}</i>')
    assert titles_of(f"{news}<ul>{cases}</ul>") == [f"{p} v. State" for p in PARTIES]


def test_two_cases_of_one_day_stay_apart():
    item = '<tr><td>{d}<td>{a}{p} v. State</a><br><a href="/g{n}.pdf">State v. {p}</a>'
    assert len(titles_of(f"<table>{run(item)}</table>")) == 8


TOPICS = "".join(f'<li><a href="/s/{c}">Office of harbours, desk {c * 3}</a>' for c in "abcdefghij")
ITEMS = run('<div><h3><a href="/p/{n}">{t}</a></h3></div>')
SET_APART = {
    "menu called in one word": f'<ul id="mainnav">{TOPICS}</ul>{ITEMS}',
    "deep masthead": f'<div><div><header class="site-header">{TOPICS}</header></div></div>{ITEMS}',
    "content beside a sidebar": f'<div class="with-sidebar">{ITEMS}</div>',
}


@pytest.mark.parametrize("design", SET_APART)
def test_the_list_is_told_from_the_sites_furniture(design):
    html = f"{SET_APART[design]}<p>{'Our offices are open on weekdays. ' * 30}</p>"
    assert [draft.title for draft in drafts_of(html)] == TITLES


DOUBTFUL = {
    "4 dated entries": "<h2>2021</h2><table>"
    + run('<tr><td>May 1{n}<td><a href="/m/{n}">Details</a>')
    + f"</table><ul>{TOPICS}</ul>",
    "two dates each": "<table>" + run("<tr><td>{a}{t}</a><td>{d}<td>June 2{n}, 2021"),
    "may have another date": "<ul>" + run('<li><a href="/2020-01-2{n}.pdf">{t}</a> <i>{d}</i>'),
    "No date was found for 4": "<ul>"
    + run("<li>{a}{t}</a> <time>{d}</time>" * 2 + '<li><a href="/u{n}.pdf">More on {t}</a>'),
    "another list": run('<div class="a"><a href="/a/{n}">{t}</a> <time>{d}</time></div>')
    + "<p>Elsewhere</p>" * 70
    + run('<li class="b"><a href="/b/{n}">Talks on {t}</a> <time>{d}</time>'),
    "say little": "<ul>" + run('<li><a href="/f{n}.pdf">Annual statement</a>'),
}


@pytest.mark.parametrize("doubt", DOUBTFUL)
def test_a_proposal_says_what_it_cannot_know(doubt):
    assert doubt in doubts_of(DOUBTFUL[doubt])


def test_the_day_of_posting_after_a_meetings_own_raises_no_doubt():
    files = '<td>{a}Agenda</a> <a href="/m{n}.pdf">Minutes</a>'
    assert (
        doubts_of("<table>" + run("<tr><td><h4>{d}, posted May 2, 2021</h4><td>{t}" + files)) == ""
    )


def test_issues_called_after_their_month_lack_no_title():
    months = "".join(f'<li><a href="/{m}.pdf">{m}</a>' for m in ("March", "April", "June"))
    assert (
        doubts_of(f'<h2>2021</h2><ul>{months}<li><a href="/x.pdf">Harbour report for July 2021</a>')
        == ""
    )


def test_a_plain_list_raises_no_doubt():
    assert doubts_of("<ul>" + run("<li>{a}{t}</a> <time>{d}</time>")) == ""
