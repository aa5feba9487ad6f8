"""Staff accounts. Written by the dashboard. Of a password or secret, only a hash is kept."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Table, Text

from accessio.shared.tables import Serial, metadata, wait

SESSION_SECONDS = 12 * 3600
LINK_SECONDS = 3 * 86_400

users = Table(
    "users",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("username", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),  # viewer, reviewer, administrator
    Column("password_hash", Text),  # null until the person has chosen one
    Column("disabled", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

sessions = Table(
    "sessions",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("user_id", BigInteger, nullable=False, index=True),
    Column("expires_at", Double, nullable=False, info=wait(longest=SESSION_SECONDS)),
)

# One-time links for choosing a password.
account_links = Table(
    "account_links",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("user_id", BigInteger),  # null for the link that makes the first account
    Column("expires_at", Double, nullable=False, info=wait(longest=LINK_SECONDS)),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("id", Serial, primary_key=True),
    # Hashed, since people type their password where the name belongs.
    Column("username_hash", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("at", Double, nullable=False, info=wait()),
    Index(None, "username_hash", "at"),
    Index(None, "address", "at"),
)
