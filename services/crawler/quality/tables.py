"""How a crawl's pages replayed. The check can be made again from the WARCs."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from accessio.shared.db.tables import metadata

crawl_replays = Table(
    "crawl_replays",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("visit_id", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("score", Double, nullable=False),  # the lowest of the three shares
    Column("picture_match", Double),  # null for a page that was not crawled in the browser
    Column("text_match", Double),
    Column("requests", Integer, nullable=False),
    Column("lacks", Integer, nullable=False),
    Column("missing", JSON, nullable=False),
    Column("problem", Text),
    Column("picture", LargeBinary),
    Column("checked_at", Double, nullable=False),
    Index(None, "crawl_id", "score", "visit_id"),
)
