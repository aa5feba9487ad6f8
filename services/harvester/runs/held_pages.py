"""Says when a routine run may stop paging: at a page whose documents are all held."""

from sqlalchemy import Connection

from accessio.services.harvester.runs.detail_pages import cell_hashes, stated_dates
from accessio.shared.db.database import where_in
from accessio.shared.records import queries as record_queries
from accessio.shared.records.drafts import Row
from accessio.shared.records.holdings import address_mark, holding_hash, is_address, name_mark
from accessio.shared.records.statuses import RecordStatus


class HeldPages:
    """Only once a run has passed the newest record, since some lists put the oldest first.

    Which of the library's holdings is the newest is not known, so they count only on a page
    that itself runs from newer to older.
    """

    def __init__(self, source_id: str) -> None:
        self._source_id = source_id
        self._newest: str | None = None
        self._passed_newest = False
        self._latest_met = ""

    def judge(self, connection: Connection, rows: list[Row]) -> bool:
        if self._newest is None:
            self._newest = record_queries.newest_listed_date(connection, self._source_id)
        cells = [cell_hashes(row) for row in rows]
        held = {
            found.address_hash: found.sort_date
            for found in record_queries.at_addresses(
                connection, self._source_id, set().union(*cells)
            )
            # Where a record has come back, more may have.
            if (found.has_document or found.status != RecordStatus.PENDING) and not found.gone_at
        }
        self._passed_newest |= bool(self._newest) and self._newest in held.values()
        self._latest_met = max([self._latest_met, *held.values()])
        dates = [max((held[cell] for cell in own if cell in held), default=None) for own in cells]
        if None not in dates:
            return self._passed_newest
        return self._ends_in_holdings(connection, rows, dates)

    def _ends_in_holdings(
        self, connection: Connection, rows: list[Row], recorded: list[str | None]
    ) -> bool:
        matched = record_queries.matched_holdings(self._source_id)
        ours = matched.select()
        if connection.execute(ours.limit(1)).first() is None:
            return False
        marks = [self._marks(row) for row in rows]
        addresses = {address for own in marks for address, _ in own if address}
        names = {mark for own in marks for address, mark in own if not address}
        found = {tuple(row) for row in where_in(connection, ours, matched.c.value_hash, addresses)}
        by_name = where_in(connection, ours, matched.c.matched_key_hash, names)
        found |= {("", mark) for _, mark in by_name}
        dates = [
            date or max((own[mark] for mark in own.keys() & found), default="")
            for date, own in zip(recorded, marks, strict=True)
        ]
        self._latest_met = max(self._latest_met, *dates)
        descends = dates[0] > dates[-1] and dates == sorted(dates, reverse=True)
        return all(dates) and descends and self._latest_met >= (self._newest or "")

    def _marks(self, row: Row) -> dict[tuple[str, str], str]:
        """Dates, by the address (none for a file name) and mark that the row's holding may have."""
        texts = [cell for cell in row.values() if isinstance(cell, str)]
        marks = {}
        for date in set(stated_dates(row)):
            for text in texts:
                marks["", name_mark(self._source_id, text, date)] = date
                if is_address(text):
                    marks[holding_hash(text), address_mark(date)] = date
        return marks
