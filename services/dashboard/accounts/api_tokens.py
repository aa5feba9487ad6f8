"""Makes and revokes API tokens, and logs that."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from accessio.services.dashboard.accounts import log
from accessio.services.dashboard.accounts.log import Action, Actor
from accessio.shared.api import tokens


def create(
    tx: Connection, name: str, scopes: Collection[str], maker: tokens.Caller, by: Actor
) -> dict[str, Any]:
    made = tokens.create_token(tx, name, scopes, maker)
    log.note(tx, by, Action.TOKEN_MADE, made["name"], f"May: {', '.join(made['scopes'])}.")
    return made


def revoke(tx: Connection, token_id: int, by: Actor) -> None:
    names = {token["id"]: token["name"] for token in tokens.list_tokens(tx)}
    tokens.revoke_token(tx, token_id)
    log.note(tx, by, Action.TOKEN_REVOKED, names[token_id])
