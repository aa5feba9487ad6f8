"""Crawls. Written by the crawler."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    text,
)

from accessio.shared.tables import Serial, metadata, wait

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
)

# Hosts are dealt into shares, and one worker at a time holds a share.
crawl_shares = Table(
    "crawl_shares",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("share", Integer, primary_key=True),
    Column("holder", Text),  # a row exists while the share's message does
)

crawl_seeds = Table(
    "crawl_seeds",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("status", Integer),
    Column("location", Text),
    Column("problem", Text),
    Column("urls", BigInteger, nullable=False, server_default="0"),
    Column("bytes", BigInteger, nullable=False, server_default="0"),
    Column("errors", BigInteger, nullable=False, server_default="0"),
    Column("began", Double),  # on the crawl's `seconds`
)

crawl_hosts = Table(
    "crawl_hosts",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("origin", Text, primary_key=True),
    Column("share", Integer, nullable=False),
    Column("queued", BigInteger, nullable=False, server_default="0"),
    Column("not_before", Double, nullable=False, server_default="0", info=wait()),
    Column("robots", LargeBinary),
    Index(
        None,
        "crawl_id",
        "share",
        sqlite_where=text("queued > 0"),
        postgresql_where=text("queued > 0"),
    ),
)

# Every address discovered: queued, refused for a reason, or, with neither, dealt with.
crawl_urls = Table(
    "crawl_urls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("crawl_id", BigInteger, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("queue", Text),  # the origin
    Column("reason", Text),
    Column("url", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("via", Text, nullable=False),
    Column("seed", Integer, nullable=False),
    Column("deferrals", Integer, nullable=False, server_default="0"),  # for a host's long pause
    Index(None, "crawl_id", "key", unique=True),
    Index(
        None,
        "crawl_id",
        "queue",
        "id",
        sqlite_where=text("queue IS NOT NULL"),
        postgresql_where=text("queue IS NOT NULL"),
    ),
)

crawl_visits = Table(
    "crawl_visits",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("crawl_id", BigInteger, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("seed", Integer, nullable=False),
    # These three describe the content, so after a 304 they are those of the copy held.
    Column("status", Integer, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("content", Text),
    Column("troubled", Boolean, nullable=False),
    Column("visit", LargeBinary, nullable=False),
    Column("links", LargeBinary),
    Index(None, "crawl_id", "id"),
    Index(None, "crawl_id", "key"),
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
