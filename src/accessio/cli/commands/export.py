"""Write approved records into a folder: files with MODS, or for another system."""

import argparse
from pathlib import Path

from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import note, report
from accessio.services.ingest.exports.folders import Bag, Export
from accessio.services.ingest.exports.formats.exporting import FORMATS, MARC_FORMATS, export_as
from accessio.services.ingest.exports.formats.spreadsheets import PRESETS
from accessio.shared.context import Context
from accessio.shared.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--all", action="store_true", help="also those that wait for review")
    parser.add_argument("--source", metavar="ID")
    parser.add_argument("--bagit", action="store_true", help="make DIR a BagIt bag")
    parser.add_argument("--format", choices=["mods", *FORMATS], default="mods")
    parser.add_argument("--agency", metavar="CODE", help="your MARC organization code")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="HEADING=FIELD",
        help="add, change or drop a spreadsheet's column; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    applies_to = {"bagit": ("mods",), "agency": MARC_FORMATS, "column": PRESETS}
    for option, formats in applies_to.items():
        if getattr(args, option) and args.format not in formats:
            raise BadInput(f"--{option} goes only with --format {' or '.join(formats)}.")
    require_installation()
    return in_context(_export if args.format == "mods" else _export_as, args)


async def _export_as(context: Context, args: argparse.Namespace) -> int:
    exported = failed = 0
    if args.format in MARC_FORMATS and not context.settings.public_url:
        note("ACCESSIO_PUBLIC_URL is not set, so records link only to their publishers' copies.")
    async for done in export_as(
        context,
        args.folder,
        args.format,
        with_pending=args.all,
        source_id=args.source,
        columns=args.column,
        agency=args.agency,
    ):
        for line in filter(None, [done.problem, *done.notes]):
            note(f"accessio: record {done.id}: {line}")
        if not done.left_out:
            report(args, done, done.identifier)
        exported, failed = exported + (not done.left_out), failed + bool(done.problem)
    return _summed_up(args, exported, failed)


async def _export(context: Context, args: argparse.Namespace) -> int:
    exported = failed = 0
    bag = Bag(args.folder) if args.bagit else None
    folder = bag.payload_folder if bag else args.folder
    export = Export(context, folder, args.all, args.source)
    async for done in export.run():
        if done.problem:
            note(f"accessio: record {done.id}: {done.problem}")
        else:
            report(args, done, done.pdf or done.mods)
            if bag:
                bag.add(done)
        exported, failed = exported + (not done.problem), failed + bool(done.problem)
    for line in export.notes:
        note(line)
    if bag:
        bag.close()
    return _summed_up(args, exported, failed)


def _summed_up(args: argparse.Namespace, exported: int, failed: int) -> int:
    waiting = " Add --all for those that wait for review." if not (exported or args.all) else ""
    note(f"Exported {exported:,} record{'' if exported == 1 else 's'} to {args.folder}.{waiting}")
    return 1 if failed else 0
