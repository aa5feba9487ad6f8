"""Index dates by source."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    columns = ["source_id", "sort_date", "id"]
    op.create_index(op.f("ix_records_source_id_sort_date_id"), "records", columns)
