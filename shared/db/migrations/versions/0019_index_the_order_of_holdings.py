"""Index the order of holdings."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    position = sa.text("(substr(value, 1, 200) || ' ' || value_hash || source_id)")
    op.create_index("ix_holdings_position", "holdings", [position])
    op.create_index("ix_holdings_source_id_position", "holdings", ["source_id", position])
