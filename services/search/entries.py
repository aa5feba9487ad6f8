"""What the index holds of a record."""

import hashlib
from collections.abc import Mapping
from enum import StrEnum, auto

from msgspec import Struct

from accessio.services.search.words import tidied
from accessio.shared.db.database import Row
from accessio.shared.errors import BadInput
from accessio.shared.records.files import File, files_of
from accessio.shared.records.mods.reading import Description, describe, parse_mods

TAKEN_DOWN = 0  # as a stamp
LONGEST_FACET = 200


class Page(Struct):
    """Or a passage, in a file that has no pages."""

    text: str
    awaits_ocr: bool = False


class Audience(StrEnum):
    STAFF = auto()
    PUBLIC = auto()


class Facet(StrEnum):
    SOURCE = auto()
    YEAR = auto()
    NAME = auto()
    SUBJECT = auto()
    LANGUAGE = auto()


class View(Struct, kw_only=True):
    """One version of a record, and who may find it."""

    audiences: list[Audience]
    readers: list[Audience]  # of its files
    version: int
    status: str
    title: str
    date: str | None
    abstract: str
    fields: list[str]
    facets: dict[Facet, list[str]]
    files: tuple[File, ...]


class Entry(Struct):
    id: int
    stamp: int
    views: list[View]
    texts: dict[str, list[Page]] = {}  # by SHA-256; a file that could not be read is left out


def stamp_of(state: Row) -> int:
    """Covers the time of the change, since a restored database gives its revisions anew."""
    if state.is_down:
        return TAKEN_DOWN
    return int.from_bytes(hashlib.sha256(repr(tuple(state)).encode()).digest()[:7]) + 1


def entry_of(state: Row, versions: Mapping[tuple[int, int], Row]) -> Entry:
    """Without its texts. Staff find the version that they see, the public the published one."""
    seen = {} if state.is_down else {state.version: [Audience.STAFF]}
    if state.is_public:
        seen.setdefault(state.published_version, []).append(Audience.PUBLIC)
    views = [
        _view(state, version, audiences)
        for number, audiences in seen.items()
        if (version := versions.get((state.id, number)))
    ]
    return Entry(state.id, stamp_of(state), views)


def _view(state: Row, version: Row, audiences: list[Audience]) -> View:
    try:
        mods = parse_mods(version.mods)
        described, texts = describe(mods), [str(text) for text in mods.itertext()]
    except BadInput:  # a damaged description must not hold up every other record
        described, texts = Description(), []
    facets = {
        Facet.SOURCE: [state.source_id],
        Facet.YEAR: [version.date[:4]] if version.date else [],
        Facet.NAME: described.names,
        Facet.SUBJECT: described.subjects,
        Facet.LANGUAGE: described.languages,
    }
    fields = (*described.names, *texts, state.filename)
    return View(
        audiences=audiences,
        readers=[each for each in audiences if each is Audience.STAFF or state.is_open],
        version=version.number,
        status=state.status,
        title=version.title,
        date=version.date,
        abstract=tidied(described.abstract),
        fields=list(dict.fromkeys(filter(None, map(tidied, fields)))),
        facets={
            facet: sorted({value[:LONGEST_FACET] for value in values})
            for facet, values in facets.items()
        },
        files=files_of(version),
    )
