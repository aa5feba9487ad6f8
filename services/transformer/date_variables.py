"""The variables that a date gives."""

from functools import lru_cache

from accessio.shared.text.dates import Date, parse_date

DATE_VARIABLES = ("yyyy", "yy", "mm", "m", "month", "dd", "d", "isodate", "longdate")
# A publisher may give no more than a year, so these can be empty in a sound date.
FINER_THAN_A_YEAR = ("mm", "m", "month", "dd", "d")


@lru_cache(maxsize=4096)
def date_variables(date: Date | None) -> dict[str, str]:
    if date is None:
        return dict.fromkeys(DATE_VARIABLES, "")
    yyyy, mm, dd = (*date.iso.split("-"), "", "")[:3]
    values = (yyyy, yyyy[2:], mm, mm.lstrip("0"), date.month_name, dd, dd.lstrip("0"))
    return dict(zip(DATE_VARIABLES, (*values, date.iso, date.display), strict=True))


def without_date(text: str) -> str:
    """A heading less the fewest words that give its date: "Issue 9, May 2023" to "Issue 9"."""
    date, words = parse_date(text), text.split(" ")
    if date is None or len(words) > 60:
        return text
    for length in range(1, 9):
        for start in range(len(words) - length, -1, -1):
            if parse_date(" ".join(words[start : start + length])) == date:
                rest = " ".join(words[:start] + words[start + length :])
                return rest.strip(" ,;:|/-–—") or text
    return text
