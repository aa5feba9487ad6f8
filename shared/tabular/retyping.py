"""What a spreadsheet program does to cells that nobody touched, when it opens and saves a CSV."""

import datetime
import math
import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

from accessio.shared.tabular.encodings import ENCODINGS
from accessio.shared.text.dates import parse_date

# The byte-order mark as it stands in the first heading of a file that was opened as Windows-1252.
SCRAMBLED_MARK = "ï»¿"

# LibreOffice gives the five bytes that Windows-1252 lacks a place from U+F100 on.
_AS_BYTES = {
    ord(bytes([byte]).decode("cp1252", "ignore") or chr(0xF100 + byte)): byte
    for byte in range(0x80, 0xA0)
}
_DAY_ZERO = datetime.date(1899, 12, 30)
_NUMBER = re.compile(
    r"[-+(]?[$€£]?\s?(\d[\d.,\s]{0,40}|[.,]\d{1,20})(E[-+]?\d{1,3})?\s?[%$€£)]?", re.I
)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_FAULT = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!)|Err:\d{3}|#{3,}")
_PART = r"(?:\d{1,4}|[^\W\d]{3,9}\.?)"
_DATE_LIKE = re.compile(rf"{_PART}(?:[-/., ]{{1,2}}{_PART}){{1,2}}")
_MIDNIGHT = re.compile(r"[ T](?:0?0:00(?::00)?|12:00(?::00)? AM)$")
_TIME = re.compile(r"0?(\d{1,2}:\d\d)(?::00)?(?: [AP]M)?")
_SHORT_DATE = re.compile(r"[^\W\d]{3,4}[-. ]\d\d|\d\d?[-. ]{1,2}[^\W\d]{3,4}")


def is_damaged(cell: str) -> bool:
    """A number that has lost its digits, or a formula's fault."""
    return bool(_ROUNDED.fullmatch(cell) or _FAULT.fullmatch(cell))


def is_short_date(cell: str) -> bool:
    """Such as "Nov-25", where 25 may be a day or a year."""
    return bool(_SHORT_DATE.fullmatch(cell))


def is_retyped(written: str, cell: str) -> bool:
    """Whether `cell` is what a program makes of `written`: 7 of 007, or 2-Jan of 1-2."""
    if written.lower() in ("true", "false"):
        return cell.lower() == written.lower()
    if (time := _TIME.fullmatch(written)) and (same := _TIME.fullmatch(cell)):
        return time[1] == same[1]
    if _ROUNDED.fullmatch(cell):
        digits = len(re.sub(r"\D", "", cell.upper().partition("E")[0]))
        pairs = ((a, b) for a in _amounts(written) for b in _amounts(cell))
        return any(math.isclose(a, b, rel_tol=10.0 ** (1 - digits)) for a, b in pairs)
    if written.isdigit() and cell.isdigit() and len(written) == len(cell) > 15:
        return cell == written[:15].ljust(len(cell), "0")
    return bool(_amounts(written) & _amounts(cell)) or _is_made_a_date(written, cell)


def is_recoded(written: str, cell: str) -> bool:
    """Whether they differ only as a file that is not Unicode makes text differ."""
    # A character beyond Unicode's first plane may become two question marks.
    forms = (written, re.sub("[\U00010000-\U0010ffff]", "??", written))
    return any(len(form) == len(cell) and all(map(_may_become, form, cell)) for form in forms)


@lru_cache(maxsize=10_000)
def _may_become(letter: str, other: str) -> bool:
    if letter == other or letter.isascii():
        return letter == other
    if other in "?_\ufffd" or not letter.encode("cp1252", "ignore"):
        return True
    saved = {letter.encode(encoding, "ignore") for encoding in ENCODINGS}
    return not other.isascii() and any(other.encode(e, "replace") in saved for e in ENCODINGS)


def unscrambled(cell: str) -> str:
    """UTF-8 that a program has opened as Windows-1252, as "Ã©" for "é". Other letters stay."""

    def mended(found: re.Match[str]) -> str:
        try:
            return found[0].translate(_AS_BYTES).encode("latin-1").decode()
        except UnicodeError:
            return found[0]

    return re.sub(r"[^\x00-\x7f]{2,}", mended, cell)


def date_readings(cell: str) -> dict[str, str]:
    """The cell's date in ISO 8601, by the order of day, month and year in which it is read."""
    text = _MIDNIGHT.sub("", cell)
    found = {order: parse_date(text, order) for order in ("mdy", "dmy", "ymd")}
    return {order: date.iso for order, date in found.items() if date and not date.doubtful}


def orders_keeping(written: str, cell: str) -> set[str]:
    """The orders in which `cell` is the date `written`. A month is given its first day."""
    if is_short_date(cell):
        return (
            {"mdy", "dmy", "ymd"} if len(written) == 7 and _is_made_a_date(written, cell) else set()
        )
    wanted = {written, f"{written}-01"} if len(written) == 7 else {written}
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d\d)", cell):  # its century is not shown
        cell = f"{found[1]}/{found[2]}/{written[:2]}{found[3]}"
    if re.fullmatch("[0-9]{5}", cell):  # the number that a date is kept as
        cell = (_DAY_ZERO + datetime.timedelta(int(cell))).isoformat()
    return {order for order, date in date_readings(cell).items() if date in wanted}


def _amounts(text: str) -> set[float | int]:
    """With either mark as the decimal one."""
    if not _NUMBER.fullmatch(text):
        return set()
    bare, found = re.sub(r"[^\d.,Ee+-]", "", text.replace("(", "-")), set[float | int]()
    for grouping, decimal in (",.", ".,"):
        with suppress(ValueError):
            number = re.sub(rf"(?<=\d)\{grouping}(?=\d{{3}}(?!\d))", "", bare).replace(decimal, ".")
            amount = int(number) if number.isdigit() else float(number)
            found |= {amount, amount / 100} if "%" in text else {amount}
    return found


def _is_made_a_date(written: str, cell: str) -> bool:
    cell = _MIDNIGHT.sub("", cell)
    if not (_DATE_LIKE.fullmatch(written) and _DATE_LIKE.fullmatch(cell)):
        return False
    old, new = _date_parts(written), _date_parts(cell)
    is_date = new.total() == 3 or re.search(r"[^\W\d]", cell)
    if None in old or None in new or not is_date or _shape(written) == _shape(cell):
        return False
    # What a date lacks is filled in: the first of the month, or the year in which it was opened.
    year = datetime.datetime.now(datetime.UTC).year % 100
    return old <= new and set(new - old) <= {1, year, year - 1}


def _date_parts(text: str) -> Counter[int | None]:
    """Numbers without their centuries, and months by number. Any other word is None."""
    parts: Counter[int | None] = Counter()
    for part in re.findall(r"\d+|[^\W\d]+", text):
        month = None if part.isdigit() else parse_date(f"{part} 2000")
        parts[int(part) % 100 if part.isdigit() else month.month if month else None] += 1
    return parts


def _shape(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", text))
