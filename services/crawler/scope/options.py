"""The options with which commands describe a crawl."""

import argparse
from pathlib import Path

from accessio.services.crawler.scope.plans import (
    LARGEST_SEED_LIST,
    LIMIT_MEANINGS,
    Limits,
    Plan,
    read_limits,
)
from accessio.shared.text.decoding import read_bytes


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "seeds", metavar="SEEDS", help="a seed list, as for Heritrix, or one http(s) address"
    )
    parser.add_argument(
        "--browser", action="append", default=[], metavar="SEED",
        help="open this seed's pages in the browser; `all` for every seed",
    )  # fmt: skip
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="REGEX",
        help="leave out addresses in which this is found",
    )  # fmt: skip
    parser.add_argument("--ignore-robots", action="store_true", help="where you have permission")
    limits = parser.add_argument_group("limits", "Sizes as 500MB or 2GB; times as 90s, 30m or 2h.")
    for name, meaning in LIMIT_MEANINGS.items():
        default = getattr(Limits(), name)
        limits.add_argument(
            f"--max-{name.replace('_', '-')}",
            metavar={"bytes": "SIZE", "seconds": "TIME"}.get(name.rpartition("_")[2], "N"),
            help=f"{meaning} ({default:,})" if default else meaning,
        )


def list_name(args: argparse.Namespace) -> str:
    return args.seeds.split("/")[2] if _is_address(args.seeds) else Path(args.seeds).stem


def _is_address(seeds: str) -> bool:
    # Only with its scheme, or a mistyped file name would be crawled as a host.
    return seeds.lower().startswith(("http://", "https://"))


def plan_from(args: argparse.Namespace) -> Plan:
    if _is_address(args.seeds):
        seed_list = f"{args.seeds}\n".encode(errors="replace")
    else:
        seed_list = read_bytes(Path(args.seeds), LARGEST_SEED_LIST)
    return Plan(
        seed_list,
        read_limits({name: getattr(args, f"max_{name}") for name in LIMIT_MEANINGS}),
        tuple(args.browser),
        tuple(args.exclude),
        args.ignore_robots,
        getattr(args, "despite_problems", False),
    )
