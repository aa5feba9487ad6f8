"""What the routes for records take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from accessio.services.ingest.records.searching import Status
from accessio.shared.api.web import LARGEST_ID, Time

MOST_IN_BULK = 1000
Revision = Annotated[
    int | None, Field(description="The revision you saw. A later one makes this fail with 409.")
]


class Flag(BaseModel):
    code: str
    message: str


class Described(BaseModel):
    title: str
    date: str | None
    names: list[str]
    url: str | None
    sha256: str | None
    size: int | None
    pages: int | None
    cause: Literal["new", "content", "description", "edit", "upload"]
    flags: list[Flag]
    created_at: Time


class Summary(Described):
    id: int
    source: str
    status: Status
    version: int
    published_version: int | None
    revision: int
    s3_path: str
    filename: str
    updated_at: Time


class Version(Described):
    number: int
    status: str
    run_id: str | None


class HistoryEntry(BaseModel):
    revision: int
    at: Time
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
    gone_at: Time | None
    next_check_at: Time | None
    can_undo: bool
    versions: list[Version]
    history: list[HistoryEntry]


class Counts(BaseModel):
    total: int
    sources: dict[str, int]
    flags: dict[str, int]
    most: int = Field(description="Counting stops here.")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Edit(_Strict):
    """Send the fields to change. `mods` replaces the whole description."""

    revision: Revision = None
    title: str | None = None
    date: str | None = None
    names: list[str] | None = None
    abstract: str | None = None
    rights: str | None = None
    filename: str | None = None
    mods: str | None = None


class Decision(_Strict):
    revision: Revision = None
    note: str = Field("", max_length=2000)


class Chosen(_Strict):
    id: int = Field(ge=1, le=LARGEST_ID)
    revision: Revision = None


class BulkDecision(_Strict):
    action: Literal["approve", "reject", "undo"]
    records: list[Chosen] = Field(max_length=MOST_IN_BULK)
    note: str = Field("", max_length=2000)


class Refusal(BaseModel):
    id: int
    message: str


class Decided(BaseModel):
    """Send `done` back with the action `undo` to take it all back."""

    done: list[Chosen]
    refused: list[Refusal]


class FieldChange(BaseModel):
    field: str
    before: str
    after: str


class Passage(BaseModel):
    page: int
    leading: str
    removed: str
    added: str
    trailing: str


class Changes(BaseModel):
    version: int
    against: int
    description: list[FieldChange]
    file_changed: bool
    text: list[Passage] = Field(description="Empty when only images or drawings changed.")
    text_note: str | None = Field(description="Why `text` is not the whole difference.")
