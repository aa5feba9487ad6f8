"""Whether a file that was met elsewhere, as in a crawl, is one that staff have closed."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables.finding_aids import record_addresses
from accessio.shared.db.tables.records import record_files, records, versions, with_version
from accessio.shared.records.access import Aspect, may_see
from accessio.shared.records.editions import editions_of
from accessio.shared.records.files import files_of

_r, _v = records.c, versions.c


def is_closed_file(connection: Connection, sha256: str, key: str | None, on_campus: bool) -> bool:
    """Whether staff have closed or withdrawn a record that had these bytes or this address key."""
    shown = with_version(sa.func.coalesce(_r.published_version, _r.version))
    by_bytes = sa.select(record_files.c.record_id).filter_by(sha256=sha256)
    holders = sa.union(by_bytes, sa.select(record_addresses.c.record_id).filter_by(key=key))
    is_closed = ~may_see(Aspect.FILES, on_campus=on_campus) | _r.withdrawn_by.is_not(None)
    query = sa.select(_r.id).select_from(shown).where(_r.id.in_(holders), is_closed)
    return connection.scalar(query.limit(1)) is not None or any(
        _was_withdrawn(connection, record_id, sha256)
        for record_id in connection.scalars(by_bytes).all()
    )


def _was_withdrawn(connection: Connection, record_id: int, sha256: str) -> bool:
    """With every edition that had it, although a correction may be public now."""
    held = sa.select(*_v["number", "sha256", "size", "url", "files"]).filter_by(record_id=record_id)
    having = {
        version.number
        for version in connection.execute(held)
        if any(file.sha256 == sha256 for file in files_of(version))
    }
    published = [one for one in editions_of(connection, record_id) if one.number in having]
    return bool(published) and all(one.is_withdrawn for one in published)
