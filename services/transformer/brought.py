"""Drafts of documents that staff added or a crawl found."""

import time

from msgspec.structs import replace

from accessio.services.transformer.handlers import drafts_of
from accessio.shared.context import Context
from accessio.shared.db.tables import short_hash
from accessio.shared.describing.filling import described
from accessio.shared.errors import BadInput
from accessio.shared.queue import outbox
from accessio.shared.queue.messages import Message
from accessio.shared.queue.messages.bringing import Item, ItemsFound
from accessio.shared.queue.messages.pipeline import DocumentCaptured, DraftsMade
from accessio.shared.records.captures import Outcome
from accessio.shared.records.drafts import Draft, Flag, RowProblem
from accessio.shared.service import Commit
from accessio.shared.sources.saved import saved_source


async def draft_items(context: Context, batch: list[ItemsFound]) -> Commit:
    answers = [answer for found in batch for answer in await _answers(context, found)]
    return lambda tx: outbox.send(tx, answers)


async def _answers(context: Context, found: ItemsFound) -> list[Message]:
    made = DraftsMade(run_id=found.run_id, source_id=found.source_id)
    try:
        source = await saved_source(context, found.source_id)
        drafts, made.problems = await drafts_of(context, source, [i.row for i in found.items])
    except BadInput as error:
        return [replace(made, problems=[RowProblem(None, str(error))])]
    by_address = {item.row.get("url"): item for item in found.items}
    answers: list[Message] = [made]
    for draft in drafts:
        # An OpenRefine history can reorder rows, and a template can name another address.
        own = next(iter(found.items[draft.row_number - 1 :]), None)
        item = by_address.get(draft.parts[0].url) if draft.parts else own
        if item is None or len(draft.parts) > 1:
            made.drafts.append(draft)
        elif item.document is None:
            made.drafts.append(_as_brought(draft, item, found.run_id))
        else:
            draft = _as_file(_as_brought(draft, item, found.run_id), item.document.sha256)
            document = await described(context, source, draft, item.document)
            answers.append(
                DocumentCaptured(
                    run_id=found.run_id,
                    source_id=found.source_id,
                    draft=draft,
                    outcome=Outcome(result="stored", document=document),
                    fetched_at=time.time(),
                )
            )
    return answers


def _as_brought(draft: Draft, item: Item, run_id: str) -> Draft:
    """A digest of its own has the document looked at, though its row is as before."""
    namesake = item.brought.namesake
    doubts = (Flag("maybe_already_held", namesake),) if namesake else ()
    return replace(
        draft,
        brought=item.brought,
        digest=short_hash(draft.digest, run_id),
        files=draft.files or item.files,
        flags=(*draft.flags, *doubts),
    )


def _as_file(draft: Draft, sha256: str) -> Draft:
    flags = tuple(flag for flag in draft.flags if flag.code not in ("no_key", "no_document"))
    return replace(draft, key=f"sha-256:{sha256}", flags=flags, refill=None)
