"""Do the whole job on a bundled sample publisher."""

import argparse
import itertools
import os
import shlex
from pathlib import Path

from accessio.cli.session import in_context
from accessio.cli.terminal import note, report_stored
from accessio.demo.publisher import SamplePublisher
from accessio.demo.tour import tour
from accessio.shared.context import Context

# The demo must not touch a real installation, or tell anybody of its records.
_KEPT_SETTINGS = ("ACCESSIO_CHROMIUM",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It works in a new folder: --data if that is empty, or else ./accessio-demo, "
        "or ~/accessio-demo where you may not write here."
    )


def run(args: argparse.Namespace) -> int:
    args.folder = _unused_folder(os.environ.get("ACCESSIO_DATA"))
    for name in [name for name in os.environ if name.startswith("ACCESSIO_")]:
        if not name.startswith(_KEPT_SETTINGS):
            del os.environ[name]
    os.environ.update(
        ACCESSIO_DATA=str(args.folder),
        ACCESSIO_ALLOW_NETWORKS="127.0.0.1/32",
        ACCESSIO_HOST_RATE="0",
    )
    return in_context(_demo, args)


def _unused_folder(wanted: str | None) -> Path:
    place = "." if os.access(".", os.W_OK) else "~"
    names = (f"{place}/accessio-demo{f'-{n}' if n > 1 else ''}" for n in itertools.count(1))
    folders = (
        Path(name).expanduser().absolute() for name in itertools.chain([wanted], names) if name
    )
    return next(f for f in folders if not f.exists() or (f.is_dir() and not any(f.iterdir())))


async def _demo(context: Context, args: argparse.Namespace) -> int:
    failed = False
    with SamplePublisher() as publisher:
        note(f"A sample publisher is up at {publisher.origin}, on this machine only.\n")
        async for facts, story in tour(context, publisher, args.folder):
            report_stored(args, facts, story)
            failed |= bool(facts.get("failed"))
    program = os.environ.get("RUN_COMMAND", "accessio")
    data = f"--data {shlex.quote(str(args.folder))}"
    note(
        f"The PDFs and records are in {args.folder / 'export'}, and the source is "
        f"{args.folder / 'source.yaml'}.\n"
        f"  List the records:     {program} records list {data}\n"
        f"  Review the revision:  {program} serve {data}\n"
        "  The public pages are then under /published/."
    )
    return 1 if failed else 0
