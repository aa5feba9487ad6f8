import gzip

import pytest

from accessio.services.webhook.cloud import allowance
from accessio.services.webhook.cloud.client import connect
from tests.system.guards.limits.trials import MINUTE, limit, padding, streamed

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("n", "outcome"), limit(128_000_000, "larger than the limit of 128,000,000 bytes")
)
async def test_rows_of_a_cloud_job(n, outcome, context, wire, monkeypatch):
    monkeypatch.setenv("ACCESSIO_CLOUD_URL", wire.url())
    monkeypatch.setenv("ACCESSIO_CLOUD_TOKEN", "token-of-the-test")
    with outcome:
        packed = gzip.compress(b"".join(padding(n, b'{"a": "b"}')), 1)
        wire["*"] = streamed(lambda: [packed], Content_Encoding="gzip")
        async with connect(context) as cloud:
            assert len(await cloud.rows(1)) == n


@pytest.mark.parametrize(("n", "within"), [(200, True), (201, False)])
def test_calls_to_the_cloud(n, within, tx):
    assert (not any(allowance.reserve_calls(tx, 1) for _ in range(n))) == within


@pytest.mark.parametrize(("n", "within"), [(15 * MINUTE + 1, True), (15 * MINUTE - 1, False)])
def test_calls_are_forgotten(n, within, tx, clock):
    assert not allowance.reserve_calls(tx, 200)
    clock(n)
    assert (not allowance.reserve_calls(tx, 1)) == within
