"""What the commands that import a file have in common."""

import argparse
from collections.abc import Iterable

from accessio.cli.terminal import note, report
from accessio.shared.errors import BadInput
from accessio.shared.tabular.encodings import ENCODINGS, Spelling, reads_oddly
from accessio.shared.tabular.previews import Preview

LEFT_NOTED = 10


def add_import_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preview", action="store_true", help="show it, and change nothing")
    parser.add_argument(
        "--encoding", help=f"of a text file that is not Unicode: {', '.join(ENCODINGS)}"
    )


def show_preview(args: argparse.Namespace, preview: Preview) -> int:
    lines = ["\t".join(cells) for cells in (preview.headings, *preview.rows)]
    report(args, preview, "\n".join([*lines, f"Read {preview.count:,}. Nothing was kept."]))
    note_doubts(args, preview)
    return 0


def note_doubts(args: argparse.Namespace, preview: Preview) -> None:
    shown = preview.left if args.preview else preview.left[:LEFT_NOTED]
    for line in shown:
        note(f"Left: {line}")
    if more := preview.left_count - len(shown):
        note(f"Left: {more:,} more.")
    note_spellings(args, preview.spellings)


def require_encoding(
    args: argparse.Namespace, data: bytes, spellings: list[Spelling], kept: Iterable[str]
) -> None:
    """Refuses where the accents in what would be `kept` may have been misread."""
    if spellings and not args.encoding and reads_oddly(data) and not all(map(str.isascii, kept)):
        refusal = "Nothing was kept. The file does not state its encoding, so add the right one:"
        raise BadInput("\n".join([refusal, *map(_choice, spellings)]))


def _choice(spelling: Spelling) -> str:
    return f"  --encoding {spelling.encoding:<13} {' '.join(spelling.words)}"


def note_spellings(args: argparse.Namespace, spellings: list[Spelling]) -> None:
    if spellings and not args.encoding:
        note(
            "The file does not state its encoding. If its accents were misread, name the right one:"
        )
        for each in spellings:
            used = "  (as it was read)" if each.is_used else ""
            note(_choice(each) + used)
