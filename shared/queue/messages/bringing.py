"""The way into the pipeline of documents that no listing gave."""

from msgspec import Struct

from accessio.shared.queue.messages import RunMessage
from accessio.shared.records.brought import Brought
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Part, Row
from accessio.shared.sources.runs import Trigger


class Item(Struct, kw_only=True, omit_defaults=True):
    row: Row  # for the source's template; its `url` is the document's address, if it has one
    brought: Brought
    document: Document | None = None  # one without an address, which is in the store already
    files: tuple[Part, ...] = ()


class DocumentsBrought(RunMessage, kw_only=True):
    """To the harvester: open a run, under an id from `new_run_id`, and send `ItemsFound`."""

    trigger: Trigger
    items: list[Item]


class ItemsFound(RunMessage, kw_only=True):
    """To the transformer, which answers `DraftsMade`, or `DocumentCaptured` for a stored file."""

    items: list[Item]
