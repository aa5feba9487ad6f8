"""Make a verified backup in a folder, or bring one up to date. The services may be running."""

import argparse
from pathlib import Path

from accessio.cli.commands.verify import report_audit
from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import note, progress
from accessio.preservation.backups import back_up
from accessio.shared.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="new, or an earlier backup")


def run(args: argparse.Namespace) -> int:
    require_installation()
    return in_context(_back_up, args, store_may_lag=True)


async def _back_up(context: Context, args: argparse.Namespace) -> int:
    with progress("files") as bar:
        label, done = await back_up(context, args.folder, bar.update)
    verb = f"{args.folder} holds {label.rows:,} rows and"
    if status := report_audit(args, done, verb, rows=label.rows):
        note("The installation has no sound copy of those either. All else is backed up.")
    return status
