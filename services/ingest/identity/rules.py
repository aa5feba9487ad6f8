"""Identity and revisions: from what is held and what was seen, to a decision.

Nothing here reads the database or changes a record. `listed`, `captured` and `judging` apply
the decisions, in that order. docs/pipeline.md has the same rules as a table.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from xml.sax.saxutils import escape

from msgspec.structs import replace

from accessio.services.ingest.identity import further_files
from accessio.services.ingest.records.model import (
    Record,
    Sighting,
    Version,
    address,
    address_hash,
    title_hash,
)
from accessio.shared.fetching.signed_addresses import unsigned, without_session
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Draft
from accessio.shared.records.statuses import Cause, RecordStatus, StagedKind
from accessio.shared.sources.queries import RunFacts
from accessio.shared.sources.runs import RowOutcome

# A missing document is asked for on every run this many times, and then only when it is due.
EAGER_RETRIES = 10
# A new date later than this after a new file is taken for another event.
LONGEST_LAG = 3 * 24 * 3600
# Fewer changes than this are never quarantined, however small the source.
FEWEST_IN_BULK = 10

# What a corrected file's name gains. A bare number from 2 up may be that of the next issue.
_CORRECTION_MARK = re.compile(
    r"[\W_]+(?:(?:v|ver|version|rev|r)[\W_]?\d{1,2}|rev|revised|corr|corrected|correction"
    r"|amended|updated?|final|new|errata)$|_0$| ?\(\d\)$"
)


# 1. A row names a record that is held: is its document worth a request?


class Skip(StrEnum):
    """Why not, in the words of the run's log."""

    REJECTED = "It was rejected, and stays so."
    WITHDRAWN = "Staff withdrew it, and it stays so."
    OVERTAKEN = "A later run has already listed it."
    SAME_ROW = "Its row is as before."
    ADDRESS_REUSED = "Its row is as before, and a later issue has taken its address."
    NOT_DUE = "Its row is as before, and its document is not due for a recheck."

    @property
    def outcome(self) -> RowOutcome:
        return RowOutcome.UNCHANGED if self is Skip.SAME_ROW else RowOutcome.NOT_COMPARED


def judge_row(
    held: Record, draft: Draft, run: RunFacts, *, is_due: bool, quarantined_digest: str | None
) -> Skip | None:
    if held.is_turned_down:
        skip = Skip.WITHDRAWN if held.withdrawn_by else Skip.REJECTED
        return None if is_redated(held, draft) else skip
    if held.listed_at > run.sequence:
        return Skip.OVERTAKEN
    if not is_same_row(held, draft) or held.status is RecordStatus.WITHDRAWN:
        return None
    if quarantined_digest not in (None, draft.digest):
        return None  # the site has come right, which ends the quarantine
    if not (draft.parts or draft.files):
        return Skip.SAME_ROW
    if held.address_reused:
        return Skip.ADDRESS_REUSED
    lacks_one = len(held.further) < len({part.url for part in draft.files})
    missing = (
        lacks_one or (held.origin is None and bool(draft.parts))
    ) and held.next_check_at is not None
    if is_due or run.rechecks_listed or (missing and held.failures < EAGER_RETRIES):
        return None
    return Skip.NOT_DUE


def is_same_row(held: Record, draft: Draft) -> bool:
    old = held.draft
    same_links = (draft.parts, draft.files) == (old.parts, old.files)
    return draft.digest == old.digest and (same_links or _addresses(draft) == _addresses(old))


def is_listed_in_part(held: Draft, draft: Draft, run: RunFacts, *, has_key: bool) -> bool:
    """Whether the draft only lacks something, which rows on a page that was not read may give."""
    if draft.digest == held.digest or not run.skipped_pages:
        return False
    if draft.keyed_by_address or not has_key:
        had_rivals = any(flag.code == "conflicting_rows" for flag in held.flags)
        return had_rivals and (draft.date or "") <= (held.date or "")
    words, held_words = (Counter(re.findall(r"\w+", one.mods)) for one in (draft, held))
    return words <= held_words and _addresses(draft) <= _addresses(held)


# 2. Its document was fetched: what has happened to the publication?


class Event(Enum):
    OUTDATED = auto()  # the sighting says nothing any more
    UNPROVEN = auto()  # it was compared with another document than is now held
    FAILURE = auto()
    FIRST_DOCUMENT = auto()
    NO_DOCUMENT = auto()  # the one that was awaited is named no more
    NEXT_ISSUE = auto()  # another publication has taken the address
    RETURN = auto()  # of a withdrawn record
    NEW_CONTENT = auto()
    NEW_FILES = auto()  # further ones
    NEW_DESCRIPTION = auto()
    NONE = auto()


class Decision(NamedTuple):
    event: Event
    # A revision that waits for the end of the run, when it may turn out to be one of too many.
    revision: StagedKind | None = None
    # A version that was made of half of the next issue.
    mistaken: Version | None = None


