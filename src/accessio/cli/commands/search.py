"""Find records by their descriptions and the text of their files."""

import argparse
import sys

from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import note, progress, report
from accessio.services.search.answers import Question, search
from accessio.services.search.copying import Copier
from accessio.services.search.entries import Facet
from accessio.services.search.following import follower_of
from accessio.shared.context import Context
from accessio.shared.derivatives import backlog
from accessio.shared.errors import BadInput
from accessio.shared.records.access import Audience


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="QUERY", nargs="*", help='words, "a phrase", this OR that, -without'
    )
    parser.add_argument("--source", metavar="ID", help="only this source's records")
    parser.add_argument("--limit", metavar="N", type=int, help="only the best N")
    parser.add_argument("--rebuild", action="store_true", help="first make the index anew")


def run(args: argparse.Namespace) -> int:
    if not (args.query or args.rebuild):
        raise BadInput("Give the words to search for")
    if args.limit is not None and args.limit < 1:
        raise BadInput("--limit takes a number from 1")
    require_installation()
    return in_context(_search, args)


async def _search(context: Context, args: argparse.Namespace) -> int:
    follower = follower_of(context)
    if args.rebuild:
        follower.tracker.index.clear()
        await context.database.write(backlog.retry_failed)
    with progress("records indexed") as count:
        await follower.catch_up(count.update)
    with progress("scanned pages and Word files read") as count:
        await Copier(context, count.update).finish()
    await follower.catch_up()
    if not args.query:
        return 0
    filters = {Facet.SOURCE: args.source} if args.source else {}
    limit = args.limit or sys.maxsize
    answer = await search(
        context, Question(" ".join(args.query), Audience.STAFF, filters, 0, limit)
    )
    for hit in answer.hits:
        place = f", page {hit.page}" if hit.page else f", {hit.address}" if hit.address else ""
        report(args, hit.plain(), f"{hit.id or '':>6}  {hit.title}{place}: {hit.snippet}")
    if not (answer.hits or args.json):
        note("Nothing was found.")
    if answer.unread:
        note(f"Records with a file or a scanned page that has not been read: {answer.unread}")
    return 0
