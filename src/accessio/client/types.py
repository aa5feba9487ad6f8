"""What the client's calls return. Fields that a newer server adds are ignored."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

T = TypeVar("T")

Status = Literal["pending", "approved", "rejected", "withdrawn"]


class Page(Struct, Generic[T]):
    items: list[T]
    next: str | None = None


class Flag(Struct):
    code: str
    message: str


class File(Struct):
    number: int  # 1 is the main file
    label: str
    filename: str
    url: str | None
    media_type: str
    puid: str | None
    sha256: str
    size: int
    captured_at: datetime | None
    printed: bool


class Described(Struct):
    title: str
    date: str | None
    names: list[str]
    url: str | None
    sha256: str | None
    size: int | None
    pages: int | None
    cause: str
    files: list[File]
    flags: list[Flag]
    created_at: datetime


class Summary(Described):
    id: int
    source: str
    status: Status
    version: int
    published_version: int | None
    revision: int
    s3_path: str
    filename: str
    access: str
    embargo: str | None
    updated_at: datetime


class Version(Described):
    number: int
    status: str
    run_id: str | None


class HistoryEntry(Struct):
    revision: int
    at: datetime
    actor: str
    action: str
    version: int
    note: str


class Record(Summary):
    key: str
    abstract: str | None
    rights: str | None
    mods: str
    edited: list[str]
    can_undo: bool
    versions: list[Version]
    history: list[HistoryEntry]


class Chosen(Struct):
    id: int
    revision: int | None


class Refusal(Struct):
    id: int
    message: str


class Decided(Struct):
    done: list[Chosen]
    refused: list[Refusal]
    unchanged: list[Chosen] = []


class SourceView(Struct):
    id: str
    name: str
    version: int
    paused: bool
    cron: str | None
    timezone: str
    next_run_at: datetime | None
    faults: list[str]
    definition: dict[str, Any]


class RunStarted(Struct):
    run_id: str


class Run(Struct):
    id: str
    source: str | None
    trigger: str
    status: Literal["running", "done", "failed"]
    error: str | None
    started_at: datetime
    finished_at: datetime | None
    rows: int
    new: int
    revised: int
    unchanged: int
    failed: int
    already_held: int
    on_hold: int
    gone: int
    withdrawn: int


class LogEntry(Struct):
    at: datetime
    row_number: int | None
    outcome: str
    reason: str
    record_id: int | None
    title: str | None
    url: str | None


class Takedown(Struct):
    record_id: int
    source: str
    at: datetime
    actor: str
    reason: str
    files: list[str]
    purged_at: datetime | None
    lifted_at: datetime | None
