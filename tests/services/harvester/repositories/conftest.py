import pytest

from accessio.services.harvester.repositories import mirror, session
from accessio.shared.fetching import exchange
from tests.support.repositories import Harvester


@pytest.fixture
def harvest(settings, tmp_path, monkeypatch):
    """Harvests without the pauses between tries, or flushes that wait for other tests' files."""
    monkeypatch.setattr(exchange, "FIRST_RETRY_SECONDS", 0)
    monkeypatch.setattr(session, "REREAD_SECONDS", 0)
    monkeypatch.setattr(session, "OVERLOAD_PAUSES", (0, 0))
    monkeypatch.setattr(mirror, "_syncfs", lambda _: 0)
    return Harvester(settings, tmp_path / "mirror")
