"""Publish crawls, check their replay and take captures down."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "capture_takedowns",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("address_key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("record_id", sa.BigInteger(), nullable=True),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("lifted_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_capture_takedowns")),
    )
    with op.batch_alter_table("capture_takedowns", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_capture_takedowns_address_key"), ["address_key"], unique=False
        )

    op.create_table(
        "crawl_addresses",
        sa.Column("visit_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("crawl_id", sa.BigInteger(), nullable=False),
        sa.Column("edition", sa.BigInteger(), nullable=False),
        sa.Column("plan_id", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("address_key", sa.Text(), nullable=False),
        sa.Column("timeless_key", sa.Text(), nullable=True),
        sa.Column("captured_at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=True),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("visit_id", name=op.f("pk_crawl_addresses")),
    )
    with op.batch_alter_table("crawl_addresses", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_crawl_addresses_address_key"), ["address_key"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_crawl_addresses_crawl_id_kind_visit_id"),
            ["crawl_id", "kind", "visit_id"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_crawl_addresses_sha256"), ["sha256"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_crawl_addresses_timeless_key"), ["timeless_key"], unique=False
        )

    op.create_table(
        "crawl_replays",
        sa.Column("crawl_id", sa.BigInteger(), nullable=False),
        sa.Column("visit_id", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("picture_match", sa.Double(), nullable=True),
        sa.Column("text_match", sa.Double(), nullable=True),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("lacks", sa.Integer(), nullable=False),
        sa.Column("missing", sa.JSON(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("picture", sa.LargeBinary(), nullable=True),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("crawl_id", "visit_id", name=op.f("pk_crawl_replays")),
    )
    with op.batch_alter_table("crawl_replays", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_crawl_replays_crawl_id_score_visit_id"),
            ["crawl_id", "score", "visit_id"],
            unique=False,
        )

    op.create_table(
        "crawl_upkeep",
        sa.Column("crawl_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("indexed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("swept", sa.Text(), nullable=True),
        sa.Column("searched", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("crawl_id", name=op.f("pk_crawl_upkeep")),
    )
    with op.batch_alter_table("crawl_plans", schema=None) as batch_op:
        batch_op.add_column(sa.Column("access", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("embargo", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("summary", sa.Text(), nullable=True))

    with op.batch_alter_table("crawls", schema=None) as batch_op:
        batch_op.add_column(sa.Column("patched_id", sa.BigInteger(), nullable=True))
        batch_op.create_index(batch_op.f("ix_crawls_patched_id"), ["patched_id"], unique=False)
