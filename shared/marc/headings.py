"""Titles, names and subjects, with their indicators and punctuation."""

import re
from collections.abc import Iterator

from accessio.shared.marc.record import Field, field, one_line
from accessio.shared.records.mods.reading import NS, Element, main_title, name_text, text_of
from accessio.shared.text.names import invert_name, is_corporate

_ARTICLES = {
    "eng": "a|an|the",
    "fre": "le|la|les|un|une|l['’]",
    "spa": "el|la|lo|los|las|un|una",
    "ger": "der|die|das|ein|eine",
    "ita": "il|lo|la|i|gli|le|un|uno|una|l['’]|un['’]",
    "por": "o|a|os|as|um|uma",
    "dut": "de|het|een",
}
_NO_ARTICLE = re.compile(
    r"(?i)\W*(?:a (?:to z|is |& |posteriori|priori)|el salvador|l[ao]s (?:angeles|vegas))"
)
_RELATORS = {
    "aut": "author",
    "cre": "creator",
    "ctb": "contributor",
    "edt": "editor",
    "com": "compiler",
    "ill": "illustrator",
    "isb": "issuing body",
    "pbl": "publisher",
    "trl": "translator",
}
_LIFE_DATES = re.compile(r"(.+), (\d{4}\??-(?:\d{4})?|-\d{4})\.?")
_SUBDIVISIONS = {"topic": "x", "geographic": "z", "temporal": "y", "genre": "v"}


def stopped(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!", "-", ")", '."', ".”")) else text + "."


def child_text(parent: Element, *path: str) -> str:
    found = parent.find("/".join(NS + step for step in path))
    return "" if found is None else one_line(text_of(found))


def roles_of(name: Element) -> list[str]:
    terms = (text_of(term).lower() for term in name.iterfind(f"{NS}role/{NS}roleTerm"))
    return list(dict.fromkeys(_RELATORS.get(term, term).rstrip(".") for term in terms if term))


def is_creator(name: Element) -> bool:
    roles = roles_of(name)
    return not roles or not {"author", "creator"}.isdisjoint(roles)


def is_body(name: Element) -> bool:
    kind = name.get("type")
    return kind in ("corporate", "conference") if kind else is_corporate(name_text(name))


def title_fields(mods: Element, language: str, has_main_entry: bool) -> Iterator[Field]:
    main = main_title(mods)
    parts = _title_parts(main) if main is not None else []
    parts = parts or [("a", "[Untitled]")]
    stated = child_text(main, "nonSort") if main is not None else ""
    skipped = _non_filing(parts[0][1], language, stated)
    marks = [{"b": " :", "n": ".", "p": "."}[code] for code, _ in parts[1:]] + ["."]
    if [code for code, _ in parts[1:3]] == ["n", "p"]:
        marks[1] = ","
    punctuated = (
        (code, text if text.endswith(mark) else text.rstrip(" :;,/=") + mark)
        for (code, text), mark in zip(parts, marks, strict=True)
    )
    yield field("245", f"{has_main_entry:d}{skipped}", *punctuated)
    for other in mods.iterchildren(NS + "titleInfo"):
        if other is not main and (title := child_text(other, "title")):
            # This field has no count of characters to skip, so the article goes.
            yield field("246", "3 ", ("a", title[_non_filing(title, language, "") :]))


def name_fields(mods: Element) -> Iterator[Field]:
    """The first creator is the main entry. A name of unknown kind goes in 720."""
    has_main_entry = False
    for name in mods.iterchildren(NS + "name"):
        if not (text := one_line(name_text(name))):
            continue
        ending, indicator, parts = _heading(name, text)
        is_main = ending != "20" and is_creator(name) and not has_main_entry
        has_main_entry |= is_main
        parts += [("e", role) for role in roles_of(name)]
        following = [code for code, _ in parts[1:]] + [""]
        punctuated = [
            (code, _before(part, after))
            for (code, part), after in zip(parts, following, strict=True)
        ]
        uri = name.get("valueURI") if ending != "20" else None
        yield field(("1" if is_main else "7") + ending, indicator + " ", *punctuated, ("0", uri))


