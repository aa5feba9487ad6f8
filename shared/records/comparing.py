"""Whether a document is held already, as a record or in the library's holdings."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import where_in
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import holdings, record_files, records
from accessio.shared.describing.stand_ins import is_stand_in, words_in
from accessio.shared.fetching.signed_addresses import NAMES_FILE
from accessio.shared.files.paths import pdf_name, safe_value
from accessio.shared.public.address_keys import plain_address
from accessio.shared.records.holdings import holding_hash

_r, _h = records.c, holdings.c
_HOLDER = (_r.id, _r.source_id, _r.status)
# These say how a file is to be sent. Where the path names none, they may say which is meant.
_IDLE_PARAMETER = re.compile(r"(?i)(?:download|dl|inline|sfvrsn|ver|la|hash)(?:=|$)")
_COMMON_NAMES = re.compile(r"(?i)(?:annual |final )?(?:report|agenda|minutes|summary|paper|main)")


class Likeness(StrEnum):
    """From the surest to the weakest."""

    CHECKSUM = auto()
    ADDRESS = auto()
    NAME = auto()


class Sought(NamedTuple):
    urls: tuple[str, ...]
    name: str
    sha256: str | None


class Match(NamedTuple):
    by: Likeness
    record_id: int | None = None
    source_id: str | None = None
    holding: str | None = None
    differs: bool = False  # the record at that address has other content


def holders_of(connection: Connection, sha256s: Collection[str]) -> dict[str, sa.Row[Any]]:
    """For each file, the first record that has it in any version."""
    files = record_files.c
    query = sa.select(files.sha256, *_HOLDER).join_from(
        record_files, records, files.record_id == _r.id
    )
    found = where_in(connection, query, files.sha256, sha256s)
    return {row.sha256: row for row in sorted(found, key=lambda row: -row.id)}


def address_variants(url: str) -> list[str]:
    """With and without https, www, escapes and idle parameters. Its own form comes first."""
    host, _, given = url.partition("://")[2].partition("#")[0].partition("/")
    path, _, query = plain_address(f"/{given}")[1:].partition("?")
    if NAMES_FILE.search(path := path.partition(";")[0]):
        query = "&".join(pair for pair in query.split("&") if not _IDLE_PARAMETER.match(pair))
    paths = (path, quote(unquote(path)), quote(unquote(path), safe="/~!$&'()*+,=:@"))
    targets = [given, *(f"{one}?{query}" if query else one for one in paths)]
    bare = host.removeprefix("www.")
    forms = (
        f"{scheme}://{name}/{target}"
        for scheme in ("https", "http")
        for name in (bare, f"www.{bare}")
        for target in targets
    )
    return list(dict.fromkeys([url, *forms]))


def find_matches(connection: Connection, sought: Sequence[Sought]) -> list[Match | None]:
    """For each, the surest sign that it is held."""
    variants = [
        [v for url in dict.fromkeys(one.urls) for v in address_variants(url)] for one in sought
    ]
    names = [_telling_name(one.name) for one in sought]
    by_content = holders_of(connection, {one.sha256 for one in sought if one.sha256})
    # A record that never got its file is no reason to leave the file out.
    with_file = sa.select(*_HOLDER, _r.address_hash, _r.filename, _r.origin).where(
        _r.content_hash.is_not(None) | (_r.status == "rejected")
    )
    hashes = {short_hash(url) for own in variants for url in own}
    at_address = where_in(connection, with_file, _r.address_hash, hashes)
    by_address = {row.address_hash: row for row in sorted(at_address, key=lambda row: row.id)}
    filenames = {_as_filename(name) for name in names if name}
    by_name = {r.filename: r for r in where_in(connection, with_file, _r.filename, filenames)}
    listed, copies = _holdings(connection, variants, names)

    def match(one: Sought, urls: list[str], name: str) -> Match | None:
        if row := by_content.get(one.sha256 or ""):
            return Match(Likeness.CHECKSUM, row.id, row.source_id)
        if value := copies.get(one.sha256 or ""):
            return Match(Likeness.CHECKSUM, holding=value)
        if row := next(filter(None, (by_address.get(short_hash(url)) for url in urls)), None):
            differs = bool(row.origin) and one.sha256 not in (None, row.origin.get("seen_sha256"))
            return Match(Likeness.ADDRESS, row.id, row.source_id, differs=differs)
        if value := next(filter(None, (listed.get(holding_hash(url)) for url in urls)), None):
            return Match(Likeness.ADDRESS, holding=value)
        if name and (row := by_name.get(_as_filename(name))):
            return Match(Likeness.NAME, row.id, row.source_id)
        value = listed.get(holding_hash(name)) if name else None
        return Match(Likeness.NAME, holding=value) if value else None

    return list(map(match, sought, variants, names))


def _holdings(
    connection: Connection, variants: list[list[str]], names: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The library's own words for each holding: by its hash, and by its files' checksums."""
    if connection.execute(sa.select(_h.value_hash).limit(1)).first() is None:
        return {}, {}
    values = {*filter(None, names), *(url for own in variants for url in own)}
    named = sa.select(_h.value_hash, _h.value)
    found = where_in(connection, named, _h.value_hash, set(map(holding_hash, values)))
    files = connection.execute(sa.select(_h.value, _h.sha256s).where(_h.sha256s.is_not(None)))
    copies = {sha256: value for value, sha256s in files for sha256 in sha256s}
    return {row.value_hash: row.value for row in found}, copies


def _telling_name(name: str) -> str:
    """Empty for one that any publisher may use."""
    words = words_in(name)
    is_idle = is_stand_in(re.sub(r"^\w{0,2}$|^\d{1,4}$", "", words))
    return "" if is_idle or _COMMON_NAMES.fullmatch(words) else name


def _as_filename(name: str) -> str:
    return pdf_name(safe_value(name.rpartition(".")[0] or name))
