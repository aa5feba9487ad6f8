"""What runs remember of detail pages, and their doubts."""

from sqlalchemy import (
    JSON,
    Column,
    Double,
    Integer,
    Table,
    Text,
)

from accessio.shared.db.tables import metadata, wait

# The row that each detail page gave within the last day.
detail_pages = Table(
    "detail_pages",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("link_hash", Text, primary_key=True),  # of the sitemap, the link and its listing row
    Column("read_at", Double, nullable=False, index=True, info=wait()),
    Column("row", JSON, nullable=False),
)

# Where a run's rows and the publisher's page seemed to disagree.
run_doubts = Table(
    "run_doubts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", Text, nullable=False, index=True),
    Column("message", Text, nullable=False),
)

# Doubts that staff have looked into. They stay quiet for as long as later runs only repeat them.
dismissed_doubts = Table(
    "dismissed_doubts",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("mark", Text, primary_key=True),
)
