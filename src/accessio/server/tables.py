"""Answers to API calls that carried an `Idempotency-Key`. Written by the server that took each."""

from sqlalchemy import Column, Double, LargeBinary, Table, Text

from accessio.shared.db.tables import metadata, wait

KEPT_SECONDS = 24 * 3600

idempotent_calls = Table(
    "idempotent_calls",
    metadata,
    Column("id", Text, primary_key=True),  # a hash of the caller's token and the key
    Column("expires_at", Double, nullable=False, index=True, info=wait(longest=KEPT_SECONDS)),
    # Null while the call is under way. Encrypted, since an answer can hold a new token.
    Column("answer", LargeBinary),
)
