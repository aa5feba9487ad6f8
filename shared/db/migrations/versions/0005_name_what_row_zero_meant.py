"""In queued work, say outright what row 0 stood for: a recheck, or a problem with no row."""

from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

messages = sa.table(
    "messages",
    sa.column("id"),
    sa.column("kind"),
    sa.column("published_at"),
    sa.column("body", sa.LargeBinary),
)
staged = sa.table("staged_changes", sa.column("id"), sa.column("sighting", sa.JSON))
KINDS = ("RowsReceived", "DraftsMade", "CaptureDocument", "DocumentCaptured", "RefillDraft")


def upgrade() -> None:
    tx = op.get_bind()
    settled = messages.update().where(messages.c.kind == "RunSettled")
    tx.execute(settled.values(kind="RunJudged", published_at=None))
    for number in tx.scalars(sa.select(messages.c.id).where(messages.c.kind.in_(KINDS))).all():
        one = messages.c.id == number
        fields = msgspec.msgpack.decode(tx.scalars(sa.select(messages.c.body).where(one)).one())
        if _spell_out(fields.get("captured", fields)):
            tx.execute(messages.update().where(one).values(body=msgspec.msgpack.encode(fields)))
    for row in tx.execute(staged.select()).all():
        if _spell_out(row.sighting):
            tx.execute(staged.update().where(staged.c.id == row.id).values(sighting=row.sighting))


def _spell_out(fields: dict[str, Any]) -> bool:
    if fields.get("draft", {}).get("row_number") == 0:
        fields["listed"] = False
        return True
    rowless = [problem for problem in fields.get("problems", ()) if problem["row_number"] == 0]
    for problem in rowless:
        problem["row_number"] = None
    return bool(rowless)
