"""Keeps the replay host and all else apart, since archived scripts run on that host."""

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from accessio.services.crawler.replay.player import ROOT
from accessio.shared.api.notices import notice


class OnlyReplay:
    """The replay host has no accounts, API or other pages."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._host = app, host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_stray = (
            scope["type"] == "http"
            and not scope["path"].startswith(f"{ROOT}/")
            and HTTPConnection(scope).url.hostname == self._host
        )
        message = "This address only replays archived pages."
        await (notice(404, "Not found", message, {}) if is_stray else self._app)(
            scope, receive, send
        )
