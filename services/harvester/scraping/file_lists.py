"""The rows and cells of the two selector types that are Accessio's own: Documents and Files."""

import re
from collections.abc import Collection, Iterable, Sequence

from accessio.services.harvester.scraping.cues import date_in, is_file, label_of
from accessio.services.harvester.scraping.lines import when_in
from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.scraping.reading_order import Publication
from accessio.shared.html.parsing import absolute_url
from accessio.shared.records.drafts import Row

BACK_ISSUES = 3  # for each one in the page itself; fewer in a menu are its "latest"


def within(found: Iterable[Publication], areas: Sequence[Element]) -> list[Publication]:
    """Menus are left out, unless only they hold dated files."""
    inside = [p for p in found if any(area.holds(p.files[0]) for area in areas)]
    content = without_furniture(inside)
    in_menus = [p for p in inside if p.files[0].is_furniture and _shows_date(p)]
    return content if any(p.date for p in content) or not in_menus else in_menus


def _shows_date(publication: Publication) -> bool:
    when = when_in(publication.files[0].text)
    return bool(publication.dated_by or when.has_day or when.month)


def without_furniture(found: Sequence[Publication]) -> list[Publication]:
    """A page may show its newest issue, and keep the earlier ones in a menu."""
    dated = [p for p in found if len(date_in(p.date)) > 4]
    shown = [p for p in dated if not p.files[0].is_furniture]
    series = set(map(_series, shown))
    earlier = [p for p in dated if p.files[0].is_furniture and _series(p) in series]
    kept = {p.files[0] for p in earlier} if len(earlier) > BACK_ISSUES * len(shown) else set()
    return [p for p in found if not p.files[0].is_furniture or p.files[0] in kept]


def _series(publication: Publication) -> str:
    return re.sub(r"\d+", "", publication.files[0].href)


def row_of(publication: Publication, base: str) -> Row:
    main, *further = publication.files
    address = absolute_url(base, main.href)
    row = {"title": publication.title or None, "date": publication.date or None}
    row |= {"document": label_of(main), "document-href": address}
    return row | file_cells("files", further, base, [address])


def files_in(element: Element) -> list[Element]:
    if element.href:
        return [element] if is_file(element) else []
    return [link for child in element.children for link in files_in(child)]


def file_cells(name: str, links: Iterable[Element], base: str, taken: Collection[object]) -> Row:
    """Labels and addresses, as two lists of one length. A file that is taken is left out."""
    known = {address.partition("#")[0] for address in taken if isinstance(address, str)}
    labels: dict[str, str] = {}
    for link in links:
        address = absolute_url(base, link.href)
        if address and address.partition("#")[0] not in known:
            labels.setdefault(address, label_of(link) or "File")
    return {name: list(labels.values()) or None, f"{name}-href": list(labels) or None}
