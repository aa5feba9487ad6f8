"""List, retry or discard work that failed five times."""

import argparse

from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import report_stored
from accessio.shared.context import Context
from accessio.shared.errors import NotFound
from accessio.shared.queue import inspection, outbox


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("list", help="show each parked message and its last error")
    retry = actions.add_parser("retry", help="queue these messages again, or all")
    retry.add_argument("ids", nargs="*", type=int, metavar="ID")
    discard = actions.add_parser("discard", help="give these messages up for good")
    discard.add_argument("ids", nargs="+", type=int, metavar="ID")


def run(args: argparse.Namespace) -> int:
    require_installation()
    return in_context(_act, args)


async def _act(context: Context, args: argparse.Namespace) -> int:
    parked = {row["id"]: row for row in await context.database.read(inspection.parked)}
    if args.action == "list":
        for row in parked.values():
            report_stored(args, row, f"{row['id']:>6}  {row['kind']}  {row['error']}")
    elif unknown := [number for number in args.ids if number not in parked]:
        raise NotFound(f"There is no parked message {unknown[0]}")
    elif args.action == "retry":
        count = await context.database.write(outbox.retry_parked, args.ids or None)
        report_stored(args, {"retried": count}, f"Queued {count} again, for `accessio serve`.")
    else:
        count = await context.database.write(inspection.discard_parked, args.ids)
        report_stored(args, {"discarded": count}, f"Discarded {count}.")
    return 0
