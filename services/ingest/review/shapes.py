"""What the routes for records take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from accessio.services.ingest.records.searching import Status
from accessio.shared.api.web import LARGEST_ID, Time
from accessio.shared.records.access import Access

MOST_IN_BULK = 1000
Revision = Annotated[
    int | None, Field(description="The revision you saw. A later one makes this fail with 409.")
]


class Flag(BaseModel):
    code: str
    message: str


class File(BaseModel):
    number: int = Field(description="1 is the main file.")
    label: str
    filename: str
    url: str | None
    media_type: str
    puid: str | None = Field(description="The format's id in PRONOM.")
    sha256: str
    size: int
    captured_at: Time | None
    printed: bool


class Described(BaseModel):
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
    restriction: str | None = Field(description="A note in its MODS that restricts access.")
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
    own_access: Access | None = Field(description="Null while it follows its source.")
    own_embargo: str | None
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


class Operation(_Strict):
    verb: Literal["set", "add", "remove"]
    field: str
    value: str = Field(max_length=100_000)


class Edit(_Strict):
    """Send the fields to change. Of `mods`, only what differs from the record counts."""

    revision: Revision = None
    title: str | None = None
    date: str | None = None
    names: list[str] | None = None
    abstract: str | None = None
    rights: str | None = None
    filename: str | None = None
    mods: str | None = None
    access: str | None = Field(None, description="Null follows the source. It applies at once.")
    embargo: str | None = None
    operations: list[Operation] = Field([], max_length=1000)


class Decision(_Strict):
    revision: Revision = None
    note: str = Field("", max_length=2000)


class Chosen(_Strict):
    id: int = Field(ge=1, le=LARGEST_ID)
    revision: Revision = None


class BulkDecision(_Strict):
    action: Literal["approve", "reject", "withdraw", "undo"]
    records: list[Chosen] = Field(max_length=MOST_IN_BULK)
    note: str = Field("", max_length=2000)


class Refusal(BaseModel):
    id: int
    message: str


class Decided(BaseModel):
    """Send `done` back with the action `undo` to take it all back."""

    done: list[Chosen]
    unchanged: list[Chosen] = Field(description="They were so already.")
    refused: list[Refusal]


class FieldChange(BaseModel):
    field: str
    before: str
    after: str


class Passage(BaseModel):
    file: int = Field(description="The file's number.")
    page: int = Field(description="0 in a file that has no pages.")
    leading: str
    removed: str
    added: str
    trailing: str


class Changes(BaseModel):
    version: int
    against: int
    description: list[FieldChange]
    file_changed: bool
    file_replaced: bool = Field(description="Whether a file that both versions have differs.")
    text: list[Passage] = Field(description="Empty when only images or drawings changed.")
    text_note: str | None = Field(description="Why `text` is not the whole difference.")
