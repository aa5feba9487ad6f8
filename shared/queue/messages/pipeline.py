"""The way of a publication, in the order of its steps."""

import secrets
import time
from typing import Any, ClassVar
from urllib.parse import urlsplit

from msgspec import Struct

from accessio.shared.queue.messages import Message, RunMessage
from accessio.shared.records.captures import Document, Outcome
from accessio.shared.records.drafts import Capture, Draft, Row, RowProblem
from accessio.shared.sources.runs import Trigger

DRAFTS_PER_MESSAGE = 2000


def new_run_id(began: float | None = None) -> str:
    return f"{int((began or time.time()) * 1e6):013x}{secrets.token_hex(4)}"


def run_began(run_id: str) -> float:
    return int(run_id[:13], 16) / 1e6


class RowsReceived(RunMessage, kw_only=True):
    """To the harvester: open a run, under an id from `new_run_id`, for rows pushed to us."""

    trigger: Trigger = Trigger.WEBHOOK
    rows: list[Row] = []
    problems: list[RowProblem] = []  # rows that could not be read; keep `{}` in their place
    complete: bool = False  # the rows are the publisher's whole listing
    error: str | None = None  # the run has failed, for this reason
    queue_number: int = 0

    def taken_from_queue(self, number: int) -> None:
        self.queue_number = number


class RowsFound(RunMessage, kw_only=True):
    """To the transformer: all of a run's rows. It skips empty ones, and answers `DraftsMade`."""

    rows: list[Row]


class Remade(Struct, kw_only=True):
    """The answer to `RemakeDrafts`: by record, its draft or None."""

    drafts: list[tuple[int, Draft | None]]
    source_version: int
    fixes: list[dict[str, Any]] = []


class DraftsMade(RunMessage, kw_only=True):
    """To ingest: up to `DRAFTS_PER_MESSAGE` of a run's drafts."""

    drafts: list[Draft] = []
    problems: list[RowProblem] = []
    deleted_keys: list[str] = []  # that the origin says it has deleted
    remade: Remade | None = None


class ProblemsMet(RunMessage, kw_only=True):
    """To ingest, for the run's log: what the harvester could not read."""

    problems: list[RowProblem] = []


class RecheckDocuments(RunMessage, kw_only=True):
    """To ingest: the first step of a run that reads no listing."""


class CaptureDocument(RunMessage, kw_only=True):
    """To the renderer: get `draft.parts` and `draft.files`. It always answers `DocumentCaptured`.

    `known` are documents and further files that these may equal; `origin` says which address
    gave each. Validators apply only to their own `url`. With no parts, the main outcome fails.
    Where `draft.refill` is set, the answer's document has `first_page_text` and is sent
    wrapped in `RefillDraft`.
    """

    draft: Draft
    capture: Capture
    known: list[Document] = []
    library_copies: list[str] = []  # the SHA-256 of the library's own files of the same name
    listed: bool = True  # false for a recheck of a document that the run has not listed

    @property
    def lane(self) -> str:
        try:
            return urlsplit((self.draft.parts or self.draft.files)[0].url).netloc[:255]
        except (ValueError, IndexError):
            return ""


class DocumentCaptured(RunMessage, kw_only=True):
    """To ingest. `fetched_at` is when the fetch began."""

    draft: Draft
    outcome: Outcome
    fetched_at: float
    compared_with: list[str] = []  # the `sha256` of each known document
    listed: bool = True


class RefillDraft(RunMessage, kw_only=True):
    """To the transformer: fill `captured.draft` with the PDF's text, and send `captured` on."""

    captured: DocumentCaptured


class JudgeRun(RunMessage, kw_only=True):
    """To ingest: every row has been seen. It sends more work, or else answers `RunJudged`."""

    whole: bool = False  # the rows were all that the publisher lists, and no work is parked
    ends_run: ClassVar[bool] = True


class HeldDraft(Struct, kw_only=True):
    record_id: int
    draft: Draft
    made_with: int  # the source's version
    first_page_text: str | None = None


class RemakeDrafts(RunMessage, kw_only=True):
    """To the transformer: describe unlisted records again. It answers `DraftsMade`."""

    held: list[HeldDraft]
    source_version: int
    fixes: list[dict[str, Any]] = []  # to hand back, for those whose rows do not suffice


class RunJudged(Message, kw_only=True):
    """To the harvester: nothing more will happen in this run."""

    run_id: str
    ends_run: ClassVar[bool] = True


class WriteManifest(Message, kw_only=True):
    """To ingest: put the record's present state in the store."""

    record_id: int


class DropFiles(Message, kw_only=True):
    """To the renderer: delete these documents from the store, unless something holds them."""

    sha256s: list[str]


class WriteSourceManifests(Message, kw_only=True):
    """To ingest: a source was saved, paused or resumed."""


class DocumentHeld(Message, kw_only=True):
    """To linkrobust: a version has a PDF that the record did not have before."""

    record_id: int
    version: int
    source_id: str
    sha256: str


class PublicationChanged(Message, kw_only=True):
    """To the publisher: `published_version` was set, changed or cleared. Read it afresh."""

    record_id: int
    was_public: bool = False  # after a rebuild, when the publisher's own tables no longer say so


class AccessChanged(Message, kw_only=True):
    """To ingest: have the outlets look again at one record, or at all of a source."""

    source_id: str
    record_id: int | None = None
