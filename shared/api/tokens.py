"""API tokens, staff sessions, and what each may do."""

import hashlib
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, get_args

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables.accounts import sessions, tokens, users
from accessio.shared.errors import BadInput, NotFound

Scope = Literal["read", "review", "push", "admin"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
_IMPLIED = {"review": ("read",), "admin": SCOPES}

Role = Literal["viewer", "reviewer", "administrator"]
ROLE_SCOPES: dict[Role, Scope] = {"viewer": "read", "reviewer": "review", "administrator": "admin"}
SESSION_PREFIX = "ses_"

# Only an administrator may make a token, so it works only while its maker is one.
_IS_SUSPENDED = sa.exists().where(
    users.c.id == tokens.c.user_id, users.c.disabled | (users.c.role != "administrator")
)


@dataclass(frozen=True)
class Caller:
    name: str  # as it appears in a record's history
    scopes: Collection[str]
    user_id: int | None = None  # None for an API token
    maker_id: int | None = None  # of an API token, the account that it depends on

    def may(self, scope: Scope) -> bool:
        return any(scope == own or scope in _IMPLIED.get(own, ()) for own in self.scopes)


def create_token(
    tx: Connection, name: str, scopes: Collection[str], maker: Caller
) -> dict[str, Any]:
    """The answer is the only place where the token itself ever appears."""
    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise BadInput("A token needs a name of 1 to 100 printable characters")
    if not scopes or not set(scopes) <= set(SCOPES):
        raise BadInput(f"A token's scopes are one or more of: {', '.join(SCOPES)}")
    token = f"acc_{secrets.token_urlsafe(32)}"
    shown = {"name": name.strip(), "scopes": sorted(set(scopes)), "created_at": time.time()}
    shown["made_by"] = maker.name
    user_id = maker.user_id or maker.maker_id
    insert = tokens.insert().values(sha256=digest(token), user_id=user_id, **shown)
    token_id = tx.scalar(insert.returning(tokens.c.id))
    return {"id": token_id, "token": token, "suspended": False, **shown}


def list_tokens(connection: Connection) -> list[dict[str, Any]]:
    columns = tokens.c["id", "name", "scopes", "created_at", "made_by"]
    shown = sa.select(*columns, _IS_SUSPENDED.label("suspended")).order_by(tokens.c.id)
    return [row._asdict() for row in connection.execute(shown)]


def revoke_token(tx: Connection, token_id: int) -> None:
    if token_id not in tx.scalars(sa.select(tokens.c.id)).all():
        raise NotFound(f"There is no token {token_id}")
    tx.execute(tokens.delete().where(tokens.c.id == token_id))


def holder_of(connection: Connection, token: str) -> Caller | None:
    if token.startswith(SESSION_PREFIX):
        live = (sessions.c.sha256 == digest(token)) & (sessions.c.expires_at > time.time())
        signed_in = users.select().join(sessions, sessions.c.user_id == users.c.id).where(live)
        user = connection.execute(signed_in).first()
        return Caller(user.username, [ROLE_SCOPES[user.role]], user.id) if user else None
    valid = tokens.select().where(tokens.c.sha256 == digest(token), ~_IS_SUSPENDED)
    row = connection.execute(valid).first()
    return Caller(row.name, row.scopes, maker_id=row.user_id) if row else None


def switching_off_note(connection: Connection, user_id: int) -> str:
    """What switching an account off has done to API tokens, and what it could not."""
    names = sa.select(tokens.c.name).order_by(tokens.c.id)
    own = ", ".join(connection.scalars(names.filter_by(user_id=user_id)))
    unknown = ", ".join(connection.scalars(names.filter_by(made_by=None)))
    notes = [f"Its API tokens no longer work: {own}."] if own else []
    if unknown:
        notes.append(f"Who made these tokens is not known, so they still work: {unknown}.")
    return " ".join(notes)


def digest(token: str) -> str:
    # Tokens are random and long, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
