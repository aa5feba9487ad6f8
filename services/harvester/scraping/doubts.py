"""Compares what was taken from a listing page with what the page shows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, pairwise

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.scraping.pagers import button_for_more, find_pager
from accessio.shared.html.parsing import absolute_url
from accessio.shared.records.drafts import Row
from accessio.shared.text.dates import column_date_order, parse_date

MANY_RECORDS = 3  # two rows may well list one file twice
ORDERED_LIST = 8  # fewer dates show no order
OUT_OF_PLACE_YEARS = 1  # a late posting is out of order by weeks; a misread date, by years

_TOTAL = re.compile(
    r"\b(?:showing|displaying|results?|items?|records?)\b\D{0,12}\d+ ?(?:-|–|to) ?\d+ of "
    r"(\d[\d,]{0,8})\b|^(\d[\d,]{0,8}) (?:results|publications|documents|items)(?: found)?\.?$",
    re.IGNORECASE,
)


def addresses_in(rows: Iterable[Row]) -> set[str]:
    cells = (cell for row in rows for cell in row.values())
    values = (value for cell in cells for value in (cell if isinstance(cell, list) else [cell]))
    return {value for value in values if isinstance(value, str) and value.startswith("http")}


def described(rows: Iterable[Row]) -> list[tuple[str, str, str]]:
    """Titles, dates and documents, of rows whose columns are named as proposals name them."""
    return [
        (str(row.get("title") or ""), str(row.get("date") or ""), str(document or ""))
        for row in rows
        for document in [row.get("file-href") or row.get("document-href") or row.get("title-href")]
    ]


def doubts_of_page(
    elements: Sequence[Element],
    base: str,
    taken: Collection[str],
    follows_pages: bool,
    is_first: bool = True,
) -> list[str]:
    """`taken` holds every address in the page's rows."""
    doubts = []
    if missed := _missed_links(elements, base, {url.partition("#")[0] for url in taken}):
        name = missed[0].text[:80] if not cues.is_label(missed[0].text) else missed[0].href[-80:]
        some = "1 document" if len(missed) == 1 else f"{len(missed):,} documents"
        doubts.append(f"The page shows {some} that no record takes, such as “{name}”.")
    if not follows_pages:
        pager = find_pager(elements)
        # The last page of a list still has a link to page 2.
        if pager and (is_first or not pager.link.text.isdecimal()):
            doubts.append("The list goes on over further pages, which are not read.")
        elif button := button_for_more(elements):
            doubts.append(f"The list goes on behind “{button.text}”, which is not pressed.")
    return doubts


def stated_total(elements: Sequence[Element]) -> int | None:
    """As in "Showing 1–10 of 57"."""
    for element in elements:
        if len(element.text) < 80 and (found := _TOTAL.search(element.text)):
            return int((found[1] or found[2]).replace(",", ""))
    return None


def doubts_of_total(total: int | None, found: int) -> list[str]:
    if total is None or total <= found:
        return []
    return [f"The page says that it lists {total:,} items, but {found:,} were found."]


def doubts_of_records(records: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    """Each is a title, a date as written and a document's address, in the list's order."""
    shared = Counter(url for _, url in {(title, url) for title, _, url in records if url})
    for url, count in shared.most_common(1):
        if count >= MANY_RECORDS:
            name = url.partition("?")[0].rstrip("/").rpartition("/")[2]
            yield f"{count:,} items with different titles lead to one file, “{name[:80]}”."
    order = column_date_order(date for _, date, _ in records)
    read = ((title, parse_date(date, order)) for title, date, _ in records)
    dated = [(title, date) for title, date in read if date and date.month]
    if (at := _out_of_place([date.year * 12 + (date.month or 6) for _, date in dated])) is not None:
        title, date = dated[at]
        name = f"“{title[:80]}”" if title else "One item"
        yield f"{name} is dated {date.display}, which is out of the list’s order."


def _out_of_place(months: Sequence[int]) -> int | None:
    """A date far outside its two neighbours, in a list that is otherwise sorted."""
    steps = [after - before for before, after in pairwise(months)]
    against = min(sum(step > 0 for step in steps), sum(step < 0 for step in steps))
    if len(months) < ORDERED_LIST or against > max(1, len(steps) / 10):
        return None
    margin = 12 * OUT_OF_PLACE_YEARS
    for at in range(1, len(months) - 1):
        low, high = sorted((months[at - 1], months[at + 1]))
        if not low - margin < months[at] < high + margin:
            return at
    return None


def _missed_links(elements: Sequence[Element], base: str, taken: Collection[str]) -> list[Element]:
    """Links that are set just as the taken ones are, and lead to the same kind of thing."""
    links = {
        link: (absolute_url(base, link.href) or "").partition("#")[0]
        for link in elements
        if link.href
    }
    ours = [link for link, url in links.items() if url in taken]
    settings = {_setting(link, links[link]) for link in ours}
    holders = {link.parent for link in ours}
    missed = {
        url: link
        for link, url in links.items()
        if url not in taken and _setting(link, url) in settings
        # Beside a link that was taken, another to a page is its author or its subject.
        if cues.has_file_address(link) or (link.parent not in holders and cues.wording(link.text))
    }
    return list(missed.values())


def _setting(link: Element, url: str) -> tuple[object, ...]:
    holders = (link, *islice(link.ancestors(), 3))
    tags = tuple((e.tag, e.position if e.tag == "td" else 0) for e in holders)
    classes = tuple(tuple(e.attributes.get("class", "").split()[:1]) for e in holders[:2])
    folder = "" if cues.has_file_address(link) else tuple(url.partition("?")[0].split("/")[:-1][:4])
    return tags, classes, folder, link.is_furniture
