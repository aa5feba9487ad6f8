"""List, show, edit, approve, reject and withdraw records."""

import argparse
from functools import partial
from typing import Any

from accessio.cli.session import actor, in_context
from accessio.cli.terminal import local_time, note, report_stored
from accessio.running import follow_up
from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.records.views import each_record, show_record, summaries
from accessio.services.ingest.review import decisions, editing
from accessio.services.ingest.review.decisions import Act
from accessio.shared.context import Context
from accessio.shared.db.database import in_chunks
from accessio.shared.errors import BadInput
from accessio.shared.records.mods import indented
from accessio.shared.records.mods.fields import Operation
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.sources.saved import saved_source

AT_ONCE = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="records, oldest first")
    listing.add_argument("--status", choices=("pending", "approved", "rejected", "withdrawn"))
    listing.add_argument("--flag", metavar="CODE", help="a flag's code, or `any`")
    listing.add_argument("--search", metavar="WORDS", help="of the title, names or file name")
    listing.set_defaults(act=_list)
    show = actions.add_parser("show", help="one record, with its history and MODS")
    show.add_argument("id", type=record_id)
    show.set_defaults(act=_show)
    approve = actions.add_parser("approve", help="publish records")
    approve.add_argument("--all", action="store_true", help="all that wait and have their document")
    reject = actions.add_parser("reject", help="turn down records or their revisions")
    withdraw = actions.add_parser("withdraw", help="stop publishing records")
    undo = actions.add_parser("undo", help="take back the last decision")
    for decision in (approve, reject, withdraw, undo):
        decision.add_argument("ids", nargs="*", type=record_id, metavar="ID")
        decision.add_argument("--note", default="", help="for the record's history")
        decision.set_defaults(act=_decide, all=False)
    edit = actions.add_parser("edit", help="change fields of records, or who may see them")
    edit.add_argument("ids", nargs="*", type=record_id, metavar="ID")
    for verb, does in (
        ("set", "replace a field"),
        ("add", "add a value"),
        ("remove", "take one out"),
    ):
        edit.add_argument(
            f"--{verb}",
            dest="operations",
            action="append",
            type=partial(_operation, verb),
            metavar="FIELD=VALUE",
            help=does,
        )
    edit.add_argument("--approve", action="store_true", help="and approve the edited records")
    edit.set_defaults(act=_edit)
    for by_source in (listing, approve, edit):
        by_source.add_argument("--source", metavar="ID")


def run(args: argparse.Namespace) -> int:
    return in_context(_act, args)


async def _act(context: Context, args: argparse.Namespace) -> int:
    if getattr(args, "source", None):
        await saved_source(context, args.source)  # a mistyped id would just match nothing
    status: int = await args.act(context, args)
    return status


def record_id(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"{text!r} is not a record's number")
    return int(text)


def _operation(verb: str, text: str) -> tuple[str, str, str]:
    field, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} should be FIELD=VALUE, as in subject=Prices")
    return verb, field.strip(), value


def _line(record: dict[str, Any]) -> str:
    flags = "".join(f"  [{flag['code']}]" for flag in record["flags"])
    state = f"{record['id']:>6}  {record['status']:<8}  v{record['version']}"
    return f"{state}  {record['date'] or '':<10}  {record['title']}  ({record['filename']}){flags}"


async def _list(context: Context, args: argparse.Namespace) -> int:
    search = Search(args.status, args.source, args.flag, args.search, order="oldest")
    record = None
    with context.database.reading() as connection:
        for record in each_record(connection, search):
            report_stored(args, record, _line(record))
    if record is None:
        place = "" if context.settings.database_url else f" in {context.settings.data_folder}"
        note(f"No records were found{place}.")
    return 0


async def _show(context: Context, args: argparse.Namespace) -> int:
    record = await context.database.read(show_record, args.id)
    lines = [_line(record).strip(), f"From {record['source']}: {record['url'] or 'no address'}"]
    lines += [
        f"File {file['number']}: {file['filename']}  {file['label']}".rstrip()
        for file in record["files"][1:]
    ]
    if record["access"] != "public" or record["embargo"]:
        lines.append(f"Access: {record['access']}. Embargo: {record['embargo'] or 'none'}.")
    lines += [f"! {flag['message']}" for flag in record["flags"]]
    lines += [
        f"{local_time(e['at'])}  v{e['version']} {e['action']} by {e['actor']}. {e['note']}"
        for e in record["history"]
    ]
    report_stored(args, record, "\n".join([*lines, "", indented(record["mods"]).rstrip()]))
    return 0


async def _decide(context: Context, args: argparse.Namespace) -> int:
    if bool(args.ids) == args.all:
        either = " or give --all" if args.action == "approve" else ""
        raise BadInput(f"Name the records to {args.action}{either}")
    if args.ids and args.action == "approve" and args.source:
        raise BadInput("--source goes with --all. Records that are named need no source.")
    seen = _waiting(context, args.source) if args.all else dict.fromkeys(args.ids)
    act = partial(getattr(decisions, args.action), actor=actor(), note=args.note)
    return await _act_on(context, args, seen, act)


async def _edit(context: Context, args: argparse.Namespace) -> int:
    if bool(args.ids) == bool(args.source):
        raise BadInput("Name the records to edit, or give --source")
    if not args.operations:
        raise BadInput("Say what to change, with --set, --add or --remove")
    operations = [Operation(*operation) for operation in args.operations]
    editing.sorted_out({}, operations)  # a misspelt field is told once, not for each record
    ids = args.ids
    if args.source:
        with context.database.reading() as connection:
            held = each_record(connection, Search(source=args.source, order="oldest"))
            ids = [record["id"] for record in held if record["status"] in ("pending", "approved")]
    edit = decisions.edit_and_approve if args.approve else decisions.edit
    act = partial(edit, actor=actor(), changes={}, operations=operations)
    return await _act_on(context, args, dict.fromkeys(ids), act)


async def _act_on(
    context: Context, args: argparse.Namespace, seen: dict[int, int | None], act: Act
) -> int:
    refused = 0
    for ids in in_chunks(list(seen), AT_ONCE):
        refusals = await context.database.write(decisions.act_on, {i: seen[i] for i in ids}, act)
        for refusal in refusals.values():
            note(f"accessio: {refusal}")
        refused += len(refusals)
        for record in await context.database.read(summaries, [i for i in ids if i not in refusals]):
            report_stored(args, record, _line(record))
    await follow_up(context)
    return 0 if not refused else 2 if refused == len(seen) else 1


def _waiting(context: Context, source: str | None) -> dict[int, int | None]:
    waiting: dict[int, int | None] = {}
    with context.database.reading() as connection:
        for record in each_record(connection, Search(RecordStatus.PENDING, source, order="oldest")):
            if any(flag["code"] == "no_document" for flag in record["flags"]):
                note(f"Record {record['id']} has no document, so it waits. Approve it by number.")
            else:
                waiting[record["id"]] = record["revision"]
    return waiting
