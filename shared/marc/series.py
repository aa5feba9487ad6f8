"""The series or journal that a work belongs to, with its numbering."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from accessio.shared.marc.headings import child_text, stopped, without_article
from accessio.shared.marc.record import Field, field, one_line
from accessio.shared.records.mods.reading import NS, Element, main_title, text_of, wholes_in
from accessio.shared.text.standard_numbers import is_issn

_CAPTIONS = {"volume": "volume", "issue": "number"}


class Whole(NamedTuple):
    is_series: bool  # else it is a journal or book that holds the work
    title: str
    numbering: str
    issn: str | None
    heading: str  # the title as a catalogue files it
    uri: str | None


def wholes_of(mods: Element) -> list[Whole]:
    """Numbering that is stated of the work itself goes to the first."""
    wholes: list[Whole] = []
    for item in wholes_in(mods):
        info = main_title(item)
        if info is None or not (title := _title(info)):
            continue
        issn = next(filter(is_issn, map(text_of, item.iterchildren(NS + "identifier"))), None)
        is_series = item.get("type") == "series" or not _holds_articles(mods, item, bool(issn))
        parts = [child_text(info, "partNumber"), numbering_of(item)]
        number = ", ".join(filter(None, parts)) or ("" if wholes else numbering_of(mods))
        if is_series and not number and re.fullmatch(r"[^;].*;.*\d.*", title):  # as DSpace has it
            title, _, number = (text.strip() for text in title.rpartition(";"))
        uniform = item.find(f"{NS}titleInfo[@type='uniform']")
        heading = title if uniform is None else _title(uniform) or title
        uri = (info if uniform is None else uniform).get("valueURI")
        wholes.append(Whole(is_series, title, number, issn, heading, uri))
    return wholes


def numbering_of(parent: Element) -> str:
    """Such as "volume 3, number 2, pages 10-25"."""
    pieces = (_piece(each) for part in parent.iterchildren(NS + "part") for each in part)
    return ", ".join(filter(None, pieces))


def whole_fields(whole: Whole, language: str) -> Iterator[Field]:
    number, issn = whole.numbering, whole.issn
    if not whole.is_series:
        yield field("773", "0 ", ("t", whole.title), ("g", number), ("x", issn))
        return
    before_number = " ;" * bool(number)
    title = whole.title + ("," if issn else before_number)
    yield field("490", "1 ", ("a", title), ("x", issn and issn + before_number), ("v", number))
    heading = without_article(whole.heading, language)
    heading = heading + before_number if number else stopped(heading)
    yield field("830", " 0", ("a", heading), ("v", stopped(number)), ("x", issn), ("0", whole.uri))


def _holds_articles(mods: Element, host: Element, has_issn: bool) -> bool:
    """Templates call a series a host too. A journal is known by its volumes, issues or pages."""
    pieces = [each for owner in (host, mods) for each in owner.iterfind(f"{NS}part/*")]
    if any(piece.get("type") != "number" for piece in pieces):
        return True
    return has_issn and not (pieces or child_text(host, "titleInfo", "partNumber"))


def _title(info: Element) -> str:
    title = child_text(info, "title")
    return title and " ".join(filter(None, [child_text(info, "nonSort"), title]))


def _piece(element: Element) -> str:
    if element.tag == NS + "detail" and (number := child_text(element, "number")):
        usual = _CAPTIONS.get(element.get("type", ""), "") if number[0].isdigit() else ""
        return f"{child_text(element, 'caption') or usual} {number}".strip()
    if element.tag == NS + "extent" and (start := child_text(element, "start")):
        end = child_text(element, "end")
        return f"pages {start}-{end}" if end and end != start else f"page {start}"
    return one_line(" ".join(element.itertext()))
