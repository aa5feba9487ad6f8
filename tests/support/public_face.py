"""A library's public pages and API, called in the test's own process."""

import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx

from accessio.running import drain
from accessio.server.application import create_app
from accessio.services.ingest.finding_aids.indexing import index_all
from accessio.services.ingest.records import record_set
from accessio.services.ingest.register.comparing import compare_waiting
from accessio.shared.api.tokens import Caller, create_token

BROWSER = {"Accept": "text/html,*/*;q=0.8"}


async def catch_up(library):
    """What `serve` does behind a run or a decision."""
    kinds = {"PublicationChanged", "AccessChanged", "WriteManifest", "WriteSourceManifests"}
    await drain(library.context, ["ingest", "publisher"], kinds)
    await index_all(library.context)
    await compare_waiting(library.context)


@asynccontextmanager
async def visitor_of(library, *, staff=False):
    app = create_app(library.context.settings, ["ingest", "publisher"] if staff else ["publisher"])
    app.state.context, headers = library.context, BROWSER
    if staff:
        made = await library.write(
            create_token, "test", ["read"], Caller("test", frozenset(["admin"]))
        )
        headers = {"Authorization": f"Bearer {made['token']}"}
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(
        transport=transport, base_url="http://here", headers=headers
    ) as one:
        yield one


def move_clock(monkeypatch, days):
    """For what happens to records from now on."""
    monkeypatch.setattr(
        record_set, "time", SimpleNamespace(time=lambda: time.time() + days * 86400)
    )
