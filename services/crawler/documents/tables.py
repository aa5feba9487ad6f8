"""What was read of a crawl's documents. It can be read again from the WARCs."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from accessio.shared.db.tables import metadata

crawl_documents = Table(
    "crawl_documents",
    metadata,
    Column("crawl_id", BigInteger, primary_key=True),
    Column("key", BigInteger, primary_key=True),  # as in crawl_visits
    Column("id", BigInteger, nullable=False),  # of its visit
    Column("url", Text, nullable=False),
    Column("link", Text, nullable=False),  # the address that redirected to it, or else its own
    Column("page", Text, nullable=False),  # that has the link
    Column("link_text", Text, nullable=False),
    Column("page_title", Text, nullable=False),  # of a page that has no other document
    Column("site_name", Text, nullable=False),
    Column("cited", JSON(none_as_null=True)),  # proposals.Proposed, by that page's citation tags
    Column("captured_at", Double, nullable=False),
    Column("name", Text, nullable=False),
    Column("extension", Text),  # null for what turned out to be no document
    Column("size", BigInteger, nullable=False),
    Column("title", Text),  # proposed from the file
    Column("copy", JSON(none_as_null=True)),  # brought.WarcCopy
    Column("problem", Text),  # why there is no copy
)
