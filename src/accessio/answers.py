"""What the REST API answers. The server checks against these, and the client returns them.

They are plain dataclasses, so that the client needs none of the server's libraries.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal


class _WholeSeconds:
    """Tells the server how to read a table's time."""

    @staticmethod
    def __get_pydantic_core_schema__(source: type, handler: Any) -> dict[str, Any]:
        def read(value: object) -> object:
            return datetime.fromtimestamp(int(value), UTC) if isinstance(value, float) else value

        before = {"type": "no-info", "function": read}
        return {"type": "function-before", "function": before, "schema": handler(source)}


Time = Annotated[datetime, _WholeSeconds()]  # written as ISO 8601 in UTC
Status = Literal["pending", "approved", "rejected", "withdrawn"]
Access = Literal["public", "description", "campus", "staff"]


def _means(description: str) -> dict[str, str]:
    return {"description": description}


@dataclass
class Flag:
    code: str
    message: str


@dataclass(kw_only=True)
class File:
    number: int = field(metadata=_means("1 is the main file."))
    label: str
    filename: str
    url: str | None
    media_type: str
    puid: str | None = field(metadata=_means("The format's id in PRONOM."))
    sha256: str
    size: int
    captured_at: Time | None
    printed: bool
    arrival: str | None = field(metadata=_means("How it came, if not by a listing."), default=None)
    is_part: bool = field(metadata=_means("The main file was merged from it."), default=False)


@dataclass
class Described:
    title: str
    date: str | None
    names: list[str]
    url: str | None
    sha256: str | None
    size: int | None
    pages: int | None
    cause: Literal["new", "content", "description", "source", "edit", "upload"]
    files: list[File]
    flags: list[Flag]
    created_at: Time


@dataclass(kw_only=True)
class Summary(Described):
    id: int
    source: str
    status: Status
    version: int
    published_version: int | None
    revision: int
    s3_path: str
    filename: str
    access: Access
    embargo: str | None
    restriction: str | None = field(metadata=_means("A note in its MODS that restricts access."))
    updated_at: Time


@dataclass
class Version(Described):
    number: int
    status: str
    run_id: str | None


@dataclass
class HistoryEntry:
    revision: int
    at: Time
    actor: str
    action: str
    version: int
    note: str


@dataclass(kw_only=True)
class Record(Summary):
    key: str
    abstract: str | None
    rights: str | None
    fields: dict[str, list[str]] = field(metadata=_means("The whole description, as plain text."))
    mods: str
    edited: list[str]
    proposed: list[str] = field(
        metadata=_means("Fields that were proposed from the file."), default_factory=list
    )
    own_access: Access | None = field(metadata=_means("Null while it follows its source."))
    own_embargo: str | None
    gone_at: Time | None
    next_check_at: Time | None
    can_undo: bool
    versions: list[Version]
    history: list[HistoryEntry]


@dataclass
class Chosen:
    id: int
    revision: int | None = None


@dataclass
class Refusal:
    id: int
    message: str


@dataclass
class Decided:
    """Send `done` back with the action `undo` to take it all back."""

    done: list[Chosen]
    refused: list[Refusal]
    unchanged: list[Chosen] = field(metadata=_means("They were so already."), default_factory=list)


@dataclass(kw_only=True)
class Batch:
    id: int
    action: Literal["approve", "reject", "withdraw", "edit", "undo"]
    summary: str
    chosen: str = field(metadata=_means("In words: its filter, or its spreadsheet's name."))
    note: str
    actor: str
    status: Literal["waiting", "running", "done", "stopped"]
    total: int
    changed: int
    unchanged: int
    refused: int
    undone: int = field(metadata=_means("Of the changed."))
    undoes: int | None
    can_undo: bool
    created_at: Time
    finished_at: Time | None


@dataclass
class BatchRecord:
    id: int
    title: str | None
    outcome: Literal["changed", "unchanged", "refused", "undone"] | None
    message: str | None


@dataclass
class Example:
    id: int
    title: str
    field: str
    before: str
    after: str


@dataclass(kw_only=True)
class BatchPreview:
    summary: str
    as_of: float = field(metadata=_means("Send it with the batch, to leave out later arrivals."))
    total: int
    examined: int = field(metadata=_means("The figures below are of this many."))
    changing: int = 0
    waiting: int = field(metadata=_means("For review. `approve` would publish them."), default=0)
    left_count: int = 0
    left: list[str] = field(metadata=_means("The first that cannot be done."), default_factory=list)
    examples: list[Example] = field(default_factory=list)


@dataclass
class LastRun:
    id: str
    status: str
    started_at: Time


@dataclass
class Quarantine:
    kind: str
    run_id: str
    since: Time
    reason: str


@dataclass
class SourceView:
    id: str
    name: str
    version: int
    paused: bool
    archived: bool
    cron: str | None
    timezone: str
    next_run_at: Time | None
    last_run: LastRun | None
    faults: list[str]
    holds: list[Quarantine]
    definition: dict[str, Any]


@dataclass
class RunStarted:
    run_id: str


@dataclass(kw_only=True)
class Run:
    id: str
    source: str | None = None  # until a pushed run has been opened
    trigger: str
    status: Literal["running", "done", "failed"]
    error: str | None = None
    suggests_redesign: bool = field(
        metadata=_means("The page was read, but not as expected."), default=False
    )
    doubts: list[str] = field(
        metadata=_means("Where its rows and the page seem to disagree."), default_factory=list
    )
    started_at: Time
    finished_at: Time | None = None
    pages: int = 0
    rows: int = 0
    complete: bool = False
    new: int = 0
    revised: int = 0
    unchanged: int = 0
    not_compared: int = field(
        metadata=_means("Those of `unchanged` whose files were not looked at."), default=0
    )
    failed: int = 0
    already_held: int = 0
    on_hold: int = 0
    gone: int = 0
    withdrawn: int = 0


@dataclass(kw_only=True)
class Addition:
    run_id: str
    outcome: Literal["working", "added", "already_held", "failed"]
    message: str
    lacks_a_file: bool = field(metadata=_means("One of its page's files could not be had."))
    record: Summary | None = field(metadata=_means("The new one, or that which has the file."))


@dataclass
class LogEntry:
    at: Time
    row_number: int | None
    outcome: str
    reason: str
    record_id: int | None
    title: str | None
    url: str | None


@dataclass(kw_only=True)
class Takedown:
    record_id: int
    source: str
    at: Time
    actor: str
    reason: str
    files: list[str] = field(metadata=_means("The SHA-256 of each file that was removed."))
    purged_at: Time | None = field(metadata=_means("When the last of them left the store."))
    lifted_at: Time | None


@dataclass(kw_only=True)
class SearchHit:
    id: int | None = field(metadata=_means("Null for an archived page, which is no record."))
    address: str | None = field(metadata=_means("Where such a page is shown."))
    version: int
    title: str
    date: str | None
    source: str
    status: str
    file: int | None = field(metadata=_means("The number of the file that the snippet is from."))
    page: int | None = field(metadata=_means("From 1. Null unless the snippet is from a PDF."))
    snippet: str = field(metadata=_means("Plain text."))
    marks: list[list[int]] = field(metadata=_means("Start and end of each match in the snippet."))
