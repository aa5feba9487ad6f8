"""What the index holds of a record, or of another page."""

from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum, auto

from msgspec import Struct
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.derivatives.reading import Text, passages
from accessio.shared.errors import BadInput
from accessio.shared.records import searchable
from accessio.shared.records.access import Audience
from accessio.shared.records.files import File, files_of
from accessio.shared.records.mods.reading import Description, describe, parse_mods
from accessio.shared.search.pages import page_states, whole_pages
from accessio.shared.search.tracking import ERASED, State, stamp_of
from accessio.shared.search.words import tidied

LONGEST_FACET = 200
OWN_TEXT = "own"  # in place of a file's checksum, for a page that is no record
ARCHIVED = "archived"  # such a page's status


class Facet(StrEnum):
    SOURCE = auto()
    YEAR = auto()
    NAME = auto()
    SUBJECT = auto()
    LANGUAGE = auto()


class View(Struct, kw_only=True):
    """One version of a record, and who may find it."""

    audiences: list[Audience]
    readers: list[Audience]  # of its text
    version: int = 1
    status: str
    title: str
    date: str | None
    abstract: str = ""
    fields: list[str]
    facets: dict[Facet, list[str]]
    files: tuple[File, ...] = ()
    address: str | None = None  # of a page that is no record

    @property
    def text_keys(self) -> list[str]:
        return [OWN_TEXT] if self.address else [file.sha256 for file in self.files]


class Entry(Struct):
    id: int
    stamp: int
    views: list[View]
    texts: dict[str, Text] = {}  # by SHA-256; a file that could not be read is left out


def states(connection: Connection, ids: Collection[int] | None) -> Iterator[State]:
    for page in page_states(connection, ids):
        yield State(page.id, _page_stamp(page), page.is_public)
    for record in searchable.states(connection, ids):
        yield State(record.id, _record_stamp(record), bool(record.is_public))


def entries_of(connection: Connection, ids: Collection[int]) -> dict[int, Entry]:
    """Those that exist, without the texts of their files."""
    # In this order: a version that changes in between is held under an outdated stamp.
    found = list(searchable.states(connection, ids))
    versions = searchable.current_versions(connection, ids)
    pages = {id_: _page_entry(id_, page) for id_, page in whole_pages(connection, ids).items()}
    return {state.id: _record_entry(state, versions) for state in found} | pages


def _record_stamp(state: Row) -> int:
    return ERASED if state.is_down else stamp_of(*state)


def _page_stamp(page: Row) -> int:
    return stamp_of(page.is_public, page.updated_at)


def _page_entry(entry_id: int, page: Row) -> Entry:
    everyone = list(Audience) if page.is_public else [Audience.STAFF]
    view = View(
        audiences=everyone,
        readers=everyone,
        status=ARCHIVED,
        title=tidied(page.title) or page.url,
        date=page.date,
        fields=[tidied(page.url)],
        facets=_facets({Facet.SOURCE: [page.source]}, page.date),
        address=page.address,
    )
    return Entry(entry_id, _page_stamp(page), [view], {OWN_TEXT: Text(passages(page.text))})


def _record_entry(state: Row, versions: Mapping[tuple[int, int], Row]) -> Entry:
    """Staff find the version that they see, the public the published one."""
    seen = {} if state.is_down else {state.version: [Audience.STAFF]}
    if state.is_public:
        seen.setdefault(state.published_version, []).extend((Audience.PUBLIC, Audience.CAMPUS))
    views = [
        _view(state, version, audiences)
        for number, audiences in seen.items()
        if (version := versions.get((state.id, number)))
    ]
    return Entry(state.id, _record_stamp(state), views)


def _view(state: Row, version: Row, audiences: list[Audience]) -> View:
    try:
        mods = parse_mods(version.mods)
        described, texts = describe(mods), [str(text) for text in mods.itertext()]
    except BadInput:  # a damaged description must not hold up every other record
        described, texts = Description(), []
    facets = {
        Facet.SOURCE: [state.source_id],
        Facet.NAME: described.names,
        Facet.SUBJECT: described.subjects,
        Facet.LANGUAGE: described.languages,
    }
    fields = (*described.names, *texts, state.filename)
    is_open = {Audience.PUBLIC: state.is_open, Audience.CAMPUS: state.is_open_on_campus}
    return View(
        audiences=audiences,
        readers=[each for each in audiences if is_open.get(each, True)],
        version=version.number,
        status=state.status,
        title=version.title,
        date=version.date,
        abstract=tidied(described.abstract),
        fields=list(dict.fromkeys(filter(None, map(tidied, fields)))),
        facets=_facets(facets, version.date),
        # The main file has the words of those that it was merged from.
        files=tuple(file for file in files_of(version) if not file.is_part),
    )


def _facets(given: dict[Facet, list[str]], date: str | None) -> dict[Facet, list[str]]:
    facets = given | {Facet.YEAR: [date[:4]] if date else []}
    return {
        facet: sorted({value[:LONGEST_FACET] for value in own}) for facet, own in facets.items()
    }
