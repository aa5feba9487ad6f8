"""A record as flat fields, from which packages and spreadsheets take their columns."""

from accessio.services.ingest.exports.formats.items import Item
from accessio.shared.marc.headings import is_body, is_creator
from accessio.shared.marc.languages import marc_language
from accessio.shared.marc.record import one_line
from accessio.shared.records.mods.reading import NS, describe, name_text, parse_mods, text_of
from accessio.shared.sources.address_secrets import MASK

FIELDS = (
    "id", "title", "date", "creator", "contributor", "linked_agent", "publisher", "series",
    "abstract", "subject", "genre", "language", "identifier", "doi", "isbn",
    "rights", "rights_uri", "restriction", "origin", "address",
)  # fmt: skip


def values_of(item: Item) -> dict[str, list[str]]:
    mods = parse_mods(item.mods)
    said, names = describe(mods), [name for name in mods.findall(NS + "name") if name_text(name)]
    identifiers = [(e.get("type"), text_of(e)) for e in mods.iterchildren(NS + "identifier")]
    values: dict[str, list[str] | list[str | None]] = {
        "id": [item.identifier],
        "title": [". ".join(filter(None, [said.title or "[Untitled]", said.part_number]))],
        "date": [said.date],
        "creator": [name_text(name) for name in names if is_creator(name)],
        "contributor": [name_text(name) for name in names if not is_creator(name)],
        "linked_agent": [
            f"relators:{'aut' if is_creator(name) else 'ctb'}:"
            f"{'corporate_body' if is_body(name) else 'person'}:{name_text(name)}"
            for name in names
        ],
        "publisher": [said.publisher],
        "series": [said.host],
        "abstract": [said.abstract],
        "subject": said.subjects,
        "genre": said.genres,
        "language": [marc_language(term) for term in said.languages],
        "identifier": [text for kind, text in identifiers if kind not in ("doi", "isbn")],
        "doi": [text for kind, text in identifiers if kind == "doi"],
        "isbn": [text for kind, text in identifiers if kind == "isbn"],
        "rights": [said.rights],
        "rights_uri": [said.rights_uri],
        "restriction": [item.restriction],
        "origin": [f.url for f in item.open_files.values() if MASK not in (f.url or "")][:1],
        "address": [item.address],
    }
    return {
        name: list(dict.fromkeys(filter(None, (one_line(text or "") for text in values[name]))))
        for name in FIELDS
    }
