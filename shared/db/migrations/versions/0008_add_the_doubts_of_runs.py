"""Add the doubts of runs."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "run_doubts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_run_doubts")),
    )
    with op.batch_alter_table("run_doubts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_run_doubts_run_id"), ["run_id"], unique=False)
