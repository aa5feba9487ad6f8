"""Creates and upgrades the database's schema."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables import whole_schema
from accessio.shared.db.tables.installation import installation
from accessio.shared.errors import BadInput

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")
# The newest migration, known without Alembic so that a start with nothing to do is quick.
HEAD = max(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))

_stamp = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


def is_current(connection: Connection) -> bool:
    return _revision(connection) == HEAD


def upgrade(tx: Connection) -> None:
    """The caller holds the lock that keeps replicas from doing this together."""
    revision = _revision(tx)
    if revision is None:
        whole_schema().create_all(tx, checkfirst=False)
        tx.execute(installation.insert().values(id=secrets.token_hex(16)))
        _stamp.create(tx)
        tx.execute(_stamp.insert().values(version_num=HEAD))
    elif revision > HEAD:
        raise BadInput(
            f"The database has format {revision}, from a newer Accessio than this one "
            f"(format {HEAD}). Upgrade Accessio."
        )
    elif revision < HEAD:
        migrate(tx)


def migrate(tx: Connection) -> None:
    from alembic import command

    command.upgrade(alembic_config(tx), "head")


def alembic_config(tx: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _revision(connection: Connection) -> str | None:
    if not connection.dialect.has_table(connection, _stamp.name):
        return None
    revision: str | None = connection.scalar(sa.select(_stamp.c.version_num))
    return revision
