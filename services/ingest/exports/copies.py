"""What a version consists of in a delivery, an export or a ZIP file."""

import hashlib
from typing import NamedTuple

from accessio.services.ingest.records.filenames import paths_of
from accessio.shared.db.database import Row
from accessio.shared.records.access import notice_in_mods
from accessio.shared.records.files import File, files_of
from accessio.shared.records.mods import indented
from accessio.shared.records.mods.provenance import with_provenance


class Copy(NamedTuple):
    record_id: int
    sha256: str
    mods: bytes | None = None  # else it is the stored document with this digest


def outgoing_mods(row: Row) -> str:
    """`row` has the columns of `queries.OUTGOING`, here and below."""
    return indented(with_provenance(row.mods, files_of(row), notice_in_mods(row), row.pages))


def placed_files(row: Row) -> dict[str, File]:
    return {paths_of(row.s3_path, f.named_after(row.filename))[0]: f for f in files_of(row)}


def copies_of(row: Row, *, with_files: bool = True) -> dict[str, Copy]:
    """By path, the MODS last."""
    files = placed_files(row) if with_files else {}
    copies = {path: Copy(row.id, file.sha256) for path, file in files.items()}
    mods = outgoing_mods(row).encode()
    copies[paths_of(row.s3_path, row.filename)[1]] = Copy(
        row.id, hashlib.sha256(mods).hexdigest(), mods
    )
    return copies
