"""Send another system what is new, changed or withdrawn since its last batch."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accessio.cli.session import actor, in_context, require_installation
from accessio.cli.terminal import local_time, note, report, report_stored
from accessio.services.ingest.destinations import batches, folders, register, views
from accessio.services.ingest.destinations.packing import Packed, pack
from accessio.services.ingest.destinations.register import Choices, Destination
from accessio.services.ingest.exports.formats.exporting import FORMATS
from accessio.services.ingest.exports.staging import require_empty, staged
from accessio.shared.context import Context
from accessio.shared.errors import BadInput

BATCHES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("list", help="show every destination")
    add, change, _, send, again, _ = named = [
        actions.add_parser("add", help="set a destination up"),
        actions.add_parser("change", help="change its name, sources, columns or schedule"),
        actions.add_parser("show", help="count what waits, and list the latest batches"),
        actions.add_parser("send", help="write the next batch"),
        actions.add_parser("again", help="write an earlier batch again"),
        actions.add_parser("remove", help="forget a destination and what it was sent"),
    ]
    for action in named:
        action.add_argument("id", metavar="ID")
    add.add_argument("--format", choices=FORMATS, required=True)
    add.add_argument("--agency", metavar="CODE", help="your MARC organization code")
    for action in (add, change):
        action.add_argument("--name")
        action.add_argument(
            "--source", dest="sources", action="append", metavar="ID", help="may be repeated"
        )
        action.add_argument("--column", dest="columns", action="append", metavar="HEADING=FIELD")
        action.add_argument("--cron", help="when a batch goes to its folder; '' for never")
        action.add_argument("--timezone", metavar="ZONE")
    send.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", help="by default, its schedule's folder"
    )
    again.add_argument("number", metavar="BATCH", type=int)
    again.add_argument("folder", metavar="DIR", type=Path)


def run(args: argparse.Namespace) -> int:
    if args.action != "add":
        require_installation()
    return in_context(_act, args)


async def _act(context: Context, args: argparse.Namespace) -> int:
    database = context.database
    if args.action == "list":
        for view in await database.read(views.destination_views):
            report_stored(args, view, _line(view))
        return 0
    if args.action == "remove":
        await database.write(register.remove, args.id)
        report(args, {"removed": args.id}, f"Removed {args.id}.")
        return 0
    given = {n: v for n in Choices.__struct_fields__ if (v := getattr(args, n, None)) is not None}
    given |= {
        name: list(filter(None, given[name])) for name in given.keys() & {"sources", "columns"}
    }
    if args.action == "add":
        choices = Choices(**{"name": args.id} | given)
        await database.write(register.add, args.id, args.format, args.agency, choices)
    elif args.action == "change":
        await database.write(register.change, args.id, given)
    destination = await database.read(register.find, args.id)
    view = await database.read(views.destination_view, destination)
    if view["warning"]:
        note(view["warning"])
    if args.action in ("send", "again"):
        return await _send(context, args, destination)
    if args.action == "show":
        await _show(context, args, destination, view)
    else:
        report_stored(args, view, _line(view))
    return 0


async def _show(
    context: Context, args: argparse.Namespace, destination: Destination, view: dict[str, Any]
) -> None:
    counts = await context.database.read(views.changes_view, destination, 0, 1)
    waiting = {name: counts[name] for name in ("new", "changed", "withdrawn")}
    made = await context.database.read(views.batch_views, destination.id, None, BATCHES_SHOWN)
    lines = [_line(view), f"Waiting: {_counts(waiting)}."]
    for batch in made["items"]:
        state = "" if batch["handed_over_at"] else "; not fetched yet"
        lines.append(
            f"{batch['number']:>5}  {local_time(batch['made_at'])}  {_counts(batch)}{state}"
        )
    report_stored(args, view | {"waiting": waiting, "batches": made["items"]}, "\n".join(lines))


async def _send(context: Context, args: argparse.Namespace, destination: Destination) -> int:
    if args.folder is None:
        if not destination.cron:
            raise BadInput(f"{destination.id} has no schedule, and so no folder. Name one.")
        return _tell(args, await folders.fill(context, destination, actor()), "Sent")
    require_empty(args.folder, "A batch")
    if args.action == "again":
        batch, left = await context.database.read(batches.find, destination.id, args.number), 0
    else:
        made, left = await batches.make_batch(context, destination, actor())
        if made is None:
            return _tell(args, [], "")
        batch = made
    async with staged(args.folder) as staging:
        packed = await pack(context, destination, batch, staging)
    status = _tell(args, packed, f"Wrote batch {batch.number} to {args.folder}")
    if left:
        note(f"{left:,} more wait for the next batch.")
    return status


def _tell(args: argparse.Namespace, packed: Sequence[Packed], done: str) -> int:
    for each in packed:
        entry = each.entry
        for line in filter(None, [entry.note, *each.notes]):
            note(f"accessio: record {entry.record_id}: {line}")
        if not entry.left_out:
            result = {"id": entry.record_id, "identifier": each.identifier, "change": entry.change}
            report(args, result, f"{entry.change:<9}  {each.identifier}")
    counts = _counts(batches.counted(each.entry for each in packed))
    note(f"{done}: {counts}." if packed else "Nothing is new, changed or withdrawn.")
    return int(any(each.is_damaged for each in packed))


def _counts(counts: dict[str, Any]) -> str:
    names = ["new", "changed", "withdrawn"] + ["left_out"] * bool(counts.get("left_out"))
    return ", ".join(f"{counts[name]:,} {name.replace('_', ' ')}" for name in names)


def _line(view: dict[str, Any]) -> str:
    schedule = f"  {view['cron']} ({view['timezone']}) to {view['folder']}" if view["cron"] else ""
    return f"{view['id']:<24}  {view['format']:<9}  {view['name']}{schedule}"
