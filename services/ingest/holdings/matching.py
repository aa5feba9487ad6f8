"""What the library held before Accessio, so that a first run does not flood the queue."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest.preservation.list_manifests import HOLDINGS, MANIFESTS
from accessio.services.ingest.records.model import Sighting, address
from accessio.services.ingest.records.record_set import RecordSet
from accessio.services.ingest.records.versioning import MAYBE_HELD
from accessio.shared.db.database import storable, where_in
from accessio.shared.db.tables.records import holdings
from accessio.shared.db.upsert import newly_inserted, upsert
from accessio.shared.fetching.signed_addresses import unsigned
from accessio.shared.queue.messages.pipeline import DraftsMade, DropFiles
from accessio.shared.records.drafts import Draft, Flag
from accessio.shared.records.holdings import address_mark, holding_hash, is_address, name_mark
from accessio.shared.sources.runs import RowOutcome
from accessio.shared.sources.saved import load_saved

_h = holdings.c

Listed = tuple[DraftsMade, Draft]


def add_holdings(
    tx: Connection,
    values: Iterable[str],
    source_id: str | None,
    sha256s: Mapping[str, str] | None = None,
) -> int:
    """Addresses, file names or paths, for one source or for any. Returns how many were new.

    `sha256s` has the digests of those that are files at hand.
    """
    if source_id:
        load_saved(tx, source_id)
    given = {holding_hash(value): storable(value) for value in values if value.strip()}
    rows = [{"value_hash": h, "source_id": source_id or "", "value": v} for h, v in given.items()]
    added = len(newly_inserted(tx, _h.value_hash, rows))
    _note_digests(tx, source_id or "", sha256s or {})
    MANIFESTS.changed(tx, HOLDINGS)
    return added


def _note_digests(tx: Connection, source_id: str, sha256s: Mapping[str, str]) -> None:
    by_name = defaultdict(set)
    for value, sha256 in sha256s.items():
        by_name[holding_hash(value)].add(sha256)
    ours = holdings.select().filter_by(source_id=source_id)
    rows = [
        row._asdict() | {"sha256s": sorted(by_name[row.value_hash].union(row.sha256s or ()))}
        for row in where_in(tx, ours, _h.value_hash, by_name)
    ]
    upsert(tx, holdings, ["value_hash", "source_id"], rows)


def clear_holdings(
    tx: Connection, source_id: str | None, hashes: Collection[str] | None = None
) -> int:
    """Those with these hashes, or else all, of one source or of those for any."""
    if source_id:
        load_saved(tx, source_id)
    MANIFESTS.changed(tx, HOLDINGS)
    gone = holdings.delete().where(_h.source_id == (source_id or ""))
    if hashes is None:
        return tx.execute(gone).rowcount
    return len(where_in(tx, gone.returning(_h.value_hash), _h.value_hash, map(storable, hashes)))


def without_held(
    record_set: RecordSet, listed: Sequence[Listed]
) -> tuple[list[Listed], dict[str, list[str]]]:
    """Also, by key, the digests of the library's files that each of the rest may equal."""
    if not listed or not _has_holdings(record_set):
        return list(listed), {}
    names = [_hashes(draft) for _, draft in listed]
    found = _holdings_named(record_set, {name for own in names for name in own})
    distinct = {(name, d.key) for own, (_, d) in zip(names, listed, strict=True) for name in own}
    claimants = Counter(name for name, _ in distinct)
    remaining, copies, matched = [], {}, []
    for own, (made, draft) in zip(names, listed, strict=True):
        rivals = [found[name] for name in own if name in found]
        if sure := [
            row for row in rivals if _proves(record_set, row, draft, claimants[row.value_hash])
        ]:
            record_set.log.add(
                made.run_id, RowOutcome.ALREADY_HELD, f"The library holds {sure[0].value}.", draft
            )
            matched += [
                row._asdict() | {"matched_key_hash": _marks(record_set, row.value, draft)[0]}
                for row in sure
                if not row.matched_key_hash
            ]
            continue
        if rivals:
            draft = replace(draft, flags=(*draft.flags, Flag(MAYBE_HELD, _doubt(rivals[0]))))
            copies[draft.key] = [sha256 for row in rivals for sha256 in row.sha256s or ()]
        remaining.append((made, draft))
    _save(record_set, matched)
    return remaining, copies


def without_copies(record_set: RecordSet, batch: Sequence[Sighting]) -> list[Sighting]:
    """An address that gave the very bytes of a library's file is a holding from now on."""
    copies = [seen for seen in batch if seen.outcome.result == "held"]
    found = _holdings_named(record_set, {name for seen in copies for name in _hashes(seen.draft)})
    proven = {}
    for seen in copies:
        draft, url = seen.draft, seen.draft.parts[0].url
        record_set.log.add(
            seen.run_id, RowOutcome.ALREADY_HELD, "The library holds the same file.", draft
        )
        for row in (found[name] for name in _hashes(draft) if name in found):
            proven[holding_hash(url), row.source_id] = {
                "value_hash": holding_hash(url),
                "source_id": row.source_id,
                "value": storable(url),
                "matched_key_hash": address_mark(draft.date or ""),
            }
    _save(record_set, list(proven.values()))
    return [seen for seen in batch if seen.outcome.result != "held"]


