"""Apply an OpenRefine history to a file of rows, or check the history."""

import argparse
import contextlib
import resource
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from accessio.cli.terminal import note, report
from accessio.services.transformer.refine.files import as_csv, as_rows, history_of, table_of
from accessio.services.transformer.refine.history import History, Notice
from accessio.services.transformer.refine.limits import seconds_for
from accessio.shared.errors import BadInput
from accessio.shared.sources import history_text
from accessio.shared.tabular.table import MAX_BYTES as MAX_TABLE_BYTES
from accessio.shared.text.decoding import read_bytes, read_text

LEAST_MEMORY = 2 << 30
MEMORY_PER_BYTE = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("history", type=Path, help="the JSON from OpenRefine's Undo / Redo tab")
    parser.add_argument("rows", type=Path, nargs="?", help="a CSV, XLSX or JSON Lines file")
    parser.add_argument("--check", action="store_true", help="only say whether it can be run")
    parser.add_argument("--numbers", action="store_true", help="read digits as numbers, not text")


def run(args: argparse.Namespace) -> int:
    if not (args.rows or args.check):
        raise BadInput("Name a file of rows after the history, or add --check.")
    history = history_of(read_text(args.history, history_text.MAX_BYTES), str(args.history))
    notices: list[Notice] = []
    if args.rows:
        data = read_bytes(args.rows, MAX_TABLE_BYTES)
        table, notices = table_of(data, str(args.rows), numbers=args.numbers)
        with _limited(history, data):
            notices += history.plan(table)[1] if args.check else history.apply(table)
    for notice in notices:
        note(notice.message)
    is_sound = not any(notice.is_fault for notice in notices)
    if args.check:
        count = len(history.steps)
        verdict = "Every step can be run" if is_sound else "Not every step can be run"
        report(args, {"ok": is_sound, "steps": count}, f"{verdict} ({count:,} in all).")
    elif args.json:
        try:
            sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(as_rows(table)))
        except UnicodeEncodeError:
            raise BadInput(f"{args.rows} holds a \\u escape for half a character.") from None
    elif sys.stdout.isatty():
        report(args, None, as_csv(table).decode().replace("\r\n", "\n").removesuffix("\n"))
    else:
        sys.stdout.buffer.write(as_csv(table))
    return 0 if is_sound else 1


@contextlib.contextmanager
def _limited(history: History, data: bytes) -> Iterator[None]:
    """This process limits itself: starting a child would take longer than most histories do."""

    def stop(*_: object) -> None:
        raise TimeoutError

    memory = max(LEAST_MEMORY, MEMORY_PER_BYTE * len(data))
    with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds_for(data))
    try:
        yield
    except (TimeoutError, MemoryError) as error:
        is_slow = isinstance(error, TimeoutError)
        limit = f"{seconds_for(data)} seconds" if is_slow else f"{memory >> 20:,} MB of memory"
        raise BadInput(f"{history.under_way} took more than {limit} and was stopped.") from None
    finally:
        signal.alarm(0)
