"""Gives each record a file name of its own. When two want one, the later gets a suffix."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.records.model import Record
from accessio.shared.db.database import in_chunks
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records


def path_hash(s3_path: str, filename: str) -> str:
    # Without case, since an export may land on a disk that ignores it.
    return short_hash(s3_path.strip("/").casefold(), filename.casefold())


def paths_of(s3_path: str, filename: str) -> tuple[str, str]:
    """Where a record's PDF and MODS lie in a delivery, an export or a ZIP file."""
    pdf = f"{s3_path.strip('/')}/{filename}".lstrip("/")
    return pdf, pdf.removesuffix(".pdf") + ".xml"


def numbered(filename: str, place: int) -> str:
    return filename if place == 1 else f"{filename.removesuffix('.pdf')}_{place}.pdf"


def assign_filenames(tx: Connection, new: Sequence[Record], reserved: set[Record]) -> None:
    """The `reserved` records want a name that one of the library's own files has."""
    for record in new:
        record.wanted_path_hash = path_hash(record.s3_path, record.filename)
    wanted = records.c.wanted_path_hash
    claimants: Counter[str] = Counter()
    for chunk in in_chunks(list({record.wanted_path_hash for record in new})):
        counts = sa.select(wanted, sa.func.count()).where(wanted.in_(chunk)).group_by(wanted)
        for name, count in tx.execute(counts):
            claimants[name] = count
    waiting, given = list(new), set[str]()
    while waiting:
        for record in waiting:
            name = record.wanted_path_hash
            claimants[name] = max(claimants[name], record in reserved) + 1
            record.filename = numbered(record.draft.filename, claimants[name])
            record.path_hash = path_hash(record.s3_path, record.filename)
        given |= taken(tx, [record.path_hash for record in waiting])
        unlucky = []
        for record in waiting:
            if record.path_hash in given:
                unlucky.append(record)
            given.add(record.path_hash)
        waiting = unlucky


def taken(tx: Connection, hashes: Sequence[str]) -> set[str]:
    held = sa.select(records.c.path_hash)
    chunks = in_chunks(hashes)
    return {h for chunk in chunks for h in tx.scalars(held.where(records.c.path_hash.in_(chunk)))}