def subject_fields(mods: Element) -> Iterator[Field]:
    """Only a term whose vocabulary is named is a heading. Any other is a keyword."""
    for subject in mods.iterchildren(NS + "subject"):
        terms = [(str(part.tag).removeprefix(NS), part) for part in subject]
        plain = [(kind, text_of(part)) for kind, part in terms if kind in _SUBDIVISIONS]
        authority = subject.get("authority") or (terms[0][1].get("authority") if terms else None)
        is_heading = plain and len(plain) == len(terms) and plain[0][0] in ("topic", "geographic")
        if authority and is_heading and all(text for _, text in plain):
            first, *rest = plain[0][1].split("--")
            parts = [("a", first), *(("x", text) for text in rest)]
            parts += [(_SUBDIVISIONS[kind], text) for kind, text in plain[1:]]
            parts[-1] = parts[-1][0], stopped(parts[-1][1].strip())
            source = None if authority == "lcsh" else authority
            tag = "650" if plain[0][0] == "topic" else "651"
            uri = subject.get("valueURI")
            yield field(tag, " 7" if source else " 0", *parts, ("2", source), ("0", uri))
            continue
        for kind, part in terms:
            if kind not in ("cartographics", "geographicCode"):
                words = name_text(part) if kind == "name" else " ".join(part.itertext())
                yield field("653", "  ", ("a", words))
    for genre in mods.iterchildren(NS + "genre"):
        if (term := text_of(genre)) and not term.startswith("info:"):
            source = genre.get("authority")
            yield field("655", " 7" if source else " 4", ("a", stopped(term)), ("2", source))


def _title_parts(info: Element) -> list[tuple[str, str]]:
    title, subtitle = child_text(info, "title"), child_text(info, "subTitle")
    if not title:
        return []
    if article := child_text(info, "nonSort"):
        title = article + " " * (not article.endswith(("'", "’", "-"))) + title
    if not subtitle and (divided := re.fullmatch(r"(.*?[^\s:]) ?: (.+)", title)):
        title, subtitle = divided.groups()
    number, part = child_text(info, "partNumber"), child_text(info, "partName")
    parts = (("a", title), ("n", number), ("p", part), ("b", subtitle))
    return [(code, text) for code, text in parts if text]


def _non_filing(title: str, language: str, stated: str) -> int:
    """An initial article, with the marks around it. An unknown language is taken for English."""
    articles = re.escape(stated) or _ARTICLES.get("eng" if language == "und" else language)
    if not articles or (not stated and _NO_ARTICLE.match(title)):
        return 0
    found = re.match(rf"(?i)\W*(?:{articles})(?:(?<=['’-])| )\W*(?=\w)", title)
    return found.end() if found and found.end() < 10 else 0


def _heading(name: Element, text: str) -> tuple[str, str, list[tuple[str, str]]]:
    """The last two digits of its tag, its first indicator, and its subfields."""
    if is_body(name):
        units = [one_line(text_of(part)) for part in name.iterchildren(NS + "namePart")]
        if len(units) < 2:
            # Only in an established heading does a full stop surely part the units.
            is_established = name.get("valueURI") or text.startswith("United States. ")
            units = re.split(r"(?<=[\w)]{5})\. ", text) if is_established else [text]
        first, *rest = filter(None, units)
        indicator = "1" if first.rstrip(".") == "United States" else "2"
        return "10", indicator, [("a", first), *(("b", unit) for unit in rest)]
    if not name.get("type") and "," not in text:
        return "20", " ", [("a", text)]
    dated = _LIFE_DATES.fullmatch(text)
    person = dated[1] if dated else text
    person = person if "," in person or name.get("valueURI") else invert_name(person)
    return (
        "00",
        "1" if "," in person else "0",
        [("a", person), *([("d", dated[2])] if dated else [])],
    )


def _before(text: str, next_code: str) -> str:
    if next_code in ("d", "e"):
        return text if text.endswith(("-", ",")) else text + ","
    return text + "." if next_code == "b" and not text.endswith(".") else stopped(text)
