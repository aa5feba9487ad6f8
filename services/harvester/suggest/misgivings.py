"""What the rules cannot know of a proposal, said as warnings for the person who checks it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.doubts import addresses_in
from accessio.services.harvester.scraping.lines import (
    Line,
    days_in,
    lines_of,
    when_in,
    without_dates,
)
from accessio.services.harvester.scraping.nearby_titles import are_serial
from accessio.services.harvester.scraping.outline import Element, words
from accessio.services.harvester.scraping.reading_order import Publication, day_in_name
from accessio.services.harvester.suggest.loose_lists import date_of_row
from accessio.services.harvester.suggest.plan import Plan
from accessio.services.harvester.suggest.weights import Warn
from accessio.shared.html.parsing import absolute_url
from accessio.shared.records.drafts import Row

_DAY = len("2025-01-31")
_POSTED = re.compile(r"(?is)\b(?:posted|uploaded|amended|updated)\b.*")


def misgivings_of_list(
    plan: Plan | None, found: Sequence[Publication], rows: Sequence[Row], base: str
) -> Iterator[str]:
    """`found` is the page as read line by line, which is a second opinion on a plan."""
    taken = {address.partition("#")[0] for address in addresses_in(rows)}

    def is_taken(link: Element) -> bool:
        return (absolute_url(base, link.href) or "").partition("#")[0] in taken

    left = [p for p in found if not any(map(is_taken, p.files))]
    dated = [p for p in left if len(cues.date_in(p.date)) > 4 or cues.is_case_name(p.title)]
    content = [p for p in dated if not p.files[0].is_furniture]
    takes_files = len(left) < len(found)
    if not takes_files or len(content) < Warn.FEWEST:
        content = dated if len(dated) >= max(Warn.FEWEST, len(rows) * takes_files) else content
    if len(content) >= (max(Warn.FEWEST, len(rows) * Warn.SHARE) if takes_files else Warn.FILES):
        name = content[0].title or content[0].files[0].text or content[0].date
        yield (
            f"The page has {len(content):,} other dated documents, such as “{name[:80]}”. "
            "If you want those, point at one."
        )
    elif plan and (entries := _dated_entries(plan, rows, is_taken)):
        yield (
            f"The page has {len(entries):,} dated entries that are not taken, such as "
            f"“{entries[0].text[:80]}”. If you want those, point at one."
        )
    elif plan and plan.rival:
        yield (
            f"The page has another list, with “{plan.rival.text[:80]}”. "
            "If you want that one, point at one of its titles."
        )


def _dated_entries(
    plan: Plan, rows: Sequence[Row], is_taken: Callable[[Element], bool]
) -> list[Line]:
    """Days with links to pages, where a list without days was taken: that may be a menu."""
    if len({date for date in map(date_of_row, rows) if len(date) > 4}) > 1:
        return []
    *_, body = plan.sample[0].ancestors()
    items: dict[object, list[Line]] = defaultdict(list)
    for line in lines_of(body):
        if not line.block.is_furniture:
            items[line.block.parent if line.block.tag == "td" else line].append(line)
    entries = []
    for lines in items.values():
        links = [link for line in lines for link in (*line.links, *line.files)]
        if links and not any(map(is_taken, links)):
            entries += [line for line in lines if line.when.has_day][:1]
    return entries if len(entries) >= Warn.FEWEST else []


def misgivings_of_dates(
    plan: Plan | None, found: Sequence[Publication], rows: Sequence[Row], base: str
) -> Iterator[str]:
    dates = [date_of_row(row) for row in rows]
    is_by_day = sum(len(date) == _DAY for date in dates) > len(dates) / 2
    lacking = sum(len(date) < _DAY if is_by_day else not date for date in dates)
    if not any(row.get("date") for row in rows):
        yield "No dates were found. If the page gives them, point at one."
    elif lacking > len(rows) * Warn.SHARE:
        yield (
            f"No {'day' if is_by_day else 'date'} was found for {lacking:,} of the "
            f"{len(rows):,} items. If the page gives them, point at one."
        )
    if plan and plan.rival_date:
        taken, rival = plan.rival_date
        yield (
            f"The items have two dates each. “{taken.text[:60]}” is taken, and not "
            f"“{rival.text[:60]}”. If that is wrong, point at the other."
        )
        return
    read = {absolute_url(base, link.href): p.date for p in found for link in p.files}
    differing = [
        (row, other)
        for row, date in zip(rows, dates, strict=True)
        if len(date) == _DAY and (other := _other_day(row, date, read))
    ]
    if len(differing) >= max(Warn.FEWEST, len(rows) * Warn.SHARE):
        row, other = differing[0]
        yield (
            f"{len(differing):,} items may have another date than the one taken: “{other[:60]}” "
            f"for “{str(row['date'])[:60]}”, for one. Check them, and point at the right one."
        )


def _other_day(row: Row, date: str, read: dict[str | None, str]) -> str:
    """One that stands with the file, or in its name. Day and month may come in either order."""
    address = str(row.get("document-href") or "")
    named = day_in_name(unquote(address).rpartition("/")[2], date[:4])
    # Several days in the place of one may each be a file's.
    written = days_in(_POSTED.sub("", str(row.get("date")))) if row.get("files-href") else []
    further = (read.get(file, "") for file in row.get("files-href") or ())
    for other in (read.get(address, ""), named, *further, *written):
        iso = cues.date_in(other)
        if len(iso) == _DAY and _figures(iso) != _figures(date):
            return other
    return ""


def _figures(iso: str) -> list[str]:
    return sorted(iso[2:].split("-"))


def misgivings_of_titles(items: Sequence[Element], rows: Sequence[Row]) -> Iterator[str]:
    titles = [str(row.get("title") or "") for row in rows]
    said = (f"{row.get('title') or ''} {row.get('document') or ''}" for row in rows)
    if len(rows) < Warn.FEWEST or sum(map(cues.names_a_meeting, said)) > len(rows) / 2:
        return
    files = [t for t in titles if re.fullmatch(r"\S+\.[a-z]{3,4}", t) or not cues.wording(t)]
    is_undated = not any(map(date_of_row, rows))
    are_alike = len(set(titles)) <= max(1, len(titles) * Warn.SHARE)
    say_little = are_alike or are_serial(titles) or len(files) > len(rows) / 2
    if (are_alike and is_undated) or (say_little and _has_more_words(items, titles)):
        example = next((f", such as “{title[:80]}”," for title in titles if title), "")
        problem = f"The titles{example} say little" if example else "No titles were found"
        yield f"{problem}. If the page gives fuller ones, point at one."
    elif any(titles) and (empty := sum(map(_is_nameless, rows))) > len(rows) * Warn.SHARE:
        yield f"No title was found for {empty:,} of the {len(rows):,} items."


def _is_nameless(row: Row) -> bool:
    """A meeting's paper, or an issue, is rightly called after its page and its date."""
    label = str(row.get("document") or "")
    return not (row.get("title") or words(label) & cues.MEETING_PAPERS or any(when_in(label)))


def _has_more_words(items: Sequence[Element], titles: Sequence[str]) -> bool:
    """Whether about every item has a line of its own that reads like a title, and is not taken."""
    *_, body = items[0], *items[0].ancestors()
    lines = (
        line for line in lines_of(body) if items[0].number <= line.block.number <= items[-1].last
    )
    worded = {words(line.text) for line in lines if cues.wording(without_dates(line.text)) == 1}
    return len(worded - set(map(words, titles))) > len(titles) / 2
