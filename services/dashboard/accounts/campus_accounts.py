"""Accounts of people who sign in at the campus. The provider's groups set the role each time."""

from collections.abc import Mapping
from itertools import chain, count
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.dashboard.accounts import log, sessions, users
from accessio.services.dashboard.accounts.campus_settings import OidcSettings
from accessio.services.dashboard.accounts.log import Action, Actor
from accessio.services.dashboard.accounts.tables import campus_identities
from accessio.shared.db.database import lock
from accessio.shared.db.tables import short_hash
from accessio.shared.errors import BadInput

GROUPS = "campus groups"  # as the actor in the log


class NotAdmitted(BadInput):
    code = "not_admitted"
    http_status = 403


def admit(
    tx: Connection, campus: OidcSettings, claims: Mapping[str, Any], address: str
) -> str | NotAdmitted:
    """A session's token. A refusal is returned, so that what it did and logged is committed.

    A person is known by the provider's own identifier. A name never leads to an existing account.
    """
    lock(tx, ["users"])
    identity, groups = short_hash(claims["iss"], str(claims["sub"])), campus.groups_in(claims)
    known = tx.scalar(sa.select(campus_identities.c.user_id).filter_by(identity=identity))
    user, role = users.get_user(tx, known) if known else None, campus.role_of(groups or ())
    by = Actor(GROUPS, address)
    if user and user["disabled"]:
        return _refused(tx, user["username"], address, "This account is switched off.")
    if role is None:
        if user:
            # Its sessions and API tokens must not outlast the membership.
            users.set_role(tx, user, "viewer", by)
            users.shut_out(tx, user["id"])
        why = "This campus account is in none of the groups that may use Accessio."
        if groups is None:
            why += f" The provider sent no “{campus.oidc_groups_claim}”."
        return _refused(tx, user["username"] if user else _name_in(claims), address, why)
    if user is None:
        user = users.add_user(tx, _free_name(tx, _name_in(claims)), role, None, by)
        tx.execute(campus_identities.insert().values(identity=identity, user_id=user["id"]))
    users.set_role(tx, user, role, by)
    return sessions.sign_in(tx, user["id"], address, "At the campus.")


def _refused(tx: Connection, username: str, address: str, why: str) -> NotAdmitted:
    log.note(tx, Actor(address=address), Action.REFUSED, username, why)
    return NotAdmitted(why)


def _name_in(claims: Mapping[str, Any]) -> str:
    given = (str(claims.get(name) or "") for name in ("preferred_username", "email", "sub"))
    names = ("".join(filter(str.isprintable, users.plain_username(text))) for text in given)
    return next(filter(None, names), "campus")[:80]


def _free_name(connection: Connection, wanted: str) -> str:
    taken = {user["username"] for user in users.list_users(connection)}
    others = (f"{wanted} (campus {number})" for number in count(2))
    return next(name for name in chain([wanted, f"{wanted} (campus)"], others) if name not in taken)
