"""A crawl's seeds, hosts, frontier and visits."""

from sqlalchemy import (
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

from accessio.shared.db.tables import Serial, metadata, wait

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
