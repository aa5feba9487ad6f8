"""Reads the library's list of names from a spreadsheet."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from accessio.services.ingest.authorities.forms import fold
from accessio.services.ingest.authorities.matching import LONGEST_NAME
from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.records.drafts import Row
from accessio.shared.records.mods.edits import NOT_IN_XML
from accessio.shared.records.mods.vocabulary import URI, allows
from accessio.shared.tabular import read_table
from accessio.shared.tabular.encodings import recoded, spellings
from accessio.shared.tabular.previews import Preview, preview_of
from accessio.shared.tabular.table import Table
from accessio.shared.text.decoding import decode_text

LARGEST_FILE = 50_000_000
MOST_NAMES = 200_000
MOST_VARIANTS = 200
TITLE_ROWS = 5

_FORM = r"(\w+ )?(name|form|label|term|spelling|heading|access point)s?"
# What a column may be called. The first role that fits is taken.
_HEADINGS = {
    "variants": rf".*\b(variants?|alias(es)?|(alt\w*|other) ?{_FORM}|see from|used? for|400)\b.*"
    r"|alt(ernat\w+)?",
    "uri": r"(?!.*\b(text|photo|image|home ?page|website|viaf|isni|gnd|wikidata)\b)"
    r".*\b(uri|url|valueuri|link|lccn|orcid)\b.*",
    "numbers": r".*\b(viaf|isni|gnd|wikidata)\b.*",
    # An address may be one for mail, so only those on the web are taken.
    "id": r".*\b(id|identifier|permalink|control number)"
    r"|((web|authority) )?address(es)?|lc ?naf|naf",
    "surname": r"(sur|last|family) ?name",
    "given": r"(given|first|fore) ?names?",
    "middle": r"middle ?(name|initial)s?",
    "suffix": r"(name )?suffix",
    "heading": r"(?!.*\b(type|source|note|date)s?\b)"
    rf".*\b(heading|(authori[sz]ed|pref\w*)($| ?{_FORM})|100)\b.*",
    "name": r"((full|personal|corporate|author|creator|authority|display) ?)?names?"
    r"|(author|creator|label|term|person)s?",
    "dates": r"(life )?dates",
}
# The shape of each authority's bare numbers, and the address that they follow.
_NUMBERS = {
    "viaf": (r"[1-9]\d{1,21}", "http://viaf.org/viaf/"),
    "isni": (r"\d{15}[\dX]", "https://isni.org/isni/"),
    "gnd": (r"\d{1,9}-?[\dX]", "https://d-nb.info/gnd/"),
    "wikidata": (r"Q\d{1,12}", "http://www.wikidata.org/entity/"),
}
_NOTHING = ("", "-", "n/a", "none", "null")
_LCCN = re.compile(r"n[bors]?\d{8,10}")
_ORCID = re.compile(r"(\d{4}-){3}\d{3}[\dX]")


class Entry(NamedTuple):
    heading: str
    uri: str | None
    variants: tuple[str, ...]


def read_list(data: bytes, name: str) -> list[Entry]:
    """All of it or nothing. Rows with the same heading and address are one entry."""
    return _read(data, name)[0]


def preview_list(data: bytes, name: str, encoding: str | None = None) -> Preview:
    entries, left = _read(recoded(data, encoding), name)
    # Those with accents first, since they show whether the file was read rightly.
    shown = sorted(entries, key=lambda entry: entry.heading.isascii())
    rows = ((entry.heading, entry.uri, "; ".join(entry.variants)) for entry in shown)
    headings = ("Name", "URI", "Variants")
    return preview_of(len(entries), headings, rows, left, spellings(data, encoding))


def _read(data: bytes, name: str) -> tuple[list[Entry], list[str]]:
    table = _table(data, name)
    if table.problems:
        raise BadInput(table.problems[0].message)
    if len(table.rows) > MOST_NAMES:
        raise TooLarge(f"{name} has more than {MOST_NAMES:,} rows.")
    columns = _columns_by_role(table.columns, name)
    used = {column for own in columns.values() for column in own}
    left = [*table.left, *(f"The column “{c}”." for c in table.columns if c not in used)]
    variants: dict[tuple[str, str | None], dict[str, None]] = {}
    for number, row in enumerate(table.rows, 1):
        try:
            entry = _entry(row, columns, left)
        except BadInput as fault:
            raise BadInput(f"{name}, row {number} under the headings: {fault}") from None
        if entry:
            variants.setdefault(entry[:2], {}).update(dict.fromkeys(entry.variants))
    if not variants:
        raise BadInput(f"{name} has headings, but no names under them.")
    entries = [Entry(*main, tuple(forms)) for main, forms in variants.items()]
    return sorted(entries, key=lambda entry: (fold(entry.heading), entry.uri or "")), left


def checked_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(NOT_IN_XML.sub(" ", text).split()))
    if len(name) > LONGEST_NAME:
        raise BadInput(f"A name has at most {LONGEST_NAME} characters: “{name[:40]}…”.")
    return name


def as_uri(text: str) -> str | None:
    """An address, or the one that a Library of Congress control number or an ORCID stands for."""
    text = text.strip()
    # On cards and in older records, a hyphen stands for the zeros before the serial number.
    number = re.sub(r"-(\d{1,6})$", lambda m: m[1].zfill(6), "".join(text.split()).lower())
    number = number.removeprefix("(dlc)")
    if _LCCN.fullmatch(number):
        return f"http://id.loc.gov/authorities/names/{number}"
    if _ORCID.fullmatch(text):
        return f"https://orcid.org/{text}"
    # A browser shows the page about the record, at an address that is not its identifier.
    text = re.sub(r"^https?(://id\.loc\.gov/authorities/names/\w+)(\.html)?$", r"http\1", text)
    is_address = re.fullmatch(r"https?://\S{1,2000}", text) and text.isprintable()
    return text if is_address and allows(URI, text) else None


def checked_uri(text: str) -> str | None:
    uri = as_uri(text)
    if uri is None and text.strip().casefold() not in (*_NOTHING, "na"):
        raise BadInput(f"“{text[:100]}” is not a web address, an LC control number or an ORCID.")
    return uri


def _table(data: bytes, name: str) -> Table:
    """Names with unquoted commas look like columns, and their lone heading like a title."""
    table = _beneath_title(read_table(data, name))
    if any(_role(column) in ("heading", "name", "surname") for column in table.columns):
        return table
    heading, *lines = decode_text(data).strip().splitlines() or [""]
    heading = heading.rstrip(", ")
    if re.search("[,;|\t]", heading) or _role(heading) not in ("heading", "name"):
        return table
    commas = [line for line in lines if "," in line]
    if sum(bool(re.search(r",\S|[;|\t]", line)) for line in commas) * 2 >= len(commas):
        raise BadInput(
            f"{name} has the one heading “{heading[:40]}”, but several values in a row. "
            'Put a name that holds a comma in quotes, as in "Example, Ann", '
            "or give each column a heading."
        )
    return read_table(
        "\n".join(["sep=\x1f", heading, *(x.rstrip(", ") for x in lines)]).encode(), name
    )


def _role(column: str) -> str | None:
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)).strip("*# ")
    return next((role for role, shape in _HEADINGS.items() if re.fullmatch(shape, words)), None)


def _beneath_title(table: Table) -> Table:
    """In a single column, only the wording tells a heading from the title above it."""
    if len(table.columns) == 1 and not _role(title := table.columns[0]):
        for at, row in enumerate(table.rows[:TITLE_ROWS]):
            if _role(heading := str(row.get(title))[:LONGEST_NAME]) in ("name", "heading"):
                rows = [{heading: row.get(title)} for row in table.rows[at + 1 :]]
                return Table(
                    [heading], rows, table.problems, [*table.left, f"The title “{title}”."]
                )
    return table


def _columns_by_role(columns: Sequence[str], name: str) -> dict[str, list[str]]:
    by_role: dict[str, list[str]] = {role: [] for role in _HEADINGS}
    for column in columns:
        if role := _role(column):
            by_role[role].append(column)
    if not (by_role["heading"] or by_role["name"] or by_role["surname"]):
        found = ", ".join(f"“{column[:40]}”" for column in columns[:8])
        raise BadInput(
            f"{name} needs a first row with the heading “Name”, and if you have them “URI” and "
            f"“Variants”. Its first row has {found}."
        )
    return by_role


def _entry(row: Row, columns: dict[str, list[str]], left: list[str]) -> Entry | None:
    """Adds to `left` what the row has and the entry lacks."""

    def cells(*roles: str) -> list[str]:
        values = (row.get(column) for role in roles for column in columns[role])
        texts = ("|".join(map(str, v)) if isinstance(v, list) else str(v or "") for v in values)
        return [text for text in texts if text.strip().casefold() not in _NOTHING]

    names, surname, given = cells("heading", "name"), cells("surname")[:1], cells("given")[:1]
    if names and bool(columns["surname"]) != bool(columns["given"]):
        # Beside only one part of a name, "Name" is either the other part or the whole.
        is_part = not cells("heading") and any(
            set(fold(part).split()).isdisjoint(fold(names[0]).split()) for part in surname + given
        )
        if is_part and "," not in names[0]:
            surname, given = surname or [names[0]], given or [names[0]]
            del names[0]
        else:
            surname = given = []
    if surname:
        parts = [*surname, " ".join(given + cells("middle")[:1]), *cells("suffix")[:1]]
        names.append(", ".join(filter(None, parts)))
    heading, *others = map(checked_name, names or given or [""])
    addresses = (re.split(r"[\s|;,]+(?=https?://)", cell.strip())[0] for cell in cells("uri"))
    uris = list(map(checked_uri, addresses))
    for column in (*columns["id"], *columns["numbers"]):
        if (text := str(row.get(column) or "").strip()).casefold() not in _NOTHING:
            uris.append(_identified(column, text))
            if not uris[-1]:
                left.append(f"{heading}: “{text}” under “{column}” is no authority's address.")
    others += [
        checked_name(form) for cell in cells("variants") for form in re.split("[|;\n]", cell)
    ]
    if not heading:
        if any(uris) or any(others):
            raise BadInput("it has no name.")
        return None
    if sum(map(bool, others)) > MOST_VARIANTS:
        raise BadInput(f"it has more than {MOST_VARIANTS} variants.")
    if (dates := checked_name(" ".join(cells("dates")))) not in heading:
        heading = f"{heading}, {dates}"
    uri, *further = dict.fromkeys(filter(None, uris)) or [None]
    left += [f"{heading}: {address}, since a name keeps one address." for address in further]
    return Entry(heading, uri, tuple(filter(None, others)))


def _identified(column: str, text: str) -> str | None:
    for authority, (shape, address) in _NUMBERS.items():
        number = re.sub(rf"(?i)^\(?{authority}\W*(id\W*)?|\s|(\(\w+\)|\.0)$", "", text)
        if authority in column.casefold() and re.fullmatch(shape, number):
            return address + number
    return as_uri(text)
