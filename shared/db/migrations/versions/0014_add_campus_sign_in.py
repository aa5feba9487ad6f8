"""Add campus identities and the log of accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "account_log",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_account_log")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("account_log", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_account_log_at"), ["at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_account_log_subject_id"), ["subject", "id"], unique=False
        )

    op.create_table(
        "campus_identities",
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("identity", name=op.f("pk_campus_identities")),
        sa.UniqueConstraint("user_id", name=op.f("uq_campus_identities_user_id")),
    )
