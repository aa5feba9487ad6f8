"""Says what is known of each name, writes matches into MODS, and flags the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from lxml import etree
from sqlalchemy import Connection

from accessio.services.ingest.authorities.forms import key_of
from accessio.services.ingest.authorities.mods_names import (
    has_authority,
    named_elements,
    write_match,
)
from accessio.services.ingest.authorities.tables import (
    authority_keys,
    authority_names,
    authority_setup,
    name_lookups,
    name_matches,
)
from accessio.services.ingest.messages import LookUpName
from accessio.shared.db.database import in_chunks
from accessio.shared.db.tables import short_hash
from accessio.shared.queue.messages import Message
from accessio.shared.records.drafts import Flag
from accessio.shared.records.mods.reading import parse_mods
from accessio.shared.text.names import is_corporate

NAME_FLAGS = UNMATCHED, NOT_CHECKED = "unmatched_name", "name_not_checked"
LONGEST_NAME = 500
MOST_NAMES_IN_A_FLAG = 5

State = Literal["matched", "as_written", "unmatched", "not_checked"]

_setup = authority_setup.select()
_keys: sa.BindParameter[Any] = sa.bindparam("keys", expanding=True)
_confirmed = name_matches.select().where(name_matches.c.key.in_(_keys))
_looked_up = name_lookups.select().where(name_lookups.c.key.in_(_keys))
_listed = (
    sa.select(authority_keys.c.key, authority_names.c.heading, authority_names.c.uri)
    .join_from(authority_keys, authority_names, authority_names.c.id == authority_keys.c.name_id)
    .where(authority_keys.c.key.in_(_keys))
    .order_by(authority_names.c.id)
)


class Setup(NamedTuple):
    list_size: int = 0
    imported_at: float | None = None
    loc: bool = False
    reconciliation_url: str | None = None

    @property
    def asks_services(self) -> bool:
        return self.loc or bool(self.reconciliation_url)

    @property
    def is_on(self) -> bool:
        return self.asks_services or self.list_size > 0


class Verdict(NamedTuple):
    state: State
    heading: str | None = None
    uri: str | None = None
    lookup: sa.Row[Any] | None = None  # the outside services' answer, if they were asked

    @property
    def mark(self) -> str:
        """Differs between two choices for a name, and not with what a service offers."""
        is_settled = self.state in ("matched", "as_written")
        return short_hash(self.heading or "", self.uri or "") if is_settled else "open"


def load_setup(connection: Connection) -> Setup:
    row = connection.execute(_setup).first()
    return Setup(*(getattr(row, name) for name in Setup._fields)) if row else Setup()


def listed_under(connection: Connection, keys: Sequence[str]) -> Sequence[Any]:
    return connection.execute(_listed, {"keys": keys}).all()


class NameCheck:
    """Within one transaction. Names that the services have yet to be asked go to `outgoing`."""

    def __init__(self, connection: Connection, outgoing: list[Message]) -> None:
        self._connection = connection
        self._outgoing = outgoing
        self._verdicts: dict[str, Verdict] = {}
        self._asked: set[str] = set()

    @cached_property
    def setup(self) -> Setup:
        return load_setup(self._connection)

    def load(self, names: Iterable[str]) -> None:
        """In bulk, to spare each record its own queries."""
        if self.setup.is_on:
            keys = {key_of(name[:LONGEST_NAME]) for name in names} - self._verdicts.keys()
            for chunk in in_chunks(list(keys)):
                self._judge(chunk)

    def verdict(self, name: str) -> Verdict:
        self.load([name])
        return self._verdicts[key_of(name[:LONGEST_NAME])]

    def apply(self, mods: str, names: Sequence[str]) -> tuple[str, tuple[str, ...], list[Flag]]:
        """The record and its names with every match written in, and flags for the other names."""
        if not names or not self.setup.is_on:
            return mods, tuple(names), []
        self.load(names)
        root, is_changed, open_names = parse_mods(mods), False, defaultdict(list)
        for element, name in named_elements(root):
            if has_authority(element):
                continue
            verdict = self.verdict(name)
            open_names[verdict.state].append(name)
            if verdict.heading:
                write_match(element, name, verdict.heading, verdict.uri)
                is_changed = True
            elif verdict.state == "not_checked" and not verdict.lookup and name not in self._asked:
                self._asked.add(name)
                corporate = element.get("type") == "corporate" or is_corporate(name[:LONGEST_NAME])
                self._outgoing.append(LookUpName(name=name[:LONGEST_NAME], corporate=corporate))
        if is_changed:
            mods = etree.tostring(root, encoding="unicode")
            names = [name for _, name in named_elements(root)]
        return mods, tuple(names), list(_flags(open_names["unmatched"], open_names["not_checked"]))

    def _judge(self, keys: Sequence[str]) -> None:
        """A reviewer's word comes first, then the library's list. A service only proposes."""
        run = self._connection.execute
        confirmed = {row.key: row for row in run(_confirmed, {"keys": keys})}
        listed = defaultdict(list)
        for row in listed_under(self._connection, keys) if self.setup.list_size else ():
            listed[row.key].append(row)
        asks = self.setup.asks_services
        lookups = {row.key: row for row in run(_looked_up, {"keys": keys})} if asks else {}
        for key in keys:
            lookup = lookups.get(key)
            if match := confirmed.get(key) or (listed[key][0] if len(listed[key]) == 1 else None):
                state: State = "matched" if match.heading else "as_written"
                self._verdicts[key] = Verdict(state, match.heading, match.uri)
            else:
                is_answered = lookup and (lookup.candidates or not lookup.error)
                state = "unmatched" if is_answered or listed[key] or not asks else "not_checked"
                self._verdicts[key] = Verdict(state, lookup=lookup)


def _flags(unmatched: list[str], not_checked: list[str]) -> Iterator[Flag]:
    if unmatched:
        yield Flag(UNMATCHED, f"No authority record is matched to {_quoted(unmatched)}.")
    if not_checked:
        yield Flag(
            NOT_CHECKED, f"The authority service has not answered for {_quoted(not_checked)}."
        )


def _quoted(names: list[str]) -> str:
    first = ", ".join(f"“{name[:100]}”" for name in names[:MOST_NAMES_IN_A_FLAG])
    more = len(names) - MOST_NAMES_IN_A_FLAG
    return f"{first} and {more} more" if more > 0 else first
