"""The serial that a description names, and its number there."""

import re
from typing import NamedTuple

from accessio.shared.db.tables import short_hash
from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import (
    NS,
    Element,
    describe,
    parse_mods,
    text_of,
    wholes_in,
)

LONGEST_TITLE, LONGEST_LABEL = 300, 100
NUMBER_IN_TITLE = re.compile(
    r"(?i)(?:\bvol(?:ume|\.)? ?\d+\W+)?(?:\b(?:no|nr|number|issue)\b\.?|#|№) ?\d+(?:[-/–]\d+)?"
)


class Membership(NamedTuple):
    serial: str  # its title; empty where the source is the serial
    label: str  # such as "vol. 3, no. 4"; empty where only its date tells


def serial_key(source_id: str, title: str) -> str:
    """Two publishers' "Working papers" are two serials."""
    return short_hash(source_id, *re.findall(r"\w+", title.casefold()))[:16]


def issue_of(mods: str, *, is_periodical: bool = False) -> Membership | None:
    """`is_periodical`: its source has a `frequency`, so that all it lists are issues."""
    try:
        said = describe(root := parse_mods(mods))
    except BadInput:
        return None
    stated = next(filter(None, map(_numbering, wholes_in(root))), "") or _numbering(root)
    in_title = NUMBER_IN_TITLE.search(said.title)
    label = stated or (in_title[0] if in_title else "")
    if said.host:
        serial = said.host
    elif is_periodical or stated:
        serial = ""
    elif in_title:
        serial = said.title[: in_title.start()].strip(" ,.:;(-–—")
    else:
        return None
    return Membership(serial[:LONGEST_TITLE], label[:LONGEST_LABEL])


def _numbering(item: Element) -> str:
    details = {
        detail.get("type", "").lower(): (detail.findtext(NS + "number") or "").strip()
        for detail in item.iterfind(f"{NS}part/{NS}detail")
    }
    issue = details.get("issue") or details.get("number") or details.get("")
    named = (("vol.", details.get("volume")), ("no.", issue))
    stated = ", ".join(f"{word} {n}" if n[0].isdigit() else n for word, n in named if n)
    return stated or ", ".join(map(text_of, item.iterfind(f"{NS}titleInfo/{NS}partNumber")))
