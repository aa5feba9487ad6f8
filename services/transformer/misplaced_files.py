"""A publisher who copies a row to make the next one may leave its old link in it."""

import re
from collections import defaultdict
from urllib.parse import unquote

from msgspec.structs import replace

from accessio.shared.records.drafts import Draft, Flag, Part
from accessio.shared.text.dates import parse_date


def without_misplaced_files(drafts: list[Draft]) -> list[Draft]:
    """A file that two records list under one label is that of the one whose day its name states."""
    days: dict[Part, set[str | None]] = defaultdict(set)
    for draft in drafts:
        for file in draft.files:
            days[file].add(draft.date)
    owners = {
        file: day
        for file, listed in days.items()
        if len(listed) > 1 and file.title and (day := _day_in_name(file.url)) and day in listed
    }
    return [_with_own_files(draft, owners) for draft in drafts] if owners else drafts


def _with_own_files(draft: Draft, owners: dict[Part, str]) -> Draft:
    others = [file for file in draft.files if owners.get(file, draft.date) != draft.date]
    flags = (
        Flag(
            "unusable_file",
            f"“{file.title[:100]}” was left out: the link leads to that of {owners[file]}. "
            f"If it belongs here too, add it from {file.url[:300]}",
        )
        for file in others
    )
    kept = tuple(file for file in draft.files if file not in others)
    return replace(draft, files=kept, flags=(*draft.flags, *flags))


def _day_in_name(url: str) -> str | None:
    name = re.sub(r"\.\w+$", "", unquote(url.partition("?")[0]).rpartition("/")[2])
    date = parse_date(re.sub(r"[_+]|(?<=[^\W\d])-", " ", name))
    return date.iso if date and date.day and not date.doubtful else None
