"""Numbers and dates as a page words them."""

from accessio.shared.text.dates import parse_date


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def issued(w3c_date: str | None) -> str:
    """A date of publication, as precise as it was given."""
    parsed = parse_date(w3c_date or "")
    return parsed.display if parsed else ""
