"""Check a seed list, or explain why an address is in its scope or out. Fetches nothing."""

import argparse
import re

from accessio.cli.terminal import note, report
from accessio.services.crawler.scope.options import add_plan_options, plan_from
from accessio.services.crawler.scope.rules import Scope
from accessio.services.crawler.scope.seed_lists import checked_seed_list, read_seed_list
from accessio.shared.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_plan_options(parser)
    # With "*", argparse would refuse addresses that come after an option.
    parser.add_argument(
        "urls", nargs="+", default=[], metavar="URL", help="with none, the list is checked"
    ).required = False
    parser.add_argument(
        "--hop-path", default="L", metavar="HOPS",
        help="how the address is reached: L link (default), E embed, R redirect; such as LLE",
    )  # fmt: skip


def run(args: argparse.Namespace) -> int:
    if not re.fullmatch("[LERXIPMS]+", args.hop_path):
        raise BadInput("--hop-path takes the letters L, E, R, X, I, P, M and S, such as LLE.")
    plan = plan_from(args)
    seed_list = read_seed_list(plan)
    scope = Scope(seed_list, plan.exclude)
    for remark in (*seed_list.notices, *(seed_list.problems if args.urls else ())):
        note(f"{args.seeds}, {remark}")
    for text in args.urls:
        verdict = scope.explain(text, args.hop_path, plan.limits.hops)
        report(args, verdict, f"{verdict.scope:4}{verdict.url}\n    {verdict.reason}")
    if not args.urls:
        accept = sorted({directive.prefix for directive in seed_list.accept})
        reject = sorted({directive.prefix for directive in seed_list.reject})
        seeds = [seed.url for seed in seed_list.seeds]
        lines = [*seeds, *(f"+{prefix}" for prefix in accept), *(f"-{prefix}" for prefix in reject)]
        found = {"seeds": seeds, "accept": accept, "reject": reject, "problems": seed_list.problems}
        report(args, found, "\n".join(lines))
        checked_seed_list(plan, args.seeds)
    return 0
