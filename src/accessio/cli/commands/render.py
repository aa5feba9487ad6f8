"""Print web pages to PDF, or download them where they are PDFs."""

import argparse
from contextlib import aclosing
from pathlib import Path

import uvloop

from accessio.cli.terminal import note, report
from accessio.services.renderer.folders import render_into
from accessio.services.renderer.printing import PrintSettings
from accessio.shared.errors import BadInput
from accessio.shared.fetching import FetchError, normalise
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Capture
from accessio.shared.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", metavar="URL", nargs="+")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where PDFs go")
    parser.add_argument("--content", metavar="SELECTOR", help="print only this part of a page")
    parser.add_argument(
        "--hide", metavar="SELECTOR", action="append", default=[], help="leave this out; repeatable"
    )
    parser.add_argument("--follow", metavar="SELECTOR", help="a landing page's link to its PDF")


def run(args: argparse.Namespace) -> int:
    for selector in filter(None, (args.content, args.follow, *args.hide)):
        compile_selector(selector)
    try:
        for url in args.urls:
            normalise(url)
    except FetchError as error:
        raise BadInput(str(error)) from None
    if args.out.exists() and not args.out.is_dir():
        raise BadInput(f"--out: {args.out} is a file, not a folder")
    args.out.mkdir(parents=True, exist_ok=True)
    return uvloop.run(_render(args))


async def _render(args: argparse.Namespace) -> int:
    (settings := Settings.load()).of(PrintSettings)
    hide = tuple(filter(None, args.hide))
    capture = Capture(follow=args.follow, content=args.content or None, hide=hide)
    status = 0
    async with aclosing(render_into(args.out, args.urls, capture, settings)) as results:
        async for result in results:
            if result.error:
                status = 1
                note(f"accessio: {result.error}")
            if args.json or not result.error:
                report(args, result, f"{result.file}  {result.pages} pages  {result.url}")
    return status
