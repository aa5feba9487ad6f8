"""A record and its versions in memory, with the fields of their tables, and a sighting."""

from itertools import chain, repeat
from typing import Any

from msgspec import Struct, field

from accessio.shared.db.tables import short_hash
from accessio.shared.records.captures import Document, Outcome, with_parts
from accessio.shared.records.drafts import Draft, Flag, Part
from accessio.shared.records.files import File
from accessio.shared.records.mods.layers import rebased
from accessio.shared.records.statuses import Cause, RecordStatus, VersionStatus


class Version(Struct, kw_only=True):
    number: int
    status: VersionStatus
    cause: Cause
    run_id: str | None
    created_at: float
    title: str = ""
    date: str | None = None
    url: str | None = None
    sha256: str | None = None
    size: int | None = None
    pages: int | None = None
    names: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    mods: str = ""
    given: str | None = None
    edits: dict[str, Any] | None = None
    files: tuple[File, ...] = ()
    filename: str | None = None
    restriction: str | None = None


class Record(Struct, kw_only=True, eq=False):
    id: int = 0  # until it is first saved
    source_id: str
    key: str
    key_hash: str | None
    status: RecordStatus = RecordStatus.PENDING
    version: int = 1
    latest_version: int = 1
    published_version: int | None = None
    revision: int = 0
    s3_path: str
    filename: str
    path_hash: str = ""
    wanted_path_hash: str = ""
    sort_date: str = ""
    title_hash: str = ""
    address_hash: str | None = None
    address_reused: bool = False
    content_hash: str | None = None
    content_date: str | None = None
    listed_at: float
    gone_at: float | None = None
    checked_at: float
    next_check_at: float | None = None
    failures: int = 0
    source_version: int
    created_at: float
    updated_at: float
    edits: dict[str, Any] = {}
    origin: Document | None = None
    draft: Draft
    further: tuple[Document, ...] = ()
    access: str | None = None
    embargo: str | None = None
    withdrawn_by: str | None = None

    @property
    def is_turned_down(self) -> bool:
        """By staff, so that no run brings it back."""
        return self.status is RecordStatus.REJECTED or self.withdrawn_by is not None

    def follow(self, draft: Draft, origin: Document | None) -> None:
        """Take this as what the publisher now offers."""
        self.edits = rebased(self.edits, self.draft.mods)
        self.draft, self.origin = draft, origin
        self.title_hash, self.address_hash = title_hash(draft), address_hash(draft)
        content = origin.sha256 if origin else None
        if content != self.content_hash:
            self.content_hash, self.content_date = content, draft.date


class Sighting(Struct, kw_only=True, omit_defaults=True):
    """A publication as one run saw it: its row, and what was found at its address."""

    run_id: str
    draft: Draft
    outcome: Outcome = field(default_factory=lambda: Outcome(result="same"))
    compared_with: list[str] = []  # the `sha256` of each document that the renderer knew
    listed: bool = True  # false for a recheck of a document that the run has not listed

    @property
    def document(self) -> Document | None:
        return self.outcome.document

    @property
    def has_failed(self) -> bool:
        """Of the main document, where the row names one."""
        return self.outcome.result == "failed" and bool(self.draft.parts)

    @property
    def further(self) -> list[tuple[Part, Outcome]]:
        untried = repeat(Outcome(result="failed", problem="It was not tried."))
        return list(zip(self.draft.files, chain(self.outcome.files, untried), strict=False))

    @property
    def documents(self) -> list[Document]:
        """All that is stored for it."""
        return with_parts([self.document, *(outcome.document for _, outcome in self.further)])

    @property
    def lacks_a_file(self) -> bool:
        return any(outcome.result == "failed" for _, outcome in self.further)


def address(draft: Draft) -> str | None:
    return draft.parts[0].url if draft.parts else None


def address_hash(draft: Draft) -> str | None:
    return short_hash(*sorted(part.url for part in draft.parts)) if draft.parts else None


def title_hash(draft: Draft) -> str:
    return short_hash(" ".join(draft.title.casefold().split()), draft.date or "")
