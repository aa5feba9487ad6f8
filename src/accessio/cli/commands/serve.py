"""Run all services, or those named."""

import argparse
import logging
import signal
import socket
import sys
import time
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from accessio.shared.errors import AccessioError, BadInput, Unavailable

if TYPE_CHECKING:
    from accessio.shared.context import Context
    from accessio.shared.settings import Settings

log = logging.getLogger(__name__)

DATABASE_PATIENCE_SECONDS = 60
# For calls under way at a stop. Unfinished messages go back to the queue at once.
STOP_SECONDS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("services", nargs="*", metavar="SERVICE")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (loopback)")
    parser.add_argument("--port", type=int, default=8000, metavar="N")


def run(args: argparse.Namespace) -> int:
    # uvicorn stops in good order and then raises the signal again.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    import uvicorn
    import uvloop

    from accessio.assembly import SERVICES
    from accessio.server.application import create_app
    from accessio.shared.logs import log_to_stderr
    from accessio.shared.settings import Settings

    if unknown := [name for name in args.services if name not in SERVICES]:
        raise BadInput(f"There is no service {unknown[0]!r}. Choose from: {', '.join(SERVICES)}")
    services = [name for name in SERVICES if name in (args.services or SERVICES)]
    settings = Settings.load()
    log_to_stderr(",".join(services) if args.services else "all", settings.log_level)
    if settings.broker_url:
        from accessio.shared.queue.rabbitmq.connection import Address

        Address.parse(settings.broker_url)  # A bad one is named before anything starts.
    app = create_app(settings, services)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a webhook's address holds its token
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=STOP_SECONDS,
    )
    server = uvicorn.Server(config)

    async def serve() -> None:
        app.state.opened = await _open_patiently(settings, services, origin)
        log.setLevel(logging.INFO)
        log.info("Serving on %s", origin)
        await server.serve([listener])

    with _listen(args.host, args.port) as listener:
        origin = f"http://{authority(args.host, listener.getsockname()[1])}"
        uvloop.run(serve())
    return 0 if server.started else 1


async def _open_patiently(settings: "Settings", services: list[str], origin: str) -> "Context":
    """All that a start needs of the servers, which may themselves still be starting."""
    import asyncio

    from accessio.cli.session import prepare
    from accessio.shared.context import Context

    deadline = time.monotonic() + (DATABASE_PATIENCE_SECONDS if settings.database_url else 0)
    while True:
        try:
            async with AsyncExitStack() as on_failure:
                context = await on_failure.enter_async_context(Context(settings))
                context.store  # noqa: B018 (opening it checks its address)
                await prepare(context)
                if "dashboard" in services:
                    from accessio.services.dashboard.accounts.first import offer_first_account

                    offer_first_account(settings, origin)
                on_failure.pop_all()
                return context
        except Unavailable as outage:
            if time.monotonic() > deadline:
                raise
            log.warning("%s", outage)
            await asyncio.sleep(2)


def authority(host: str, port: int) -> str:
    return f"[{host.strip('[]')}]:{port}" if ":" in host else f"{host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise AccessioError(f"Cannot listen on port {port}; try another --port. {error}") from None
