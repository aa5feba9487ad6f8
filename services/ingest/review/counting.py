"""How many records a search finds."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.records.searching import Search, matching

# A list's count must not take longer as the collection grows.
MOST_MATCHES = 10_000


def count_matches(connection: Connection, search: Search) -> dict[str, int]:
    found = matching(connection, search, MOST_MATCHES)[0].limit(MOST_MATCHES).subquery()
    count = connection.scalar(sa.select(sa.func.count()).select_from(found))
    return {"count": count or 0, "most": MOST_MATCHES}
