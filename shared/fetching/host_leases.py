"""Politeness among processes: for each host, one at a time has the turn to start requests.

With the turn, a process keeps the host's limits by itself, so a request costs no query.
When another one waits, it hands over, telling when it last started a request, how many
are still open, and any pause that the host asked for.
"""

import asyncio
import logging
import math
import secrets
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio.shared.db.database import Database, in_chunks, lock
from accessio.shared.db.upsert import upsert
from accessio.shared.errors import Unavailable
from accessio.shared.fetching.politeness import RateLimiter
from accessio.shared.fetching.table import host_turns

log = logging.getLogger(__name__)

LEASE_SECONDS = 6.0
SHORTEST_TURN = 1.0
IDLE_TURN = 3.0
TICK_SECONDS = 0.25
FORGET_SECONDS = 600

_t = host_turns.c


class _Stake(Struct):
    """One process's row for a host. Times are on this process's monotonic clock."""

    has_turn: bool
    wants_turn: bool
    connections: int
    last_start: float
    paused_until: float


class _Standing(Struct):
    has_turn: bool = False
    others_wait: bool = False
    open_elsewhere: int = 0
    last_start: float = -math.inf
    paused_until: float = 0


class HostLeases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._me = secrets.token_hex(8)
        self._limiters: dict[str, RateLimiter] = {}
        self._since: dict[str, float] = {}  # the hosts whose turn we have
        self._contested: set[str] = set()
        self._asked = asyncio.Event()
        self._closing = False
        self._keeper: asyncio.Task[None] | None = None

    def ask(self, limiter: RateLimiter) -> None:
        if limiter.host not in self._limiters:
            self._limiters[limiter.host] = limiter
            self._asked.set()
        if self._keeper is None:
            self._keeper = asyncio.create_task(self._keep())

    async def close(self) -> None:
        self._closing = True
        self._asked.set()
        if self._keeper:
            await self._keeper

    async def _keep(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._pause()):
                    await self._asked.wait()
            self._asked.clear()
            last = self._closing
            try:
                await self._tick()
            except Unavailable:
                pass  # turns run out, and requests wait for the database
            except Exception:
                log.exception("Politeness could not be shared")
            if last:
                return

    def _pause(self) -> float | None:
        if not self._limiters:
            return None
        contested = self._contested or len(self._since) < len(self._limiters)
        return TICK_SECONDS / 2 if contested else TICK_SECONDS * 2

    async def _tick(self) -> None:
        began = time.monotonic()
        stakes = {host: self._stake(limiter, began) for host, limiter in self._limiters.items()}
        if not stakes:
            return
        for host, standing in (
            await self._database.write(_exchange_stakes, self._me, stakes)
        ).items():
            limiter, stake = self._limiters[host], stakes[host]
            limiter.open_elsewhere = standing.open_elsewhere
            limiter.last_start = max(limiter.last_start, standing.last_start)
            self._contested.discard(host)
            if standing.has_turn:
                self._since.setdefault(host, time.monotonic())
                limiter.turn_until = began + LEASE_SECONDS - 1
                if standing.others_wait or standing.open_elsewhere:
                    self._contested.add(host)
            else:
                self._since.pop(host, None)
                limiter.turn_until = -math.inf
                if limiter.idle and not stake.connections and not stake.wants_turn:
                    del self._limiters[host]
            limiter.pause(standing.paused_until - time.monotonic())

    def _stake(self, limiter: RateLimiter, now: float) -> _Stake:
        since = self._since.get(limiter.host)
        if since is not None:
            if limiter.host in self._contested:
                # Keep the turn until it has been of use, or nobody would ever start.
                used = limiter.last_start >= since and now - since >= SHORTEST_TURN
                done = used or not limiter.waiting
            else:
                done = limiter.idle and now - max(since, limiter.last_start) >= IDLE_TURN
            if done or self._closing:
                limiter.turn_until, since = -math.inf, None
                del self._since[limiter.host]
        if self._closing:
            return _Stake(False, False, 0, limiter.last_start, limiter.paused_until)
        wants = since is None and bool(limiter.waiting)
        return _Stake(
            since is not None, wants, limiter.open, limiter.last_start, limiter.paused_until
        )


def _exchange_stakes(tx: Connection, me: str, stakes: dict[str, _Stake]) -> dict[str, _Standing]:
    lock(tx, ["host turns"])
    now = _clock(tx)
    shift = now - time.monotonic()
    _rewind(tx, now)
    rows: dict[str, list[sa.Row[Any]]] = defaultdict(list)
    for hosts in in_chunks(list(stakes)):
        for row in tx.execute(host_turns.select().where(_t.host.in_(hosts))).all():
            rows[row.host].append(row)
    standings, changes = {}, []
    for host, stake in stakes.items():
        mine = next((row for row in rows[host] if row.fetcher == me), None)
        others = [row for row in rows[host] if row.fetcher != me]
        live = [row for row in others if row.expires_at > now]
        queue = [row.waiting_since for row in live if row.waiting_since is not None]
        waiting_since = (mine and mine.waiting_since) or now
        has_turn = all(row.turn_since is None for row in live) and (
            stake.has_turn or (stake.wants_turn and waiting_since <= min(queue, default=now))
        )
        standings[host] = _Standing(
            has_turn,
            bool(queue),
            sum(row.connections for row in live),
            max((row.last_start - shift for row in others), default=-math.inf),
            max((row.paused_until - shift for row in others), default=0),
        )
        values = {
            "turn_since": ((mine and mine.turn_since) or now) if has_turn else None,
            "waiting_since": waiting_since if stake.wants_turn and not has_turn else None,
            "connections": 0 if has_turn else stake.connections,
        }
        if (
            mine is None
            or mine.expires_at < now + LEASE_SECONDS - 1
            or mine.paused_until < stake.paused_until + shift - 1
            or any(getattr(mine, name) != value for name, value in values.items())
        ):
            last_start = max(stake.last_start + shift, 0)
            times = {"last_start": last_start, "paused_until": stake.paused_until + shift}
            changes.append(
                {"host": host, "fetcher": me, "expires_at": now + LEASE_SECONDS, **values, **times}
            )
    if changes:
        upsert(tx, host_turns, ["host", "fetcher"], changes)
        stale = now - FORGET_SECONDS
        tx.execute(host_turns.delete().where(_t.expires_at < stale, _t.paused_until < stale))
    return standings


def _rewind(tx: Connection, now: float) -> None:
    """A lease that outlasts its length was written by a faster clock, as was all in its row."""
    ahead = _t.expires_at - (now + LEASE_SECONDS)
    times = ("turn_since", "waiting_since", "last_start", "paused_until", "expires_at")
    tx.execute(
        host_turns.update().where(ahead > 1).values({name: _t[name] - ahead for name in times})
    )


def _clock(tx: Connection) -> float:
    """The database's time: replicas' own clocks may differ."""
    if tx.dialect.name == "sqlite":
        return time.time()
    return float(tx.scalar(sa.text("SELECT extract(epoch FROM clock_timestamp())")))
