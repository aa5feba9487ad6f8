"""The files of ResourceSync dumps. Written by the publisher."""

from sqlalchemy import BigInteger, Column, Double, Table, Text

from accessio.shared.db.tables import metadata

package_files = Table(
    "package_files",
    metadata,
    Column("package_id", BigInteger, primary_key=True),
    Column("moment", BigInteger, primary_key=True),  # the package's, when this was asked for
    Column("base", Text, primary_key=True),  # of the addresses in its manifest
    Column("key", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("as_of", BigInteger, nullable=False),  # its content is at least this recent
    Column("built_at", Double, nullable=False),
)
