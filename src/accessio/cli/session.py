"""Opens the installation for the length of one command."""

import argparse
import getpass
import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import uvloop

from accessio.clock import follow_clock
from accessio.shared.context import Context
from accessio.shared.errors import BadInput, NotFound, Unavailable
from accessio.shared.installation.position import read_state
from accessio.shared.settings import Settings

if TYPE_CHECKING:
    from accessio.shared.sources.source import Source

SOURCE_SUFFIXES = (".yaml", ".yml", ".json")
# A record's own manifests are written by its run or its decision.
MANIFEST_KINDS = frozenset(
    ("WriteSourceManifests", "WriteLinkManifest", "WriteCrawlManifest", "WriteListManifest")
)


def in_context(
    command: Callable[[Context, argparse.Namespace], Awaitable[int]],
    args: argparse.Namespace,
    *,
    recovering: bool = False,
    store_may_lag: bool = False,
) -> int:
    async def main() -> int:
        async with Context(Settings.load()) as context:
            sent: set[str] = set()
            context.database.on_sent.append(sent.update)
            if not recovering:
                await prepare(context, store_may_lag=store_may_lag)
            try:
                return await command(context, args)
            finally:
                # `serve` may not be up. After an outage or Ctrl-C, they wait in the queue.
                if sent & MANIFEST_KINDS and isinstance(sys.exception(), BadInput | None):
                    from accessio.running import write_manifests

                    await write_manifests(context, sent & MANIFEST_KINDS)

    logging.basicConfig(format="accessio: %(message)s")
    return uvloop.run(main())


async def prepare(context: Context, *, store_may_lag: bool = False) -> None:
    """Refuse a database and a store that are out of step, and finish an upgrade."""
    await context.installation.check(store_may_lag=store_may_lag)
    with suppress(Unavailable):  # a full disk or a store that is out stops no reading
        await follow_clock(context)
        if not (await context.database.read(read_state)).upgraded:
            from accessio.preservation.completing import complete_store

            await context.installation.check_writable()
            await complete_store(context)


def require_installation() -> None:
    """For a command that would otherwise succeed on a mistyped, and so empty, folder."""
    settings = Settings.load()
    if not (settings.database_url or settings.data_folder.is_dir()):
        raise NotFound(f"{settings.data_folder} holds no installation. Name its folder by --data.")


def actor() -> str:
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"


def source_file(named: str) -> "Source | None":
    """The checked source if this names a file, or None if it may be a saved source's id."""
    path = Path(named)
    if named.startswith(("http://", "https://")):
        raise NotFound("First make a source file of it: accessio source suggest URL > source.yaml")
    if not path.is_file():
        if path.name != named or path.suffix.lower() in SOURCE_SUFFIXES:
            raise NotFound(f"There is no source file {named}")
        return None
    from accessio.previews import check_source
    from accessio.shared.sources.source import load_source

    source = load_source(path)
    check_source(source, named)
    return source
