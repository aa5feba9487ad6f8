"""Remove records' documents and descriptions for good, and log why."""

import argparse
import sys
from typing import Any

from accessio.cli.commands.records import record_id
from accessio.cli.session import actor, in_context, require_installation
from accessio.cli.terminal import local_time, note, report_stored
from accessio.running import TAKEDOWN_WORK, drain
from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.records import views
from accessio.services.search.following import follower_of
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="RECORD", nargs="*", type=record_id)
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    one = parser.add_mutually_exclusive_group(required=True)
    one.add_argument("--reason", metavar="TEXT", help="take them down; this is kept in the log")
    one.add_argument("--list", action="store_true", help="print the log")
    one.add_argument("--lift", action="store_true", help="let later runs collect them again")


def run(args: argparse.Namespace) -> int:
    if bool(args.ids) == args.list:
        raise BadInput("Name the records by their numbers, or give --list alone")
    require_installation()
    return in_context(_list if args.list else _lift if args.lift else _take_down, args)


async def _take_down(context: Context, args: argparse.Namespace) -> int:
    if sys.stdin.isatty() and not args.yes:
        for record in await context.database.read(views.summaries, args.ids):
            note(f"{record['id']:>6}  {record['title']}")
        note("Delete their files and descriptions for good? Type yes.")
        if sys.stdin.readline().strip().lower() != "yes":
            raise AccessioError("Nothing was taken down.")
    await context.database.write(takedowns.take_down, args.ids, actor(), args.reason)
    return await _finish(context, args)


async def _lift(context: Context, args: argparse.Namespace) -> int:
    await context.database.write(takedowns.lift, args.ids, actor())
    return await _finish(context, args)


async def _finish(context: Context, args: argparse.Namespace) -> int:
    await drain(context, *TAKEDOWN_WORK)
    if (context.settings.data_folder / "search").is_dir():
        await follower_of(context).erase()
    entries = await context.database.read(takedowns.logged, args.ids)
    for entry in entries:
        report_stored(args, entry, _line(entry))
    if not (context.settings.broker_url or all(entry["purged_at"] for entry in entries)):
        raise AccessioError("The files are not deleted yet. `accessio serve` will finish that.")
    return 0


async def _list(context: Context, args: argparse.Namespace) -> int:
    for entry in await context.database.read(takedowns.log_page, 0, None):
        report_stored(args, entry, _line(entry))
    return 0


def _line(entry: dict[str, Any]) -> str:
    state = "removed" if entry["purged_at"] else "being removed by the services"
    state += ", since lifted" * bool(entry["lifted_at"])
    when = local_time(entry["at"])
    return f"{when}  record {entry['record_id']} {state}. {entry['actor']}: {entry['reason']}"
