"""Format 2: a version's files and layers, and access."""

import logging

import sqlalchemy as sa
from alembic import op

from accessio.shared.records.mods.restrictions import restriction_in

revision = "0007"
down_revision = "0006"

versions = sa.table("versions", *map(sa.column, ("record_id", "number", "mods", "restriction")))
records = sa.table("records", sa.column("id"), sa.column("published_version"))


def upgrade() -> None:
    added = {
        "records": ("access", "embargo", "withdrawn_by"),
        "versions": ("given", "filename", "restriction"),
        "sources": ("embargo",),
        "publications": ("opens_on",),
    }
    for table, names in added.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.Text))
    for table, name, empty in (
        ("records", "further", "[]"),
        ("versions", "files", "[]"),
        ("publications", "files", "{}"),
    ):
        op.add_column(table, sa.Column(name, sa.JSON, nullable=False, server_default=empty))
    op.add_column("sources", sa.Column("access", sa.Text, nullable=False, server_default="public"))
    op.add_column("versions", sa.Column("edits", sa.JSON(none_as_null=True)))
    archived = sa.Column("archived", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("sources", archived)
    op.create_index(op.f("ix_publications_opens_on"), "publications", ["opens_on"])
    op.create_table(
        "record_files",
        sa.Column("sha256", sa.Text, primary_key=True),
        sa.Column("record_id", sa.BigInteger, primary_key=True),
    )
    op.create_index(op.f("ix_record_files_record_id"), "record_files", ["record_id"])
    op.execute(
        "INSERT INTO record_files (sha256, record_id) "
        "SELECT DISTINCT sha256, record_id FROM versions WHERE sha256 IS NOT NULL"
    )
    _close_restricted(op.get_bind())


def _close_restricted(tx: sa.Connection) -> None:
    v, closed = versions.c, []
    noted = sa.select(v.record_id, v.number, records.c.published_version)
    noted = noted.join_from(versions, records, records.c.id == v.record_id)
    for row in tx.execute(noted.where(sa.func.lower(v.mods).like("%restriction%"))).all():
        one = (v.record_id == row.record_id) & (v.number == row.number)
        if note := restriction_in(tx.scalars(sa.select(v.mods).where(one)).one()):
            tx.execute(versions.update().where(one).values(restriction=note))
            if row.number == row.published_version:
                closed.append(row.record_id)
    if closed:
        # As if an embargo had ended, which has the publisher and delivery look at them again.
        due = sa.text("UPDATE publications SET opens_on = '1970-01-01' WHERE record_id = :id")
        tx.execute(due, [{"id": record_id} for record_id in closed])
        logging.getLogger("accessio").warning(
            "The files of these records are no longer public, since their MODS restricts access: "
            "%s. `accessio records edit ID --set access=public` opens one.",
            ", ".join(map(str, sorted(closed))),
        )
