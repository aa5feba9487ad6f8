from types import SimpleNamespace

import pytest

from accessio.server import idempotency
from accessio.services.dashboard.accounts import sessions, users
from accessio.services.dashboard.accounts.passwords import hash_password
from accessio.shared.api import access, tokens
from tests.system.guards.limits.trials import DAY, HOUR, MINUTE, between, expiry, limit

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(("n", "outcome"), between(10, 9, "from 10 to 200 characters"))
def test_a_short_password(n, outcome):
    with outcome:
        hash_password("four".ljust(n))


@pytest.mark.parametrize(("n", "outcome"), limit(5, "Too many attempts"))
def test_attempts_for_one_name(n, outcome, tx):
    with outcome:
        for attempt in range(n):
            sessions._count_attempt(tx, "name", f"address {attempt}")


@pytest.mark.parametrize(("n", "outcome"), limit(50, "Too many attempts"))
def test_attempts_from_one_address(n, outcome, tx):
    with outcome:
        for attempt in range(n):
            sessions._count_attempt(tx, f"name {attempt}", "address")


@pytest.mark.parametrize(
    ("n", "outcome"), between(15 * MINUTE + 1, 15 * MINUTE - 1, "Try again in 1 min")
)
def test_attempts_are_forgotten(n, outcome, tx, clock):
    with outcome:
        for _ in range(5):
            sessions._count_attempt(tx, "name", "address")
        clock(n)
        sessions._count_attempt(tx, "name", "address")


@pytest.mark.parametrize(("n", "within"), [(12 * HOUR - 1, True), (12 * HOUR + 1, False)])
def test_a_session(n, within, tx, clock):
    token = sessions.open_session(tx, users.add_user(tx, "name", "viewer")["id"])
    clock(n)
    assert bool(tokens.holder_of(tx, token)) == within


@pytest.mark.parametrize(("n", "outcome"), expiry(3 * DAY, "has run out"))
def test_a_one_time_link(n, outcome, tx, clock):
    with outcome:
        secret = users.make_link(tx, None).removeprefix(users.LINK_PATH)
        clock(n)
        users.link_holder(tx, secret)


@pytest.mark.parametrize(("n", "outcome"), between(0.99, 1.01, "has been revoked"))
async def test_a_revoked_token(n, outcome, context, monkeypatch):
    with outcome:
        request = SimpleNamespace(app=SimpleNamespace(state=SimpleNamespace(context=context)))
        request.app.state.callers = {}
        made = await context.database.write(
            tokens.create_token, "name", ["read"], tokens.Caller("test", ())
        )
        monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: 0))
        await access.identify(request, made["token"])
        await context.database.write(tokens.revoke_token, made["id"])
        monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: n))
        await access.identify(request, made["token"])


@pytest.mark.parametrize(("n", "within"), [(DAY - 1, True), (DAY + 1, False)])
def test_an_idempotency_key(n, within, tx, clock):
    idempotency._claim(tx, "call")
    idempotency._keep_answer(tx, "call", b"answer")
    clock(n)
    assert (idempotency._claim(tx, "call") == b"answer") == within
