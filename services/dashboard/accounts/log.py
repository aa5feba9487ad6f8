"""The log of sign-ins, and of changes to accounts and tokens."""

import time
from enum import StrEnum, auto
from typing import Any, NamedTuple

from sqlalchemy import Connection

from accessio.services.dashboard.accounts.tables import account_log
from accessio.shared.db.database import storable
from accessio.shared.db.paging import page_by_id

KEPT_DAYS = 400


class Action(StrEnum):
    SIGNED_IN = auto()
    SIGNED_OUT = auto()
    REFUSED = auto()
    ADDED = auto()
    ROLE_CHANGED = auto()
    SWITCHED_OFF = auto()
    SWITCHED_ON = auto()
    LINK_MADE = auto()
    PASSWORD_SET = auto()
    TOKEN_MADE = auto()
    TOKEN_REVOKED = auto()


class Actor(NamedTuple):
    name: str = ""  # empty for the account's own holder, or whoever claims to be
    address: str = ""


UNNAMED = Actor()


def note(tx: Connection, by: Actor, action: Action, subject: str, detail: str = "") -> None:
    """`subject` is an account's name or a token's."""
    texts = {"subject": subject, "actor": by.name, "address": by.address, "detail": detail}
    kept = {name: storable(text)[:500] for name, text in texts.items()}
    tx.execute(account_log.insert().values(at=time.time(), action=action, **kept))


def entries(
    connection: Connection,
    subject: str | None,
    action: Action | None,
    after: int | None,
    limit: int,
) -> dict[str, Any]:
    query = account_log.select().filter_by(action=action) if action else account_log.select()
    if subject := storable(subject or "").strip():
        # User names are kept in lower case, and tokens' names as they were typed.
        query = query.where(account_log.c.subject.in_({subject, subject.casefold()}))
    return page_by_id(connection, query, after, limit)


def prune(tx: Connection) -> None:
    tx.execute(account_log.delete().where(account_log.c.at < time.time() - KEPT_DAYS * 86_400))
