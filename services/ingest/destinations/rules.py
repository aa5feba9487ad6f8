"""What a destination is owed, and what of an earlier batch may still leave. All pure."""

from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from accessio.shared.db.tables import short_hash
from accessio.shared.records.items import Item, Terms

FILES_CLOSED = "Its files have been closed since they were sent. Remove them at the destination."


class Change(StrEnum):
    NEW = auto()
    CHANGED = auto()
    WITHDRAWN = auto()


class Entry(Struct, frozen=True, kw_only=True):
    """One record in one batch."""

    record_id: int
    change: Change
    version: int
    digest: str
    terms: Terms
    note: str = ""
    left_out: bool = False


def digest_of(item: Item) -> str:
    files = (f"{file.number} {file.sha256} {file.label} {file.url}" for file in item.files)
    return short_hash(item.mods, *files)


def entry_for(sent: Entry | None, item: Item | None) -> Entry | None:
    """`sent` is what the destination holds of a record, and `item` what it may hold now."""
    if item is None:
        return sent and replace(sent, change=Change.WITHDRAWN, note="")
    digest = digest_of(item)
    if sent and (sent.digest, sent.terms) == (digest, item.terms):
        return None
    have_closed = sent and item.files and sent.terms.is_open and not item.terms.is_open
    return Entry(
        record_id=item.id,
        change=Change.CHANGED if sent else Change.NEW,
        version=item.version,
        digest=digest,
        terms=item.terms,
        note=FILES_CLOSED if have_closed else "",
    )


def as_listed(entry: Entry, then: Item | None, now: Item | None) -> Item | str:
    """The record as its batch had it, but no more open than it is now. Or why it cannot leave."""
    if entry.left_out:
        return entry.note
    if now is None:
        return "It is no longer public, and was left out."
    if then is None or then.version > now.version or digest_of(then) != entry.digest:
        return "That version was withdrawn or its approval undone, and it was left out."
    was, is_now = entry.terms, now.terms
    if was.is_open > is_now.is_open or was.is_open_on_campus > is_now.is_open_on_campus:
        return replace(then, terms=is_now.with_addresses_of(was))
    return replace(then, terms=was)
