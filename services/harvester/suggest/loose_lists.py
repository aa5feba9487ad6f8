"""Whether a page is better read line by line than item by item, and which part of it."""

from collections.abc import Sequence
from typing import NamedTuple

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.file_lists import row_of, within
from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.scraping.reading_order import Publication, publications_of
from accessio.services.harvester.suggest.paths import Paths
from accessio.services.harvester.suggest.plan import Plan
from accessio.shared.records.drafts import Row

# What a file is worth by the length of its date: none, a year, a month, a day.
WORTH = {0: 0.15, 4: 0.3, 7: 0.6, 10: 1.0}
# Selectors say exactly what they take and can be corrected by a click, so they win a near tie.
CLEAR_GAIN = 1.2
# They lose it if they run a row's words together as its title, or make a record of an annex.
NO_LOSS = 0.95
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
    if not core and not any(len(_date_of(row)) > 4 for row in planned):
        core = dated  # a small site keeps its minutes in its menu
    is_muddled = plan is not None and _is_muddled(plan)
    if is_muddled:
        core = core or [p for p in found if not p.files[0].is_furniture]
    # One date above all may be today's.
    if not core or (len({p.date for p in core}) < 2 and not is_muddled):
        return None
    selector, areas = _area(paths, [publication.files[0] for publication in core])
    publications = within(found, areas)
    rows = [row_of(publication, base) for publication in publications]
    read = _dates_of_files(rows)
    given = _dates_of_files(planned)
    for row in planned:
        for address in row.get("files-href") or ():
            # An item that holds files of several days is no item.
            if len(read.get(address, "")) > 7 and read[address] != given[address]:
                given[address] = ""
    gain = _worth(read) / (_worth(given) or WORTH[0])
    is_better = gain > (NO_LOSS if is_muddled else CLEAR_GAIN)
    return LooseList(selector, publications, rows) if is_better else None


def _date_of(row: Row) -> str:
    return cues.date_in(f"{row.get('day') or ''} {row.get('date') or ''}".strip())


def _dates_of_files(rows: Sequence[Row]) -> dict[str, str]:
    return {
        address: _date_of(row)
        for row in rows
        for address in (row["document-href"], *(row.get("files-href") or ()))
    }


def _worth(dates: dict[str, str]) -> float:
    return sum(WORTH[len(date)] for date in dates.values())


def _is_muddled(plan: Plan) -> bool:
    links = [link for link in plan.cells("document") if link]
    pairs = zip(plan.cells("title"), plan.cells("document"), strict=True)
    run_together = sum(
        bool(title and link and title is not link and title.holds(link))
        for title, link in pairs
        if link and cues.is_label(link.text) and cues.wording(link.text)
    )
    annexes = sum(cues.is_supplement(link.text) for link in links)
    return run_together > len(links) / 2 or 0 < annexes < len(links)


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
