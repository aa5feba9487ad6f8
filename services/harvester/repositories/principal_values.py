"""Which of a harvested record's several dates and rights statements speaks for it.

Readers take the first of each, so the right one is moved to the front. Nothing is removed.
"""

import re

from accessio.services.harvester.repositories.faulty_xml import Element, local_name
from accessio.shared.records.mods.reading import HREF, NS, is_rights, text_of
from accessio.shared.records.mods.vocabulary import URI, allows
from accessio.shared.text.dates import parse_date

_DATES = ("dateIssued", "dateCreated", "copyrightDate", "dateOther")
_OF_THE_COPY = re.compile(r"(?i)digiti[sz]|digital|captur|reproduc|scann")
_STANDARD_RIGHTS = re.compile(
    r"https?://(?:www\.)?(?:creativecommons|rightsstatements)\.org/[\w./-]*[\w/]"
)


def put_date_first(mods: Element) -> None:
    """The publication's date outranks its scan's, and a range's start its end."""
    dates = [
        date
        for date in mods.iterfind(f"{NS}originInfo/*")
        if local_name(date) in _DATES and text_of(date)
    ]
    if len(dates) < 2:
        return
    origin = mods.findtext(f"{NS}physicalDescription/{NS}digitalOrigin", "").strip()
    is_scan = origin.startswith(("reformatted", "digitized")) or bool(
        mods.findall(f"{NS}originInfo/{NS}dateCaptured")
    )
    years = {date: _year(date) for date in dates}
    earliest = min(filter(None, years.values()), default=0)

    def as_stated(date: Element) -> tuple[bool, int]:
        return not date.get("keyDate"), _DATES.index(local_name(date))

    def doubts(date: Element) -> tuple[object, ...]:
        # An unlabelled date of a scan is known by lying in the digital age, long after another.
        is_late = is_scan and years[date] >= max(1990, earliest + 5)
        return _is_of_the_copy(date), date.get("point") == "end", is_late, *as_stated(date)

    chosen, stated = min(dates, key=doubts), min(dates, key=as_stated)
    if chosen is stated or not years[chosen]:
        return
    for marked in mods.iterfind(f"{NS}originInfo/*[@keyDate]"):
        del marked.attrib["keyDate"]
    chosen.set("keyDate", "yes")
    _put_before(next(date for date in dates if date.tag == chosen.tag), chosen)


def put_licence_first(mods: Element) -> None:
    """A licence often follows a bare copyright line, or lies within a sentence."""
    statements = list(filter(is_rights, mods.iterchildren(NS + "accessCondition")))
    for statement in statements:
        linked = statement.get(HREF) or statement.get("valueURI") or ""
        if found := _STANDARD_RIGHTS.search(linked or text_of(statement)):
            if not linked and allows(URI, found[0]):
                statement.set(HREF, found[0])
            _put_before(statements[0], statement)
            return


def _year(date: Element) -> int:
    read = parse_date(text_of(date))
    return int(read.iso[:4]) if read else 0


def _is_of_the_copy(date: Element) -> bool:
    labelled = (date, *date.iterancestors(NS + "originInfo"))
    labels = (e.get(name, "") for e in labelled for name in ("eventType", "displayLabel", "type"))
    return any(map(_OF_THE_COPY.search, labels))


def _put_before(first: Element, element: Element) -> None:
    """Or, where they have different parents, its parent before the other's."""
    theirs, own = first.getparent(), element.getparent()
    if theirs is not None and own is not None and theirs is not own:
        theirs.addprevious(own)
    elif first is not element:
        first.addprevious(element)
