"""Crawl a seed list to WARC files, indexes and reports."""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from accessio.cli.terminal import note, report
from accessio.services.crawler.scope.options import add_plan_options, list_name, plan_from
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings

if TYPE_CHECKING:
    from accessio.services.crawler.frontier.checkpoints import News

# More would cost memory, and only wait for the process that fetches.
CHILDREN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_plan_options(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR",
        help="an unfinished crawl there is resumed; a finished one is compared with",
    )  # fmt: skip
    parser.add_argument(
        "--despite-problems", action="store_true", help="read bad lines as Heritrix does, and go on"
    )
    parser.add_argument(
        "--stop", action="store_true", help="end the unfinished crawl in DIR, and write its reports"
    )


def run(args: argparse.Namespace) -> int:
    settings = Settings.load()
    pool = ProcessPool.of(settings, settings.child_processes or min(os.cpu_count() or 1, CHILDREN))
    pool.start("accessio.services.crawler.recording.records")

    import uvloop

    from accessio.services.crawler.crawls.standalone import FolderCrawl
    from accessio.services.crawler.scope.rules import Scope
    from accessio.services.crawler.scope.seed_lists import checked_seed_list

    async def crawl() -> dict[str, Any] | None:
        async with pool:
            plan = plan_from(args)
            seed_list = checked_seed_list(plan, args.seeds)
            Scope(seed_list, plan.exclude)
            for remark in sorted([*seed_list.problems, *seed_list.notices], key=lambda r: r.line):
                note(f"{args.seeds}, {remark}")
            folder_crawl = FolderCrawl(settings, args.out, pool, note, _Progress())
            return await folder_crawl.run(list_name(args), plan, seed_list, stop=args.stop)

    summary = uvloop.run(crawl())
    if summary is None:
        note("Paused. The same command resumes the crawl.")
        return 130
    report(args, summary, _in_words(summary, args.out))
    if summary["seeds_not_harvested"]:
        _tell_of_seeds(args.out)
    return 1 if summary["seeds_not_harvested"] and not args.stop else 0


class _Progress:
    def __init__(self) -> None:
        self._every = 2 if sys.stderr.isatty() else 30
        self._told = time.monotonic()

    def __call__(self, news: "News") -> None:
        from accessio.shared.fetching.failures import readable_size

        if time.monotonic() > self._told + self._every:
            self._told, totals = time.monotonic(), news.totals
            note(
                f"{totals['urls']:,} documents, {readable_size(totals['bytes'])}; "
                f"{totals['queued']:,} queued, {totals['failures']:,} failed"
            )


def _in_words(summary: dict[str, Any], folder: Path) -> str:
    from accessio.shared.fetching.failures import readable_size

    return (
        f"{summary['name']}: {summary['status']}\n"
        f"  seeds       {summary['seeds_harvested']:,} harvested, "
        f"{summary['seeds_not_harvested']:,} not\n"
        f"  documents   {summary['documents']:,} ({readable_size(summary['bytes'])}): "
        f"{summary['novel_documents']:,} novel, {summary['duplicate_documents']:,} duplicate, "
        f"{summary['not_modified_documents']:,} not modified\n"
        f"  left out    {summary['discovered_not_harvested']:,} addresses, of which "
        f"{summary['failures']:,} failed; limits were met {summary['limits_met']:,} times\n"
        f"  WARCs       {summary['warc_count']:,} ({readable_size(summary['warc_bytes'])})\n"
        f"  reports     {folder / 'reports'}"
    )


def _tell_of_seeds(folder: Path) -> None:
    seeds = msgspec.json.decode((folder / "reports" / "seeds.json").read_bytes())
    for seed in [seed for seed in seeds if seed["status"] != "CRAWLED"][:20]:
        note(f"Not harvested: {seed['seed']}: {seed['problem'] or 'the crawl ended before it'}")
