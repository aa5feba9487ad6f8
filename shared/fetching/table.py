"""Which processes are fetching from which host. Written by every fetcher, for itself."""

from sqlalchemy import Column, Double, Integer, Table, Text

from accessio.shared.db.tables import metadata

host_turns = Table(
    "host_turns",
    metadata,
    Column("host", Text, primary_key=True),
    Column("fetcher", Text, primary_key=True),
    Column("turn_since", Double),  # set in at most one live row of a host
    Column("waiting_since", Double),
    Column("connections", Integer, nullable=False),  # open when the turn was given up, or fewer
    Column("last_start", Double, nullable=False),
    Column("paused_until", Double, nullable=False),
    # A killed process stops renewing this, and then counts no more.
    Column("expires_at", Double, nullable=False),
)
