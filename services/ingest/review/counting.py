"""How many records a search finds."""

from sqlalchemy import Connection

from accessio.services.ingest.records.searching import Search, count_matching

# A list's count must not take longer as the collection grows.
MOST_MATCHES = 10_000


def count_matches(connection: Connection, search: Search) -> dict[str, int]:
    return {"count": count_matching(connection, search, MOST_MATCHES), "most": MOST_MATCHES}
