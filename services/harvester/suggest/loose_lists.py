"""Whether a page is better read line by line than item by item, and which part of it."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.file_lists import row_of, within
from accessio.services.harvester.scraping.lines import lines_of, when_in
from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.scraping.reading_order import Publication, publications_of
from accessio.services.harvester.suggest.paths import Paths
from accessio.services.harvester.suggest.plan import Plan
from accessio.services.harvester.suggest.shared_cells import MOST_CELLS
from accessio.shared.html.parsing import absolute_url
from accessio.shared.records.drafts import Row

# What a file is worth by the length of its date: none, a year, a month, a day.
WORTH = {0: 0.15, 4: 0.3, 7: 0.6, 10: 1.0}
UNTITLED = 0.8  # such a file can still be named after its page and date
UNNAMED_CASE = 0.5  # nobody looks for a decision by anything but its name
DAYS_OF_AN_ITEM = 3  # with more for each row, the rows are whole lists
MOST_UNDATED = 20  # a longer list without a date is no likelier to be publications than a menu
# Selectors say exactly what they take and can be corrected by a click, so they win a near tie.
CLEAR_GAIN = 1.2
# They lose it if they run a row's words together as its title, or part a meeting's papers.
NO_LOSS = 0.95
ANY_GAIN = 1.02  # where selectors leave out a dated case or a meeting's paper
LASTING_SELECTOR = 4  # the highest cost of a path that is likely to outlive this year's list


class LooseList(NamedTuple):
    area: str
    publications: list[Publication]
    rows: list[Row]


def find_loose_list(
    paths: Paths, base: str, plan: Plan | None, planned: Sequence[Row]
) -> LooseList | None:
    """None if the plan, which gives the rows `planned`, does about as well."""
    found = publications_of(paths.elements[0], base)
    dated = [p for p in found if len(cues.date_in(p.date)) > 4]
    core = [p for p in dated if not p.files[0].is_furniture]
    if not core and len({_date_of(row) for row in planned}) < 2:
        core = dated  # a small site keeps its minutes in its menu
    is_muddled = plan is not None and _is_muddled(plan, planned)
    are_cases = sum(cues.is_case_name(p.title) for p in found) > len(found) / 2
    if is_muddled:
        core = core or [p for p in found if not p.files[0].is_furniture]
    # One date above all may be today's.
    is_news = len({p.date for p in core}) > 1 or len(core) > 2 * max(len(planned), 1)
    if not core or not (is_news or is_muddled or are_cases):
        return None
    selector, areas = _area(paths, [publication.files[0] for publication in core])
    publications = within(found, areas)
    rows = [row_of(publication, base) for publication in publications]
    untitled = UNNAMED_CASE if are_cases else 1 if is_muddled else UNTITLED
    is_title = cues.is_case_name if are_cases else _names_it
    read, given = (_worth_of_files(some, is_title, untitled) for some in (rows, planned))
    if len({date for date in map(_date_of, planned) if len(date) > 7}) > len(planned) / 2:
        # Against days that the page states, those read from addresses count for little.
        for link in (link for p in publications if not p.dated_by for link in p.files):
            if (url := absolute_url(base, link.href)) in read and not when_in(link.text).has_day:
                read[url] = given.get(url, 0)
    days = {p.date for p in dated}
    if plan and (len(days) > DAYS_OF_AN_ITEM * len(planned) or _takes_lists_for_items(plan)):
        given = {row["document-href"]: given[row["document-href"]] for row in planned}
    if not any(map(_date_of, planned)):
        given = dict(islice(given.items(), MOST_UNDATED))
    gain = sum(read.values()) / (sum(given.values()) or WORTH[0])
    left_out = (p for p in publications if absolute_url(base, p.files[0].href) not in given)
    loses_some = any(
        p.dated_by and (cues.paper_of(p.files[0]) or cues.is_case_name(p.title)) for p in left_out
    )
    is_better = gain > (NO_LOSS if is_muddled else ANY_GAIN if loses_some else CLEAR_GAIN)
    return LooseList(selector, publications, rows) if is_better else None


def _names_it(title: str) -> bool:
    return bool(cues.wording(title)) or cues.is_number(title)


def _date_of(row: Row) -> str:
    return cues.date_in(f"{row.get('day') or ''} {row.get('date') or ''}".strip())


def _worth_of_files(
    rows: Sequence[Row], is_title: Callable[[str], object], untitled: float
) -> dict[str, float]:
    return {
        address: WORTH[len(_date_of(row))] * (1 if is_title(title) else untitled)
        for row in rows
        for title in [row.get("title") or ""]
        for address in (row["document-href"], *(row.get("files-href") or ()))
    }


def _takes_lists_for_items(plan: Plan) -> bool:
    """Then its further files are those of other days."""
    return any(
        sum(line.when.has_day and bool(line.files) for line in lines_of(cell)) > 1
        for cell in plan.cells("date")
        if cell
    )


def _is_muddled(plan: Plan, planned: Sequence[Row]) -> bool:
    days = sum(len(_date_of(row)) > 7 for row in planned)
    if 0 < days < len(planned) * MOST_CELLS:
        return True  # the others' dates stand elsewhere
    links = [link for link in plan.cells("document") if link]
    pairs = zip(plan.cells("title"), plan.cells("document"), strict=True)
    run_together = sum(
        bool(title and link and title is not link and title.holds(link))
        for title, link in pairs
        if link and cues.is_label(link.text) and cues.wording(link.text)
    )
    annexes = sum(cues.is_supplement(link.text) for link in links)
    kinds = {cues.paper_of(link) for link in links} - {frozenset()}
    return len(kinds) > 1 or run_together > len(links) / 2 or 0 < annexes < len(links)


def _area(paths: Paths, links: Sequence[Element]) -> tuple[str, Sequence[Element]]:
    """The smallest part of the page, under a name that will last, that holds all the links."""
    holders = [a for a in links[0].ancestors() if a.holds(links[-1])]
    for holder in holders:
        # Next year's list will stand beside this year's table, not in it.
        if holder.tag in ("table", "tbody", "tr", "td", "ul", "ol", "li", "p"):
            continue
        fitting = [g for g in paths.groups if g.members[0] is holder and len(g.members) == 1]
        if fitting and fitting[0].path.cost <= LASTING_SELECTOR:
            return fitting[0].path.selector, [holder]
    return "body", paths.elements[:1]