def judge_sighting(
    held: Record,
    versions: Mapping[int, Version],
    seen: Sighting,
    run: RunFacts,
    *,
    now: float,
    source_version: int,
) -> Decision:
    """`versions` are looked at only where `is_redated`."""
    rejected = held.is_turned_down
    # Retries repeat and reorder messages, so arrival order proves nothing.
    if held.listed_at > run.sequence or (rejected and not _follows_rejected(held, seen)):
        return Decision(Event.OUTDATED)
    held = replace(held, origin=comparable_origin(held, seen))
    event = Event.NEXT_ISSUE if rejected else compare(held, seen)
    other_content = event in (Event.NEW_CONTENT, Event.NEXT_ISSUE)
    if other_content and held.origin and held.content_hash not in seen.compared_with:
        # Ours arrived from another run meanwhile. Other bytes alone do not prove other content.
        return Decision(Event.UNPROVEN)
    other_files = StagedKind.CONTENT if further_files.have_changed(held, seen) else None
    if seen.has_failed:
        # Where no document was ever had, the row is all there is to follow.
        follows_row = event is Event.NEW_DESCRIPTION and held.origin is None
        return Decision(
            Event.FAILURE, other_files or (StagedKind.DESCRIPTION if follows_row else None)
        )
    if event is Event.NEXT_ISSUE:
        return Decision(event, mistaken=None if rejected else _early_row(versions, seen.draft))
    dated_by_publisher = is_redated(held, seen.draft) and held.source_version == source_version
    only_redated = event is Event.NEW_DESCRIPTION and seen.document and dated_by_publisher
    if only_redated and (mistaken := _early_file(versions, now)):
        return Decision(Event.NEXT_ISSUE, mistaken=mistaken)
    if held.status is RecordStatus.WITHDRAWN and event is not Event.FIRST_DOCUMENT:
        return Decision(Event.RETURN)
    if other_files and event in (Event.NONE, Event.NO_DOCUMENT, Event.NEW_DESCRIPTION):
        return Decision(Event.NEW_FILES, other_files)
    kinds = {Event.NEW_CONTENT: StagedKind.CONTENT, Event.NEW_DESCRIPTION: StagedKind.DESCRIPTION}
    return Decision(event, kinds.get(event))


def compare(held: Record, seen: Sighting) -> Event:
    draft, document = seen.draft, seen.document
    if document is not None and held.origin is None:
        return Event.FIRST_DOCUMENT
    if document is None or same_content(held.origin, document):
        if not _same_description(held.draft, draft):
            return Event.NEW_DESCRIPTION
        was_awaited = held.origin is None and held.draft.parts
        return Event.NO_DOCUMENT if was_awaited and not draft.parts else Event.NONE
    # An address such as current.pdf is used again for each issue.
    redated = draft.date and held.content_date and draft.date != held.content_date
    return Event.NEXT_ISSUE if draft.keyed_by_address and redated else Event.NEW_CONTENT


def comparable_origin(held: Record, seen: Sighting) -> Document | None:
    """Where our copy cannot be mended, even the same content is worth a version."""
    if held.origin and held.origin.sha256 in seen.outcome.lost:
        return replace(held.origin, fingerprint=None)
    return held.origin


def same_content(held: Document | None, seen: Document) -> bool:
    if held is None:
        return False
    return held.sha256 == seen.sha256 or bool(
        held.fingerprint and held.fingerprint == seen.fingerprint
    )


def is_redated(held: Record, draft: Draft) -> bool:
    """Whether the row has another date than it had when the held file came."""
    before = held.content_date or held.draft.date
    return bool(draft.keyed_by_address and draft.date and before and draft.date != before)


def is_read_anew(held: Record, draft: Draft, source_version: int) -> bool:
    """Whether the draft's date is our own correction, and no sign of a next issue."""
    year, *month_and_day = (held.draft.date or "").split("-")
    swapped = draft.date == "-".join([year, *reversed(month_and_day)])
    was_doubtful = any(flag.code == "ambiguous_date" for flag in held.draft.flags)
    return held.source_version != source_version or (was_doubtful and swapped)


def _follows_rejected(held: Record, seen: Sighting) -> bool:
    """Rejecting one issue says nothing about the next."""
    document = seen.document
    return bool(
        document and is_redated(held, seen.draft) and not same_content(held.origin, document)
    )


# At current.pdf, file and row seldom change in the same instant. Whichever changes first looks
# like a revision of the old issue, until the other follows.


def _early_file(versions: Mapping[int, Version], now: float) -> Version | None:
    since = now - LONGEST_LAG
    recent = [v for v in versions.values() if v.cause is Cause.CONTENT and v.created_at > since]
    recent = [v for v in recent if v.sha256 != versions[v.number - 1].sha256]
    latest = max(recent, key=lambda version: version.number, default=None)
    return latest if latest and versions[latest.number - 1].sha256 else None


