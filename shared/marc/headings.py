"""Titles, names and subjects, with their indicators and punctuation."""

import re
from collections.abc import Iterator

from accessio.shared.marc.places import is_jurisdiction
from accessio.shared.marc.record import Field, field, one_line
from accessio.shared.records.mods.choices import ROLES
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
    r"(?i)\W*(?:a (?:to z|is |& |posteriori|priori)|el (?:salvador|ni[nñ]o)"
    r"|l[ao]s (?:alamos|angeles|vegas)|la salle)"
)
_LIFE_DATES = re.compile(r"(.+), (\d{4}\??-(?:\d{4})?|-\d{4})\.?")
_CREDITS = {
    "editor": "edited by",
    "compiler": "compiled by",
    "translator": "translated by",
    "illustrator": "illustrated by",
}
_MOST_NAMED = 4  # in a statement of responsibility
_NUMBERS = dict(enumerate(["four", "five", "six", "seven", "eight", "nine", "ten"], 4))
_SUBDIVISIONS = {"topic": "x", "geographic": "z", "temporal": "y", "genre": "v"}


def stopped(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!", "-", ")", '."', ".”")) else text + "."


def child_text(parent: Element, *path: str) -> str:
    found = parent.find("/".join(NS + step for step in path))
    return "" if found is None else one_line(text_of(found))


def roles_of(name: Element) -> list[str]:
    terms = (text_of(term).lower() for term in name.iterfind(f"{NS}role/{NS}roleTerm"))
    roles = (ROLES.get(term.rpartition("/")[2], term).rstrip(".") for term in terms)
    return list(dict.fromkeys(filter(None, roles)))


def is_creator(name: Element) -> bool:
    roles = roles_of(name)
    return not roles or not {"author", "creator"}.isdisjoint(roles)


def is_body(name: Element) -> bool:
    kind = name.get("type")
    if kind:
        return kind in ("corporate", "conference")
    return is_corporate(text := name_text(name)) or is_jurisdiction(text.partition(". ")[0])


def title_fields(
    mods: Element, language: str, has_main_entry: bool, numbering: str = ""
) -> Iterator[Field]:
    """`numbering` is the work's volume and issue, where no series or journal takes them."""
    main = main_title(mods)
    parts = _title_parts(main, numbering) if main is not None else []
    parts = parts or [("a", "[Untitled]")]
    if responsibility := _responsibility(mods):
        parts.append(("c", responsibility))
    stated = child_text(main, "nonSort") if main is not None else ""
    skipped = _non_filing(parts[0][1], language, stated)
    marks = [{"b": " :", "c": " /", "n": ".", "p": "."}[code] for code, _ in parts[1:]] + ["."]
    if [code for code, _ in parts[1:3]] == ["n", "p"]:
        marks[1] = ","
    punctuated = (
        (code, (text.removesuffix(mark).rstrip(" :;,/=") or f"[{text}]") + mark)
        for (code, text), mark in zip(parts, marks, strict=True)
    )
    yield field("245", f"{has_main_entry:d}{skipped}", *punctuated)
    for other in mods.iterchildren(NS + "titleInfo"):
        if other is not main and (title := child_text(other, "title")):
            yield field("246", "3 ", ("a", without_article(title, language)))


def without_article(title: str, language: str) -> str:
    """For a field that has no count of characters to skip."""
    rest = title[_non_filing(title, language, "") :]
    return title if rest == title else rest[:1].upper() + rest[1:]


def name_fields(mods: Element, is_text: bool) -> Iterator[Field]:
    """The first creator is the main entry. A name of unknown kind goes in 720."""
    has_main_entry = False
    for name in mods.iterchildren(NS + "name"):
        if not (text := one_line(name_text(name))):
            continue
        ending, indicator, parts = _heading(name, text)
        is_main = ending != "20" and is_creator(name) and not has_main_entry
        has_main_entry |= is_main
        roles = ("author" if is_text and role == "creator" else role for role in roles_of(name))
        parts += [("e", role) for role in dict.fromkeys(roles)]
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
        words = (
            one_line(name_text(part) if kind == "name" else " ".join(part.itertext()))
            for kind, part in terms
            if kind not in ("cartographics", "geographicCode")
        )
        if keyword := "--".join(filter(None, words)):
            yield field("653", "  ", ("a", keyword))
    for genre in mods.iterchildren(NS + "genre"):
        if (term := text_of(genre)) and not term.startswith("info:"):
            source = genre.get("authority")
            yield field("655", " 7" if source else " 4", ("a", stopped(term)), ("2", source))


def _responsibility(mods: Element) -> str:
    """As the record states it, or else made of the names that the publisher gives."""
    stated = map(text_of, mods.iterfind(f"{NS}note[@type='statement of responsibility']"))
    statements = list(filter(None, stated))
    if not statements:
        names = [name for name in mods.iterchildren(NS + "name") if one_line(name_text(name))]
        groups = {"": [name for name in names if is_creator(name)]}
        for role, credit in _CREDITS.items():
            groups[credit] = [name for name in names if role in roles_of(name)]
        statements = [f"{credit} {_listed(own)}" for credit, own in groups.items() if own]
    # Cataloguers leave no space between initials.
    return re.sub(r"(?<=\b\w\.) (?=\w\.)", "", one_line(" ; ".join(statements)))


def _listed(names: list[Element]) -> str:
    written = list(dict.fromkeys(map(_in_direct_order, names)))
    if len(written) > _MOST_NAMED:
        others = len(written) - 1
        return f"{written[0]} [and {_NUMBERS.get(others, others)} others]"
    return ", ".join(written)


def _in_direct_order(name: Element) -> str:
    if shown := child_text(name, "displayForm"):
        return shown
    ending, _, parts = _heading(name, one_line(name_text(name)))
    if ending != "00":
        return parts[-1][1]
    surname, *rest = re.sub(r" \(.*\)", "", parts[0][1]).split(", ")
    return ", ".join([" ".join([*rest[:1], surname]), *rest[1:]])


def _title_parts(info: Element, numbering: str) -> list[tuple[str, str]]:
    title, subtitle = child_text(info, "title"), child_text(info, "subTitle")
    if not title:
        return []
    if article := child_text(info, "nonSort"):
        title = article + " " * (not article.endswith(("'", "’", "-"))) + title
    if not subtitle and (divided := re.fullmatch(r"(.*?[^\s:]) ?: (.+)", title)):
        title, subtitle = divided.groups()
    number, part = child_text(info, "partNumber") or numbering, child_text(info, "partName")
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
            is_established = name.get("valueURI") or is_jurisdiction(text.partition(". ")[0])
            units = (
                re.split(r"(?:(?<=[\w)]{5})|(?<=^\w{4}))\. ", text) if is_established else [text]
            )
        first, *rest = list(filter(None, units)) or [text]
        indicator = "1" if is_jurisdiction(first.rstrip(".")) else "2"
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
