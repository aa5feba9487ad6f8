"""Add the register and finding aids."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "accessions",
        sa.Column("record_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("is_waiting", sa.Boolean(), nullable=False),
        sa.Column("pages", sa.BigInteger(), nullable=False),
        sa.Column("bytes", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("record_id", name=op.f("pk_accessions")),
    )
    with op.batch_alter_table("accessions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_accessions_day"), ["day"], unique=False)

    op.create_table(
        "alterations",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("before", sa.Integer(), nullable=False),
        sa.Column("noticed_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=True),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("record_id", "version", "is_public", name=op.f("pk_alterations")),
    )
    with op.batch_alter_table("alterations", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_alterations_is_public_noticed_at_record_id"),
            ["is_public", "noticed_at", "record_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_alterations_is_public_source_id_noticed_at_record_id"),
            ["is_public", "source_id", "noticed_at", "record_id"],
            unique=False,
        )

    op.create_table(
        "file_comparisons",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("after", sa.Text(), nullable=False),
        sa.Column("before_type", sa.Text(), nullable=False),
        sa.Column("after_type", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("passages", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("record_id", "before", "after", name=op.f("pk_file_comparisons")),
    )
    with op.batch_alter_table("file_comparisons", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_file_comparisons_result"), ["result"], unique=False)

    op.create_table(
        "presences",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=True),
        sa.Column("first_missed_at", sa.Double(), nullable=True),
        sa.Column("last_missed_at", sa.Double(), nullable=True),
        sa.Column("missed_days", sa.Integer(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("gone_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("record_id", "digest", name=op.f("pk_presences")),
    )
    with op.batch_alter_table("presences", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_presences_gone_at_record_id"), ["gone_at", "record_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_presences_source_id_gone_at_record_id"),
            ["source_id", "gone_at", "record_id"],
            unique=False,
        )

    op.create_table(
        "record_addresses",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key", "record_id", "version", name=op.f("pk_record_addresses")),
    )
    with op.batch_alter_table("record_addresses", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_record_addresses_record_id"), ["record_id"], unique=False
        )

    op.create_table(
        "serial_issues",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("serial", sa.Text(), nullable=False),
        sa.Column("serial_title", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("date", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("record_id", "version", name=op.f("pk_serial_issues")),
    )
    with op.batch_alter_table("serial_issues", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_serial_issues_serial_date_record_id"),
            ["serial", "date", "record_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_serial_issues_source_id_record_id"),
            ["source_id", "record_id"],
            unique=False,
        )

    op.create_table(
        "unindexed_records",
        sa.Column("record_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("record_id", name=op.f("pk_unindexed_records")),
    )
    op.execute("INSERT INTO unindexed_records (record_id) SELECT id FROM records")