def _early_row(versions: Mapping[int, Version], draft: Draft) -> Version | None:
    dated = [version for version in versions.values() if version.date == draft.date]
    first = min(dated, key=lambda version: version.number, default=None)
    return first if first and first.cause is Cause.DESCRIPTION else None


def _same_description(held: Draft, seen: Draft) -> bool:
    """A record that cites its document's address is not revised by a move alone."""
    if held.digest == seen.digest:
        return True
    mods = held.mods
    for old, new in zip(held.parts, seen.parts, strict=False):
        mods = mods.replace(escape(old.url), escape(new.url))
    return mods == seen.mods and [f.title for f in held.files] == [f.title for f in seen.files]


def _addresses(draft: Draft) -> set[str]:
    return {without_session(part.url) for part in (*draft.parts, *draft.files)}


# 3. A row names no record: is it a held publication at a new address?


class Move(Enum):
    MOVED = auto()
    UNKNOWN_YET = auto()  # a flagged record now would be a duplicate once the document can be had
    SECOND_ADDRESS = auto()
    NEW_PUBLICATION = auto()


def may_have_moved(alike: Iterable[Record], seen: Sighting, run: RunFacts) -> Record | None:
    """Of records with the same bytes, or the same title where the fetch failed, the likeliest."""

    # The same bytes under another title and another date are another publication.
    def likeness(held: Record) -> int:
        return 2 * (held.draft.title == seen.draft.title) + (held.draft.date == seen.draft.date)

    unlisted = [held for held in alike if held.origin and held.listed_at < run.sequence]
    best = max(filter(likeness, unlisted), key=likeness, default=None)
    return best if seen.draft.keyed_by_address else None


def may_be_corrected(namesakes: Sequence[Record], seen: Sighting, run: RunFacts) -> Record | None:
    """Of the records with the row's title and date, the one that its other file may replace."""
    url = address(seen.draft)
    if not (url and seen.draft.keyed_by_address):
        return None
    unlisted = [held for held in namesakes if held.origin and held.listed_at < run.sequence]
    named = [held for held in unlisted if _plain_name(address(held.draft)) == _plain_name(url)]
    # "Bulletin" of 2024 may be any week's, and a court gives many an "Order" on one day.
    is_telling = len(namesakes) == 1 and len(seen.draft.date or "") >= len("2024-05-05")
    return max(named or unlisted * is_telling, key=lambda held: held.id, default=None)


def _plain_name(url: str | None) -> tuple[str, str, str]:
    """Its folder counts too, which may be all that tells two issues apart."""
    parts = urlsplit(unsigned(url or ""))
    stem = re.sub(r"\.\w{2,4}$", "", unquote(parts.path).casefold())
    return _CORRECTION_MARK.sub("", stem), parts.query, parts.fragment


def judge_move(
    held: Record, seen: Sighting, run: RunFacts, *, whole: bool, read_back_to: str | None = None
) -> Move:
    """At the run's end. Only a complete walk, or one that went past its date, shows it gone."""
    if held.listed_at >= run.sequence or held.key_hash is None:
        return Move.NEW_PUBLICATION
    if seen.has_failed:
        return Move.UNKNOWN_YET
    if whole:
        return Move.MOVED
    if held.title_hash != title_hash(seen.draft):
        return Move.NEW_PUBLICATION
    if seen.document and same_content(held.origin, seen.document):
        return Move.SECOND_ADDRESS
    was_passed = read_back_to and read_back_to < (held.draft.date or "")
    return Move.MOVED if was_passed else Move.NEW_PUBLICATION


# 4. The run has ended: are its revisions too many to be true?


def follows_from_edit(
    held: Record, seen: Sighting, kind: StagedKind, source_version: int, selectors: str
) -> bool:
    """Whether staff caused the change, by editing the source. `selectors` is their digest."""
    edited = held.source_version != source_version
    if kind is not StagedKind.CONTENT or held.origin is None:
        return edited
    if edited and seen.draft.files != held.draft.files:
        return True
    printed_with = {document.selectors for document in (held.origin, *held.origin.parts)}
    other_selectors = bool(printed_with - {None, selectors})
    return other_selectors or (edited and address_hash(seen.draft) != held.address_hash)


def why_quarantine(*, changed: int, listed: int, silently_changed: int, checked: int) -> str | None:
    """`silently_changed` are documents that differ under an unchanged row."""
    if is_bulk(changed, listed):
        return f"{changed} of {max(listed, changed)} records changed in one run."
    if is_bulk(silently_changed, checked):
        return f"{silently_changed} of {checked} rechecked documents changed in one run."
    return None


def is_bulk(changed: int, of: int) -> bool:
    return changed >= FEWEST_IN_BULK and 2 * changed > of
