"""Seed lists, crawls and their files. Written by the crawler."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from accessio.shared.db.tables import Serial, metadata, wait

# A seed list with its limits and schedule. Each of its crawls is compared with the one before.
crawl_plans = Table(
    "crawl_plans",
    metadata,
    Column("id", Text, primary_key=True),
    Column("plan", LargeBinary, nullable=False),
    Column("seeds", Integer, nullable=False),
    Column("cron", Text),
    Column("timezone", Text, nullable=False),
    Column("next_at", Double, index=True),
    Column("after", JSON, nullable=False),  # what is done with each finished crawl
    Column("title", Text),  # in any script, unlike the id, which names files
    # As a collection. Without an access level it is not published.
    Column("access", Text),
    Column("embargo", Text),
    Column("summary", Text),
)

crawls = Table(
    "crawls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("plan_id", Text, nullable=False, index=True),
    Column("name", Text, nullable=False, unique=True),
    Column("previous_id", BigInteger),
    Column("status", Text, nullable=False),  # running, paused, finishing or finished
    Column("ending", Text),  # why it ended early
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("worked_at", Double, nullable=False, info=wait()),
    Column("seconds", Double, nullable=False),  # without pauses
    Column("totals", JSON, nullable=False),
    Column("timeline", JSON, nullable=False),
    Column("widened", JSON, nullable=False),  # scope prefixes from seeds that redirected
    Column("summary", JSON(none_as_null=True)),
    Column("deliveries", JSON, nullable=False),
    Column("plan", LargeBinary, nullable=False),  # as it was at the start
    Column("patched_id", BigInteger, index=True),  # of a patch: the crawl that it completes
)


crawl_warcs = Table(
    "crawl_warcs",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("captures", Integer, nullable=False),
)

# In a store, which cannot append, a WARC is in pieces until its crawl ends.
crawl_pieces = Table(
    "crawl_pieces",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("offset", BigInteger, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("key", Text, nullable=False),
    Column("key_offset", BigInteger, nullable=False),
)


# These two can be made again from a finished crawl's visits and WARCs.
crawl_addresses = Table(
    "crawl_addresses",
    metadata,
    Column("visit_id", BigInteger, primary_key=True, autoincrement=False),
    Column("crawl_id", BigInteger, nullable=False),
    Column("edition", BigInteger, nullable=False),  # its crawl, or the one that it patches
    Column("plan_id", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("address_key", Text, nullable=False, index=True),
    Column("timeless_key", Text, index=True),  # of an address that holds the time of asking
    Column("captured_at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("content", Text),  # as in crawl_visits
    Column("sha256", Text, index=True),  # of a document
    Index(None, "crawl_id", "kind", "visit_id"),
)

crawl_upkeep = Table(
    "crawl_upkeep",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True, autoincrement=False),
    Column("indexed", BigInteger, nullable=False, server_default="0"),  # up to this visit's id
    Column("swept", Text),  # which takedowns have been applied
    Column("searched", BigInteger, nullable=False, server_default="0"),  # as `indexed`
)
