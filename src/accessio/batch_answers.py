"""What the REST API answers about batches. As `answers`, they need no library of the server."""

from dataclasses import dataclass, field
from typing import Literal

from accessio.answers import Time


@dataclass(kw_only=True)
class Batch:
    id: int
    action: Literal["approve", "reject", "withdraw", "edit", "undo"]
    summary: str
    chosen: str = field(
        metadata={"description": "In words: its filter, or its spreadsheet's name."}
    )
    note: str
    actor: str
    status: Literal["running", "done", "stopped"]
    total: int
    changed: int
    unchanged: int
    refused: int
    undone: int = field(metadata={"description": "Of the changed."})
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
    as_of: float = field(
        metadata={"description": "Send it with the batch, to leave out later arrivals."}
    )
    total: int
    examined: int = field(metadata={"description": "The figures below are of this many."})
    changing: int = 0
    waiting: int = field(
        metadata={"description": "For review. `approve` would publish them."}, default=0
    )
    left_count: int = 0
    left: list[str] = field(
        metadata={"description": "The first that cannot be done."}, default_factory=list
    )
    examples: list[Example] = field(default_factory=list)
