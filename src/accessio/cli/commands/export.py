"""Write each approved record's PDF and MODS into a folder."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import note, report

if TYPE_CHECKING:
    from accessio.shared.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--all", action="store_true", help="also those that wait for review")
    parser.add_argument("--source", metavar="ID")
    parser.add_argument("--bagit", action="store_true", help="make DIR a BagIt bag")


def run(args: argparse.Namespace) -> int:
    require_installation()
    return in_context(_export, args)


async def _export(context: "Context", args: argparse.Namespace) -> int:
    from accessio.services.ingest.exports.folders import Bag, Export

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
    waiting = " Add --all for those that wait for review." if not (exported or args.all) else ""
    note(f"Exported {exported:,} record{'' if exported == 1 else 's'} to {args.folder}.{waiting}")
    return 1 if failed else 0
