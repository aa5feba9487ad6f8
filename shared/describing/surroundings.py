"""Weighs what a file says of itself against its link and the page that has the link."""

import re

from msgspec.structs import asdict, replace

from accessio.shared.describing.stand_ins import is_stand_in, title_in
from accessio.shared.describing.wording import ANY_HEAD, is_body, is_date, letters_of
from accessio.shared.records.brought import Brought
from accessio.shared.records.proposals import Proposed
from accessio.shared.text.dates import parse_date

FEWEST_WORDS = 3  # in a link that can stand for a title
_FULL_DATE = re.compile(r"\d{4}-\d\d-\d\d|(?:\d\d?\.? )?[^\W\d]{3,}\.? (?:\d\d?,? )?\d{4}")


def with_surroundings(own: Proposed, brought: Brought, url: str | None) -> Proposed:
    link = title_in(brought.link_text, url)
    site = brought.site_name if is_body(brought.site_name, ANY_HEAD) else None
    # A page or a cover may be headed by nothing but its publisher's name.
    headings = (own.title, title_in(brought.page_title))
    title, page = (None if text and is_body(text) else text for text in headings)
    is_well_named = " " in brought.stand_in and not is_stand_in(brought.stand_in)
    merged = replace(
        own,
        title=_title(title, link, page, is_well_named),
        date=own.date or _date_in(link or ""),
        publisher=own.publisher or site,
    )
    cited = asdict(brought.cited or Proposed())
    return replace(merged, **{name: value for name, value in cited.items() if value})


def _title(own: str | None, link: str | None, page: str | None, is_well_named: bool) -> str | None:
    is_phrase = link is not None and len(link.split()) >= FEWEST_WORDS and not is_date(link)
    if not own:
        return link if is_phrase else None if is_well_named else page or link
    for other in filter(None, (link, page)):
        # The same words, written out in full or not in capitals.
        if letters_of(own) in letters_of(other) and (own.isupper() or len(own.split()) < 4):
            return other
    return own


def _date_in(link: str) -> str | None:
    """Only one date with a month: a year alone is more often what the document is about."""
    dates = [date for text in _FULL_DATE.findall(link) if (date := parse_date(text)) and date.month]
    return dates[0].iso if len(dates) == 1 and not dates[0].doubtful else None