def without_held_behind_pages(record_set: RecordSet, new: Sequence[Sighting]) -> list[Sighting]:
    """Of publications that have no record, those whose address did not lead to a holding.

    The address is then another name of that holding, so that later runs need no request.
    """
    if not new or not _has_holdings(record_set):
        return list(new)
    names = [_hashes_behind(seen) for seen in new]
    found = _holdings_named(record_set, {name for own in names for name in own})
    claimants = Counter(name for own in names for name in own)
    remaining, rows = [], {}
    for own, seen in zip(names, new, strict=True):
        draft, rivals = seen.draft, [found[name] for name in own if name in found]
        copies = [r for r in rivals if seen.document and seen.document.sha256 in (r.sha256s or ())]
        proven = (r for r in rivals if _proves(record_set, r, draft, claimants[r.value_hash]))
        if holding := next(iter(copies), None) or next(proven, None):
            url = draft.parts[0].url
            value = storable(url) if copies else holding.value
            mark = {"matched_key_hash": _marks(record_set, value, draft)[0]}
            page = {"value_hash": holding_hash(url), "value": value, "sha256s": None}
            for row in (
                holding._asdict() | page | mark,
                *[holding._asdict() | mark] * (not copies),
            ):
                rows[row["value_hash"], row["source_id"]] = row
            reason = f"The library holds {holding.value}."
            record_set.log.add(seen.run_id, RowOutcome.ALREADY_HELD, reason, draft)
            record_set.outgoing.append(DropFiles(sha256s=[one.sha256 for one in seen.documents]))
            continue
        if rivals:
            flags = (*draft.flags, Flag(MAYBE_HELD, _doubt(rivals[0])))
            seen = replace(seen, draft=replace(draft, flags=flags))
            _forget_pages_of(record_set, rivals)
        remaining.append(seen)
    _save(record_set, list(rows.values()))
    return remaining


def _forget_pages_of(record_set: RecordSet, disputed: Sequence[sa.Row[Any]]) -> None:
    """A second publication goes by the name, so the first to be fetched was no surer."""
    for holding in disputed:
        if holding.matched_key_hash and not is_address(holding.value):
            alike = {"source_id": holding.source_id, "matched_key_hash": holding.matched_key_hash}
            pages = holdings.delete().filter_by(**alike).where(_h.value_hash != holding.value_hash)
            if record_set.tx.execute(pages).rowcount:
                _save(record_set, [holding._asdict() | {"matched_key_hash": "disputed"}])


def _hashes_behind(seen: Sighting) -> list[str]:
    """The address and the names of its file, where the row did not give them."""
    if not (document := seen.document) or len(seen.draft.parts) != 1:
        return []
    url = unsigned(document.url or "")
    values = (document.url, url, unquote(url.partition("?")[0].rpartition("/")[2]))
    hashes = dict.fromkeys(holding_hash(v) for v in (*values, document.served_name) if v)
    # A name that the server gave has by now become the draft's.
    listed = _hashes(
        replace(seen.draft, filename="") if seen.draft.has_stand_in_name else seen.draft
    )
    return [name for name in hashes if name not in listed]


def _has_holdings(record_set: RecordSet) -> bool:
    ours = sa.exists().where(_h.source_id.in_(("", record_set.source_id)))
    return bool(record_set.tx.scalar(sa.select(ours)))


def _holdings_named(record_set: RecordSet, hashes: Collection[str]) -> dict[str, sa.Row[Any]]:
    ours = holdings.select().where(_h.source_id.in_(("", record_set.source_id)))
    rows = where_in(record_set.tx, ours, _h.value_hash, hashes)
    # The source's own holding comes last, and so outranks one for any source.
    return {row.value_hash: row for row in sorted(rows, key=lambda row: row.source_id)}


def _proves(record_set: RecordSet, holding: sa.Row[Any], draft: Draft, claimants: int) -> bool:
    """An address does. A file name does within its own source, while one publication has it.

    Either stands for the date that it was first listed with: current.pdf will be other issues.
    """
    if not is_address(holding.value) and (holding.sha256s or not holding.source_id):
        return False
    if holding.matched_key_hash:
        return holding.matched_key_hash in _marks(record_set, holding.value, draft)
    return is_address(holding.value) or claimants == 1


def _doubt(holding: sa.Row[Any]) -> str:
    if holding.sha256s:
        return f"The library holds {holding.value}, whose bytes are not the same."
    if holding.source_id or is_address(holding.value):
        return f"The library holds {holding.value}, but several publications go by it."
    return f"The library holds a file called {holding.value}, which may be another publisher's."


def _save(record_set: RecordSet, rows: list[dict[str, Any]]) -> None:
    if rows:
        upsert(record_set.tx, holdings, ["value_hash", "source_id"], rows)
        MANIFESTS.changed(record_set.tx, HOLDINGS)


def _marks(record_set: RecordSet, value: str, draft: Draft) -> tuple[str, str]:
    """What ties a holding to this publication: with its date, and without."""
    mark = (
        address_mark if is_address(value) else partial(name_mark, record_set.source_id, draft.key)
    )
    return mark(draft.date or ""), mark("")


def _hashes(draft: Draft) -> list[str]:
    """Its address, the name that we would give its file, and the publisher's name for it."""
    values = [draft.filename]
    if len(draft.parts) == 1 and (url := address(draft)):
        values = [url, draft.filename, unquote(url.partition("?")[0].rpartition("/")[2])]
    return list(dict.fromkeys(holding_hash(value) for value in values if value))
