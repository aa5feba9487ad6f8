"""Notifications that other systems have sent. Written by the webhook service."""

from sqlalchemy import Column, Double, Table, Text

from accessio.shared.db.tables import Serial, metadata

inbox_notifications = Table(
    "inbox_notifications",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("sender", Text, nullable=False),  # the name of its token
    Column("identity", Text, nullable=False, unique=True),  # a repeat is stored once
    Column("body", Text, nullable=False),  # JSON-LD as received
    Column("received_at", Double, nullable=False),
    sqlite_autoincrement=True,
)
