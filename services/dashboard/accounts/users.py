"""Accounts and their one-time links."""

import secrets
import time
import unicodedata
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.dashboard.accounts import log
from accessio.services.dashboard.accounts.log import UNNAMED, Action, Actor
from accessio.services.dashboard.accounts.tables import (
    LINK_SECONDS,
    account_links,
    campus_identities,
    login_attempts,
)
from accessio.shared.api.tokens import Role, digest, switching_off_note
from accessio.shared.db.database import lock, storable
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.accounts import sessions, users
from accessio.shared.errors import BadInput, Conflict, NotFound

LINK_PATH = "/welcome?link="

User = dict[str, Any]

_SHOWN = sa.select(
    *users.c["id", "username", "role", "disabled", "created_at"],
    users.c.password_hash.is_not(None).label("has_password"),
    sa.exists().where(campus_identities.c.user_id == users.c.id).label("is_campus"),
)


def plain_username(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split())


def list_users(connection: Connection) -> list[User]:
    return [row._asdict() for row in connection.execute(_SHOWN.order_by(users.c.username))]


def get_user(connection: Connection, which: int | str) -> User:
    wanted = (
        users.c.id == which
        if isinstance(which, int)
        else users.c.username == storable(plain_username(which))
    )
    if row := connection.execute(_SHOWN.where(wanted)).first():
        return row._asdict()
    raise NotFound(f"There is no account {which!r}.")


def has_users(connection: Connection) -> bool:
    return connection.scalar(sa.select(users.c.id).limit(1)) is not None


def add_user(
    tx: Connection, typed: str, role: Role, password_hash: str | None = None, by: Actor = UNNAMED
) -> User:
    username = plain_username(typed)
    if not 0 < len(username) <= 100 or not username.isprintable():
        raise BadInput("A user name needs from 1 to 100 printable characters.")
    lock(tx, ["users"])
    if tx.scalar(sa.select(users.c.id).where(users.c.username == username)):
        raise Conflict(f"There is an account named “{username}” already.")
    values = {"role": role, "password_hash": password_hash, "created_at": time.time()}
    tx.execute(users.insert().values(username=username, disabled=False, **values))
    tx.execute(account_links.delete().where(account_links.c.user_id.is_(None)))
    log.note(tx, by, Action.ADDED, username, f"As {role}.")
    return get_user(tx, username)


def change_user(
    tx: Connection, user_id: int, role: Role | None, disabled: bool | None, by: Actor = UNNAMED
) -> User:
    lock(tx, ["users"])
    before = get_user(tx, user_id)
    changes = {k: v for k, v in {"role": role, "disabled": disabled}.items() if v is not None}
    after: User = before | changes
    if before["is_campus"] and after["role"] != before["role"]:
        raise Conflict("This account's role comes from its campus groups. Change it there.")
    others = [user for user in list_users(tx) if user["id"] != user_id]
    if _administers(before) and not any(map(_administers, [after, *others])):
        raise Conflict(
            "This is the only administrator with a password. Make someone else one first."
        )
    set_role(tx, before, after["role"], by)
    if after["disabled"] != before["disabled"]:
        tx.execute(users.update().where(users.c.id == user_id).values(disabled=disabled))
        log.note(tx, by, Action.SWITCHED_OFF if disabled else Action.SWITCHED_ON, after["username"])
    if disabled:
        shut_out(tx, user_id)
    was_able, is_able = (
        u["role"] == "administrator" and not u["disabled"] for u in (before, after)
    )
    return after | {"note": switching_off_note(tx, user_id) if was_able and not is_able else ""}


def set_role(tx: Connection, user: User, role: Role, by: Actor) -> None:
    if role != user["role"]:
        tx.execute(users.update().where(users.c.id == user["id"]).values(role=role))
        log.note(tx, by, Action.ROLE_CHANGED, user["username"], f"From {user['role']} to {role}.")


def set_password(tx: Connection, user_id: int, password_hash: str, by: Actor = UNNAMED) -> None:
    """Ends the account's sessions and links, and lifts its log-in limit."""
    tx.execute(users.update().where(users.c.id == user_id).values(password_hash=password_hash))
    shut_out(tx, user_id)
    name = get_user(tx, user_id)["username"]
    tx.execute(login_attempts.delete().where(login_attempts.c.username_hash == short_hash(name)))
    log.note(tx, by, Action.PASSWORD_SET, name)


def make_link(tx: Connection, user_id: int | None, by: Actor = UNNAMED) -> str:
    """The path at which an account's password is chosen, or, for None, the first account made."""
    lock(tx, ["users"])
    if user_id is None:
        if has_users(tx):
            raise Conflict("The first account has been made. Name the account that needs a link.")
    elif (user := get_user(tx, user_id))["disabled"]:
        raise Conflict("This account is switched off. Switch it on first.")
    elif user["is_campus"]:
        raise Conflict("This person logs in with a campus account, and has no password here.")
    else:
        log.note(tx, by, Action.LINK_MADE, user["username"])
        tx.execute(account_links.delete().where(account_links.c.user_id == user_id))
    secret = secrets.token_urlsafe(32)
    expiry = time.time() + LINK_SECONDS
    tx.execute(
        account_links.insert().values(sha256=digest(secret), user_id=user_id, expires_at=expiry)
    )
    return LINK_PATH + secret


def link_holder(connection: Connection, secret: str) -> User | None:
    """The account that a link is for. None says that it makes the first one."""
    live = (account_links.c.sha256 == digest(secret)) & (account_links.c.expires_at > time.time())
    link = connection.execute(account_links.select().where(live)).first()
    if link is None:
        raise NotFound(
            "This link has been used or has run out. Ask an administrator for a new one."
        )
    return get_user(connection, link.user_id) if link.user_id else None


def use_link(
    tx: Connection, secret: str, username: str, password_hash: str, by: Actor = UNNAMED
) -> User:
    lock(tx, ["users"])
    user = link_holder(tx, secret) or add_user(tx, username, "administrator", None, by)
    set_password(tx, user["id"], password_hash, by)
    return get_user(tx, user["id"])


def _administers(user: User) -> bool:
    return user["role"] == "administrator" and not user["disabled"] and user["has_password"]


def shut_out(tx: Connection, user_id: int) -> None:
    for table in (sessions, account_links):
        tx.execute(table.delete().where(table.c.user_id == user_id))
