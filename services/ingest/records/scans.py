"""The flag of a scan. It comes of reading the file after its arrival, and so is in no version."""

import sqlalchemy as sa

from accessio.shared.db.tables.records import versions
from accessio.shared.db.tables.search import file_copies
from accessio.shared.derivatives.backlog import CopyStatus

SCAN = "scan"

_c = file_copies.c
_OF_VERSION = (_c.sha256 == versions.c.sha256) & _c.is_scan
_SAID = {
    CopyStatus.WAITING: "It gets a searchable copy where Tesseract is installed.",
    CopyStatus.MADE: "It has a searchable copy, whose words a machine has read and may have wrong.",
    CopyStatus.NEEDLESS: "No words were recognised in it.",
}

# For a query that has a version.
IS_SCAN = sa.exists().where(_OF_VERSION).label("is_scan")
# A status, or what went wrong.
SCAN_STATE = (
    sa.select(sa.case((_c.status == CopyStatus.FAILED, _c.problem), else_=_c.status))
    .where(_OF_VERSION)
    .label("scan")
)


def scan_flags(state: str | None) -> list[dict[str, str]]:
    if state is None:
        return []
    said = next((said for status, said in _SAID.items() if status == state), f"{state}.")
    return [{"code": SCAN, "message": f"The file is a scan. {said}"}]
