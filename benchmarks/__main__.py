"""Runs Accessio and its peers side by side, and prints each ratio beside its target.

A benchmark is a module here with `measure(scratch, rounds)`, which yields `Ratio`s.
One that takes many minutes sets `ONLY_BY_NAME`.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def main():
    sources = {path.stem: path.read_text() for path in sorted(HERE.glob("[!_]*.py"))}
    names = [name for name, source in sources.items() if "\ndef measure(" in source]
    parser = argparse.ArgumentParser(prog="./run benchmark", description=__doc__.split("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(names)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each contender")
    args = parser.parse_args()
    if unknown := set(args.names) - set(names):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    missed = 0
    for name in args.names or [n for n in names if "\nONLY_BY_NAME = True" not in sources[n]]:
        with tempfile.TemporaryDirectory(prefix=f"accessio-{name}-") as scratch:
            module = importlib.import_module(f"benchmarks.{name}")
            for ratio in module.measure(Path(scratch), args.rounds):
                bound = "at most" if ratio.at_most else "at least"
                target = "no target" if ratio.target is None else f"{bound} {ratio.target:g}"
                verdict = "holds " if ratio.holds else "MISSED"
                print(f"{verdict} {ratio.job}: {ratio.value:.2f} ({target})")
                print(f"       {ratio.detail}", flush=True)
                missed += not ratio.holds
    return 1 if missed else 0


sys.exit(main())
