"""Run a source once, to its end."""

import argparse
import sys
from typing import Any

from accessio import assembly
from accessio.cli.session import actor, in_context, source_file
from accessio.cli.terminal import note, report_stored
from accessio.running import run_source
from accessio.services.harvester.runs.views import read_log
from accessio.services.harvester.sources.saving import save_source
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.records.queries import newest_listed_date
from accessio.shared.sources.runs import COUNTED

MOST_FAILURES_SHOWN = 50
_ALWAYS_COUNTED = ("new", "revised", "unchanged", "failed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a source file, which is saved, or an id")
    parser.add_argument("--whole", action="store_true", help="walk every page of the listing")
    parser.add_argument(
        "--recheck", action="store_true", help="also look at every held document now"
    )


def run(args: argparse.Namespace) -> int:
    args.file = source_file(args.source)
    return in_context(_run, args)


def summary(run: dict[str, Any]) -> str:
    counted = [name for name in COUNTED if name in _ALWAYS_COUNTED or run[name]]
    return ", ".join(f"{run[name]} {name.replace('_', ' ')}" for name in counted)


async def _run(context: Context, args: argparse.Namespace) -> int:
    def show_progress(run: dict[str, Any]) -> None:
        if sys.stderr.isatty():
            line = f"{run['pages']} pages, {run['rows']} rows: {summary(run)}"
            print(f"\r\x1b[K{line}", end="\r", file=sys.stderr)

    source_id = args.file.id if args.file else args.source
    if context.settings.broker_url:
        note("The services do the run. Ctrl-C stops only the waiting.")
    else:
        if await context.database.read(newest_listed_date, storable(source_id)) is None:
            # A first run has many PDFs to check. Most later ones have none.
            context.pool.start("accessio.shared.pdf.reading")
        assembly.load_settings(context.settings, assembly.PIPELINE)
    if args.file:
        await context.database.write(save_source, args.file, actor())
    ended = await run_source(
        context, source_id, recheck=args.recheck, whole=args.whole, progress=show_progress
    )
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)
    for earlier in ended["earlier_runs"]:
        note(f"Run {earlier['id']} was unfinished, and came first: {summary(earlier)}.")
    log = await context.database.read(read_log, ended["id"], ["failed"], 0, MOST_FAILURES_SHOWN)
    for entry in log["items"]:
        place = f", row {entry['row_number']}" if entry["row_number"] else ""
        note(f"{args.source}{place}: {entry['reason']}")
    if log["next"]:
        note(f"`accessio runs log {ended['id']}` lists the other failures.")
    if ended["error"] and not log["items"]:
        note(f"{args.source}: {ended['error']}")
    for doubt in ended["doubts"]:
        note(f"{args.source}: {doubt}")
    if ended["not_compared"] and not (args.recheck or args.json):
        note(f"Of the unchanged, {ended['not_compared']} had no file compared. --recheck does so.")
    if ended["on_hold"]:
        note(
            f"Much of {source_id} changed at once, so the changes are on hold. Look at its site, "
            f"then `accessio source accept {source_id}` or `accessio source discard {source_id}`."
        )
    report_stored(args, ended, f"{source_id}: {summary(ended)}")
    return 1 if ended["failed"] or ended["status"] == "failed" else 0
