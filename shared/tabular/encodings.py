"""A text file that does not state its encoding: a person can tell which reading is right."""

import re
from dataclasses import dataclass

from accessio.shared.errors import BadInput
from accessio.shared.tabular.workbooks import WORKBOOK_SIGNATURES
from accessio.shared.text.decoding import decode_text

# What spreadsheet programs save where they are not asked for UTF-8.
ENCODINGS = {
    "windows-1252": "Windows, Western",
    "mac-roman": "Mac",
    "windows-1250": "Windows, Central European",
    "windows-1251": "Windows, Cyrillic",
    "cp850": "MS-DOS",
}
WORDS_SHOWN = 5

_ACCENTED = re.compile(rb"[A-Za-z]{0,30}+[\x80-\xff][A-Za-z\x80-\xff]{0,30}")
# What other encodings' letters become when read as Western Windows text: signs, a run of
# accents, a capital within a word, or a small accented letter at the start of one.
_ODD_ON_WINDOWS = re.compile(
    rb"[\x80-\xbf\xd5\xd7\xf7]|[\xc0-\xff]{3}|[a-z][\xc0-\xde]|(?<![A-Za-z\xc0-\xff])[\xe0-\xff]"
)
_UNICODE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


@dataclass
class Spelling:
    """How the file's first accented words read in one encoding."""

    encoding: str
    label: str
    words: list[str]
    is_used: bool


def recoded(data: bytes, encoding: str | None) -> bytes:
    """As UTF-8, where a person has named the encoding of a text file."""
    if not encoding or data.startswith(WORKBOOK_SIGNATURES):
        return data
    try:
        return data.decode(encoding).encode()
    except (LookupError, ValueError):
        raise BadInput(
            f"The file cannot be read as {encoding[:40]!r}. Choose from {', '.join(ENCODINGS)}."
        ) from None


def spellings(data: bytes, encoding: str | None) -> list[Spelling]:
    """None for a workbook or for Unicode, which leave no doubt."""
    if data.startswith(WORKBOOK_SIGNATURES + _UNICODE_MARKS) or _text_in(data, "utf-8") is not None:
        return []
    used, words = decode_text(recoded(data, encoding)), dict[bytes, None]()
    for found in _ACCENTED.finditer(data):
        words[found[0]] = None
        if len(words) == WORDS_SHOWN:
            break
    return [
        Spelling(name, label, [word.decode(name) for word in words], text == used)
        for name, label in ENCODINGS.items()
        if (text := _text_in(data, name)) is not None
    ]


def reads_oddly(data: bytes) -> bool:
    """Whether a file with `spellings` is too doubtful to be kept without a person's choice."""
    return _ODD_ON_WINDOWS.search(data) is not None


def _text_in(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None
