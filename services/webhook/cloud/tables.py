"""What is known of the Web Scraper Cloud account. Written by the webhook service."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Table, Text

from accessio.shared.db.tables import metadata, wait

# Jobs as they were when fetched or queued, so that a poll asks only for what has changed.
cloud_jobs = Table(
    "cloud_jobs",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("row_count", BigInteger, nullable=False),
)

# One row: replicas share the account's rate limit and its poll.
cloud_account = Table(
    "cloud_account",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("calls", JSON, nullable=False),  # when each recent call was made
    Column("paused_until", Double, nullable=False, info=wait()),
    Column("polled_at", Double, nullable=False, info=wait()),
)
