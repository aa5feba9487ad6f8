import pytest

from accessio.shared.context import Context
from tests.support.journal import Journal, Watchful
from tests.support.mailbox import Mailbox


@pytest.fixture
def journal(site):
    return Journal(site)


@pytest.fixture
def mailbox(monkeypatch, installation):
    with Mailbox() as started:
        monkeypatch.setenv("ACCESSIO_SMTP_URL", started.url)
        installation.settings["smtp_url"] = started.url
        yield started


@pytest.fixture
async def library(settings, journal):
    async with Context(settings) as context:
        watching = Watchful(context)
        await watching.watch(journal.source())
        yield watching
