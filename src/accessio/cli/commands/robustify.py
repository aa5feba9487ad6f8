"""Archive the links of a PDF, or one address, and write its Robust Links and robust PDF."""

import argparse
from pathlib import Path

from accessio.cli.session import in_context
from accessio.shared.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="PDF|URL")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder to write to")
    parser.add_argument("--date", metavar="DATE", help="of publication, for links that are dead")
    parser.add_argument(
        "--publish",
        action="store_true",
        help="let anyone open the snapshots at ACCESSIO_PUBLIC_URL",
    )
    parser.add_argument(
        "--notify",
        action="append",
        default=[],
        metavar="URL",
        help="notify the inbox that URL advertises",
    )
    parser.add_argument(
        "--inbox", action="append", default=[], metavar="URL", help="notify this inbox"
    )
    parser.add_argument(
        "--waiting", action="store_true", help="instead, do the work that is waiting for `serve`"
    )


def run(args: argparse.Namespace) -> int:
    if not (args.out if args.inputs else args.waiting):
        raise BadInput("Name a PDF or an address, and a folder with --out DIR")
    from accessio.cli.robustifying import robustify_all

    return in_context(robustify_all, args)
