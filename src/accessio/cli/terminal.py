"""What commands print: results on standard output, everything else on standard error."""

import argparse
import re
import sys
import time
from typing import TYPE_CHECKING, NoReturn

import msgspec

if TYPE_CHECKING:
    from tqdm import tqdm

# Scraped text must not steer the terminal. Lone surrogates, as in a file name, cannot be printed.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def report(args: argparse.Namespace, result: object, text: str) -> None:
    """Print `result` as a JSON line under `--json`, and `text` otherwise."""
    print(msgspec.json.encode(result).decode() if args.json else _CONTROLS.sub("\ufffd", text))


def report_stored(args: argparse.Namespace, result: object, text: str) -> None:
    """As `report`, for rows of our own tables: their times are written as the API writes them."""
    report(args, _with_iso_times(result) if args.json else result, text)


def _with_iso_times(value: object, name: str = "") -> object:
    if isinstance(value, dict):
        return {
            key: _with_iso_times(item, key) if isinstance(item, (dict, list, float)) else item
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_with_iso_times(item) for item in value]
    if isinstance(value, float) and name.rpartition("_")[2] in ("at", "since"):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(value))
    return value


def note(text: str) -> None:
    sys.stdout.flush()  # keeps the order where both streams go to one file
    print(_CONTROLS.sub("\ufffd", text), file=sys.stderr)


def progress(unit: str) -> "tqdm[NoReturn]":
    """A running count, shown only at a terminal."""
    from tqdm import tqdm

    return tqdm(unit=f" {unit}", disable=None, leave=False)


def local_time(seconds: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
