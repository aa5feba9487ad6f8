"""Whether a page is better read line by line than item by item, and which part of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.file_lists import row_of, within, without_furniture
from accessio.services.harvester.scraping.lines import lines_of, when_in, without_dates
from accessio.services.harvester.scraping.nearby_titles import are_serial
from accessio.services.harvester.scraping.outline import Element, words
from accessio.services.harvester.scraping.reading_order import Publication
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
ANY_GAIN = 1.02  # where selectors leave out a date, a dated case or a meeting's paper
NEWS_BESIDE = 0.02  # what a site's news are worth, on a page of its decisions or meetings
LASTING_SELECTOR = 4  # the highest cost of a path that is likely to outlive this year's list


class LooseList(NamedTuple):
    area: str
    publications: list[Publication]
    rows: list[Row]


def find_loose_list(
    paths: Paths, base: str, found: Sequence[Publication], plan: Plan | None, planned: Sequence[Row]
) -> LooseList | None:
    """None if the plan, which gives the rows `planned`, does about as well."""
    dated = [p for p in found if len(cues.date_in(p.date)) > 4]
    core = without_furniture(dated)
    if not core and len({date_of_row(row) for row in planned}) < 2:
        core = dated  # a small site keeps its minutes in its menu
    is_muddled = plan is not None and _is_muddled(plan, planned)
    are_cases = any(_are_cases(some) for some in (found, core))
    if is_muddled:
        core = core or [p for p in found if not p.files[0].is_furniture]
    papers = core or [p for p in found if cues.paper_of(p.files[0]) and not p.files[0].is_furniture]
    is_aside = plan is not None and _is_news_beside(paths, plan, papers)
    core = papers if is_aside else core
    # One date above all may be today's.
    is_news = len({p.date for p in core}) > 1 or len(core) > 2 * max(len(planned), 1)
    misplaced = list(_misplaced(core, planned, base))
    if not core or not (is_news or is_muddled or are_cases or is_aside or misplaced):
        return None
    selector, areas = _area(paths, [publication.files[0] for publication in core])
    publications = within(found, areas)
    rows = [row_of(publication, base) for publication in publications]
    is_title, untitled = (
        (cues.is_case_name, UNNAMED_CASE)
        if are_cases
        else _judge_of_titles(core, rows, planned, is_muddled)
    )
    read, given = (_worth_of_files(some, is_title, untitled) for some in (rows, planned))
    stated = {date for date in map(date_of_row, planned) if len(date) > 7}
    if len(stated) > len(planned) / 2 and not is_aside:
        # Against days that the page states, those read from addresses count for little.
        for link in (link for p in publications if not p.dated_by for link in p.files):
            if (url := absolute_url(base, link.href)) in read and not when_in(link.text).has_day:
                read[url] = given.get(url, 0)
    for address in misplaced:
        given[address] = 0
    days = {p.date for p in dated}
    if plan and (len(days) > DAYS_OF_AN_ITEM * len(planned) or _takes_lists_for_items(plan)):
        given = {row["document-href"]: given[row["document-href"]] for row in planned}
    if not any(map(date_of_row, planned)):
        given = dict(islice(given.items(), MOST_UNDATED))
    gain = sum(read.values()) / (sum(given.values()) * NEWS_BESIDE**is_aside or WORTH[0])
    left_out = (p for p in publications if absolute_url(base, p.files[0].href) not in given)
    loses_some = any(
        p.dated_by and (any(map(cues.paper_of, p.files)) or cues.is_case_name(p.title))
        for p in left_out
    )
    undated = {row["document-href"] for row in planned if not date_of_row(row)}
    loses_some |= any(p.dated_by and absolute_url(base, p.files[0].href) in undated for p in core)
    is_better = gain > (NO_LOSS if is_muddled else ANY_GAIN if loses_some else CLEAR_GAIN)
    return LooseList(selector, publications, rows) if is_better else None


def _are_cases(found: Sequence[Publication]) -> bool:
    return sum(cues.is_case_name(p.title) for p in found) > len(found) / 2


def _is_news_beside(paths: Paths, plan: Plan, core: Sequence[Publication]) -> bool:
    """Whether the plan takes links to pages, beside the papers that the page is for."""

    def is_record(text: str) -> bool:
        return cues.is_case_name(text) or cues.names_a_meeting(text)

    links = [link for link in plan.cells("document") if link]
    said = [cell.text for cell in (*links, *plan.cells("title")) if cell]
    if not core or any(map(cues.is_file, links)) or sum(map(is_record, said)) > len(said) / 4:
        return False
    names = [f"{p.title} {p.files[0].text}" for p in core]
    if sum(is_record(name) or cues.is_label(name) for name in names) <= len(core) / 2:
        return False
    headings = [e for e in paths.elements if e.tag in ("h1", "h2") and not e.is_furniture]
    name = min(headings, key=lambda heading: heading.tag).text if headings else ""
    singular = {word.removesuffix("s") for word in words(name)}
    return cues.names_a_meeting(name) or bool(singular & cues.RULINGS)


def _misplaced(found: Sequence[Publication], planned: Sequence[Row], base: str) -> Iterator[str]:
    """Files to which the plan gives another day, or another case, than a surer sign does."""
    read = {absolute_url(base, link.href): (link, p) for p in found for link in p.files}
    for row in planned:
        _, main = read.get(row["document-href"], (None, None))
        for address in (row["document-href"], *(row.get("files-href") or ())):
            if address not in read:
                continue
            link, own = read[address]
            is_apart = main and main is not own and (own.row is None or own.row is not main.row)
            if main and is_apart and _are_two_cases(main.title, own.title):
                yield address
            date = cues.date_in(own.date)
            if len(date) <= 4 or date_of_row(row).startswith(date):
                continue
            is_called_so = any(when_in(link.text)[:3]) and not cues.wording(link.text)
            # Selectors cannot read a day without its year, and take some other date for it.
            by = own.dated_by
            if is_called_so or (by and (is_apart or by.when.day_of_year or by.is_day_of_issue)):
                yield address


def _are_two_cases(one: str, other: str) -> bool:
    return cues.is_case_name(one) and cues.is_case_name(other) and words(one) != words(other)


def _judge_of_titles(
    core: Sequence[Publication], rows: Sequence[Row], planned: Sequence[Row], is_muddled: bool
) -> tuple[Callable[[str], bool], float]:
    """What counts as a title, where one reading has fuller ones, and a file's worth without."""
    given, read = ([str(row.get("title") or "") for row in some] for some in (planned, rows))
    are_papers = any(cues.names_a_meeting(f"{p.title} {f.text}") for p in core for f in p.files)
    if _are_distinct(given) and not _are_distinct(read) and not are_papers:
        return set(given).__contains__, UNNAMED_CASE
    fuller = set(filter(cues.wording, read)) - set(given)
    is_fuller = are_serial(given) and not are_serial(read) and len(fuller) > len(read) / 2
    return fuller.__contains__ if is_fuller else _names_it, 1 if is_muddled else UNTITLED


def _are_distinct(titles: Sequence[str]) -> bool:
    worded = {words(title) for title in titles if cues.wording(without_dates(title)) == 1}
    return len(worded) > len(titles) * MOST_CELLS


def _names_it(title: str) -> bool:
    return bool(cues.wording(title)) or cues.is_number(title)


def date_of_row(row: Row) -> str:
    return cues.date_in(" ".join(f"{row.get('day') or ''} {row.get('date') or ''}".split()))


def _worth_of_files(
    rows: Sequence[Row], is_title: Callable[[str], object], untitled: float
) -> dict[str, float]:
    return {
        address: WORTH[len(date_of_row(row))] * (1 if is_title(title) else untitled)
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
    days = sum(len(date_of_row(row)) > 7 for row in planned)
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
