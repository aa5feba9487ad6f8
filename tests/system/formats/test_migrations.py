"""A new database is made straight from the tables. It must equal one that was migrated."""

import pytest
import sqlalchemy as sa

from accessio.shared.db import schema
from accessio.shared.db.database import Database
from accessio.shared.db.tables import whole_schema
from accessio.shared.errors import BadInput


def shape(tx):
    inspector = sa.inspect(tx)

    def of(table):
        columns = [
            (c["name"], str(c["type"]), c["nullable"], c["default"])
            for c in inspector.get_columns(table)
        ]
        indexes = [
            (
                i["name"],
                i["column_names"],
                i["unique"],
                list(map(str, i.get("dialect_options", {}))),
            )
            for i in inspector.get_indexes(table)
        ]
        unique = [u["column_names"] for u in inspector.get_unique_constraints(table)]
        key = inspector.get_pk_constraint(table)["constrained_columns"]
        return sorted(columns), sorted(indexes), sorted(unique), key

    return {table: of(table) for table in inspector.get_table_names() if table != "alembic_version"}


@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection")  # Postgres shows those
def test_the_migrations_give_the_tables(either_database, settings):
    database = Database(settings)
    with database.writing() as tx:
        fresh = shape(tx)
        whole_schema().drop_all(tx)
        tx.exec_driver_sql("DROP TABLE alembic_version")
        schema.migrate(tx)
        assert shape(tx) == fresh and schema.is_current(tx)
    database.close()


def test_a_database_from_a_newer_release_is_refused(settings):
    database = Database(settings)
    with database.writing() as tx:
        tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    database.close()
    with pytest.raises(BadInput, match="newer Accessio"):
        Database(settings)
