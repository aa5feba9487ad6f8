"""The spreadsheet of records, with every field."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.batches.orders import Values
from accessio.services.ingest.batches.sheet_cells import COLUMNS, EDITABLE, cell_of, check_cell
from accessio.services.ingest.records import views
from accessio.services.ingest.records.searching import Search, matching
from accessio.services.ingest.review.editing import OWN
from accessio.shared.db.database import in_chunks, settings_of
from accessio.shared.db.tables.records import records, versions
from accessio.shared.public.links import public_link
from accessio.shared.records.mods.fields import values_of
from accessio.shared.tabular.csv_writing import csv_line
from accessio.shared.tabular.xlsx_writing import write_xlsx

ROWS_AT_ONCE = 500
WIDTHS = {
    **dict.fromkeys(("id", "version"), 8),
    **dict.fromkeys(("title", "abstract"), 50),
    **dict.fromkeys(("names", "subject", "filename", "link", "publisher", "series"), 30),
}


class Shown(NamedTuple):
    id: int
    revision: int
    created_at: float
    values: Values
    cells: dict[str, str]


def shown_records(
    connection: Connection, ids: Sequence[int], published: bool = False, base: str = ""
) -> Iterator[Shown]:
    settings = settings_of(connection)
    described = sa.select(records.c.id, versions.c.mods).select_from(views.which_version(published))
    for some in in_chunks(ids, ROWS_AT_ONCE):
        # The revision first: if the record changes between the two, the batch then refuses it.
        summaries = views.summaries(connection, some, published)
        found = connection.execute(described.where(records.c.id.in_(some)))
        mods = {row.id: row.mods for row in found}
        for record in (each for each in summaries if each["id"] in mods):
            values = values_of(mods[record["id"]])
            values |= {name: list(filter(None, [record[name]])) for name in OWN}
            cells = {column: cell_of(name, values[name]) for column, name in EDITABLE.items()}
            for name in ("id", "source", "status", "version", "url", "sha256"):
                cells[name] = str(record[name] or "")
            cells["flags"] = " ".join(flag["message"] for flag in record["flags"])
            is_public = record["published_version"] and record["access"] != "staff"
            cells["link"] = public_link(settings, record["id"], base=base) if is_public else ""
            yield Shown(record["id"], record["revision"], record["created_at"], values, cells)


def write_sheet(
    connection: Connection, search: Search, path: Path, workbook: bool, base: str = ""
) -> int:
    """Returns the number of records. `base` starts their links where no public address is set."""
    views.find_ids(connection, search, None, 1)  # refuses a misspelt source or flag
    ids = matching(connection, search)

    def rows() -> Iterator[list[str]]:
        for shown in shown_records(connection, ids, search.published, base):
            cells = shown.cells
            cells["check"] = check_cell(cells, shown.id, shown.created_at, workbook)
            yield [cells[column] for column in COLUMNS]

    if workbook:
        write_xlsx(path, "Records", COLUMNS, rows(), WIDTHS)
    else:
        # The mark tells Excel that this is UTF-8.
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            file.write(csv_line(COLUMNS))
            file.writelines(map(csv_line, rows()))
    return len(ids)
