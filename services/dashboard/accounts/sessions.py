"""Logging in and out, and the limit on attempts."""

import asyncio
import math
import secrets
import time

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.dashboard.accounts import log
from accessio.services.dashboard.accounts.log import Action, Actor
from accessio.services.dashboard.accounts.passwords import is_password
from accessio.services.dashboard.accounts.tables import account_links, login_attempts
from accessio.services.dashboard.accounts.users import get_user, plain_username
from accessio.shared.api.access import NotSignedIn
from accessio.shared.api.tokens import SESSION_PREFIX, digest
from accessio.shared.db.database import Database, lock, storable
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.accounts import SESSION_SECONDS, sessions, users
from accessio.shared.errors import BadInput

ATTEMPT_SECONDS = 15 * 60
ATTEMPTS_BY_NAME = 5
# A whole library can share one address.
ATTEMPTS_BY_ADDRESS = 50


class TooManyAttempts(BadInput):
    code = "too_many_attempts"
    http_status = 429


async def check_password(database: Database, typed_name: str, password: str, address: str) -> int:
    """The account's id. The attempt is counted first, so that parallel guesses count too."""
    username = storable(plain_username(typed_name))
    await database.write(_count_attempt, username, address)
    named = users.select().where(users.c.username == username)
    user = await database.read(lambda connection: connection.execute(named).first())
    matches = await asyncio.to_thread(is_password, password, user.password_hash if user else None)
    if user is None or user.disabled or not matches:
        why = "This account is switched off." if matches else "The password was wrong."
        # An unknown name is not logged: it may be a password.
        said = (username, why) if user else ("", "The user name is not known.")
        await database.write(log.note, Actor(address=address), Action.REFUSED, *said)
        raise NotSignedIn("The user name or the password is wrong.")
    own = login_attempts.c.username_hash == short_hash(username)
    await database.write(lambda tx: tx.execute(login_attempts.delete().where(own)))
    return int(user.id)


def _count_attempt(tx: Connection, username: str, address: str) -> None:
    now, name = time.time(), short_hash(username)
    lock(tx, [f"login {name}", f"login {address}"])
    for same, most in (
        (login_attempts.c.username_hash == name, ATTEMPTS_BY_NAME),
        (login_attempts.c.address == address, ATTEMPTS_BY_ADDRESS),
    ):
        recent = sa.select(login_attempts.c.at).where(
            same, login_attempts.c.at > now - ATTEMPT_SECONDS
        )
        times = tx.scalars(recent).all()
        if len(times) >= most:
            minutes = math.ceil((min(times) + ATTEMPT_SECONDS - now) / 60)
            raise TooManyAttempts(f"Too many attempts. Try again in {minutes} min.")
    tx.execute(login_attempts.insert().values(username_hash=name, address=address, at=now))


def sign_in(tx: Connection, user_id: int, address: str, how: str) -> str:
    log.note(tx, Actor(address=address), Action.SIGNED_IN, get_user(tx, user_id)["username"], how)
    return open_session(tx, user_id)


def open_session(tx: Connection, user_id: int) -> str:
    token, expiry = SESSION_PREFIX + secrets.token_urlsafe(32), time.time() + SESSION_SECONDS
    tx.execute(sessions.insert().values(sha256=digest(token), user_id=user_id, expires_at=expiry))
    return token


def close_session(tx: Connection, token: str, by: Actor) -> None:
    if tx.execute(sessions.delete().where(sessions.c.sha256 == digest(token))).rowcount:
        log.note(tx, Actor(address=by.address), Action.SIGNED_OUT, by.name)


def forget_expired(tx: Connection) -> None:
    now = time.time()
    for table in (sessions, account_links):
        tx.execute(table.delete().where(table.c.expires_at < now))
    tx.execute(login_attempts.delete().where(login_attempts.c.at < now - ATTEMPT_SECONDS))
    log.prune(tx)
