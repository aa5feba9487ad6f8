"""The Cloud account's rate limit and its poll, shared by all replicas through one row."""

import time
from typing import Any

from sqlalchemy import Connection, Row

from accessio.services.webhook.cloud.tables import cloud_account
from accessio.shared.db.database import lock
from accessio.shared.db.upsert import insert_missing

CALLS_PER_WINDOW = 200
WINDOW_SECONDS = 15 * 60


def reserve_calls(tx: Connection, count: int) -> float:
    """Take `count` calls and return 0, or take none and return the seconds to wait."""
    account, now = _account(tx), time.time()
    recent = sorted(at for at in account.calls if now - WINDOW_SECONDS < at < now + WINDOW_SECONDS)
    excess = len(recent) + count - CALLS_PER_WINDOW
    free_at = max(account.paused_until, recent[excess - 1] + WINDOW_SECONDS if excess > 0 else 0)
    if free_at > now:
        return float(free_at - now)
    tx.execute(cloud_account.update().values(calls=recent + [now] * count))
    return 0


def pause(tx: Connection, seconds: float) -> None:
    """The Cloud says that the limit is reached: others use the account too."""
    until = max(_account(tx).paused_until, time.time() + seconds)
    tx.execute(cloud_account.update().values(paused_until=until))


def take_poll(tx: Connection, every_seconds: float) -> bool:
    """True for one caller in each interval."""
    if _account(tx).polled_at > time.time() - every_seconds:
        return False
    tx.execute(cloud_account.update().values(polled_at=time.time()))
    return True


def _account(tx: Connection) -> Row[Any]:
    lock(tx, [cloud_account.name])
    insert_missing(tx, cloud_account, [{"id": 1, "calls": [], "paused_until": 0, "polled_at": 0}])
    return tx.execute(cloud_account.select()).one()
