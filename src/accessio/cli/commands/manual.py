"""Write the manual as HTML pages and as one PDF."""

import argparse
from pathlib import Path

import uvloop

from accessio.cli.terminal import report
from accessio.services.dashboard.manual import copies
from accessio.shared.browser import Browser
from accessio.shared.errors import BadInput
from accessio.shared.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where it goes")


def run(args: argparse.Namespace) -> int:
    async def printed() -> bytes:
        async with Browser(Settings.load()) as browser:
            return await copies.print_book(browser)

    if args.out.exists() and not args.out.is_dir():
        raise BadInput(f"--out: {args.out} is a file, not a folder")
    start, pdf = args.out / "index.html", args.out / copies.PDF_NAME
    copies.write_site(args.out)
    pdf.write_bytes(uvloop.run(printed()))
    report(args, {"html": str(start), "pdf": str(pdf)}, f"Open {start}, or print {pdf}.")
    return 0
