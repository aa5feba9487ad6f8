"""What is new, changed or withdrawn since a destination's last batch."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest.destinations.register import Destination
from accessio.services.ingest.destinations.rules import Change, Entry, entry_for
from accessio.services.ingest.destinations.tables import destination_batches, destination_entries
from accessio.shared.db.database import Row, freeze
from accessio.shared.db.tables.records import records
from accessio.shared.errors import BadInput
from accessio.shared.records.access import Aspect, may_see
from accessio.shared.records.items import Item, every_item

_b, _e = destination_batches.c, destination_entries.c


class Changes(NamedTuple):
    since: int  # the last batch that was handed over
    entries: list[Entry]  # withdrawals first
    sizes: dict[int, int]  # by record, the bytes of the files that would go


def changes_for(connection: Connection, destination: Destination) -> Changes:
    """A record that was sent is followed from then on, even if its source is no longer chosen."""
    freeze(connection)
    since = last_handed_over(connection, destination.id)
    held, links_back = _held(connection, destination.id, since), destination.links_back
    chosen = records.c.source_id.in_(destination.sources) if destination.sources else sa.true()
    was_sent = records.c.id.in_(sa.select(_e.record_id).filter_by(destination_id=destination.id))
    entries, sizes = [], {}
    for found in every_item(connection, may_see(Aspect.DESCRIPTION), chosen | was_sent):
        item = found if links_back else replace(found, terms=found.terms.with_addresses_of(None))
        if _takes(destination, item, item.id in held):
            sent = held.pop(item.id, None)
            if links_back and sent and sent.terms.address and not item.terms.address:
                raise BadInput(
                    "ACCESSIO_PUBLIC_URL is not set, so every record would lose the links that it "
                    "was sent with."
                )
            if entry := entry_for(sent, item):
                entries.append(entry)
                files = () if destination.is_marc else item.open_files.values()
                sizes[item.id] = sum(file.size for file in files)
    withdrawn = [entry for _, sent in sorted(held.items()) if (entry := entry_for(sent, None))]
    return Changes(since, withdrawn + entries, sizes)


def last_handed_over(connection: Connection, destination_id: str) -> int:
    last = sa.select(sa.func.max(_b.number)).where(_b.handed_over_at.is_not(None))
    return connection.scalar(last.where(_b.destination_id == destination_id)) or 0


def entries_of(rows: Iterable[Row]) -> list[Entry]:
    return msgspec.convert(list(rows), list[Entry], from_attributes=True)


def _takes(destination: Destination, item: Item, is_held: bool) -> bool:
    is_chosen = is_held or not destination.sources or item.source_id in destination.sources
    return is_chosen and bool(item.open_files or not destination.needs_file)


def _held(connection: Connection, destination_id: str, until: int) -> dict[int, Entry]:
    given = destination_entries.select().where(
        _e.destination_id == destination_id, _e.batch <= until, ~_e.left_out
    )
    latest = {row.record_id: row for row in connection.execute(given.order_by(_e.batch))}
    kept = entries_of(row for row in latest.values() if row.change != Change.WITHDRAWN)
    return {entry.record_id: entry for entry in kept}
