"""Where a record stands in a list by date."""

from accessio.shared.records.mods.reading import describe
from accessio.shared.text.dates import parse_date


def sort_date(date: str | None, mods: str) -> str:
    """The key date. Where that is only a year, "Spring 2024" still comes before "Fall 2024"."""
    if date and len(date) == 4 and mods:
        shown = parse_date(describe(mods).date_text)
        return shown.sort_key if shown and shown.iso == date else date
    return date or ""
