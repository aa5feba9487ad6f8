"""Proposes a description from each newly stored document whose listing left blanks."""

from collections.abc import Sequence
from contextlib import suppress

from accessio.shared.context import Context
from accessio.shared.describing.filling import described, wants_proposals
from accessio.shared.errors import NotFound
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue.messages.pipeline import DocumentCaptured, RefillDraft
from accessio.shared.sources.saved import saved_source

AT_ONCE = 4


async def add_proposals(context: Context, answers: Sequence[object]) -> None:
    """A document that was known gets none, so no held record is revised by them."""
    captures = (one.captured if isinstance(one, RefillDraft) else one for one in answers)
    new = [c for c in captures if isinstance(c, DocumentCaptured) and c.outcome.result == "stored"]
    sources = {}
    for source_id in {captured.source_id for captured in new}:
        with suppress(NotFound):  # deleted meanwhile
            sources[source_id] = await saved_source(context, source_id)

    async def propose(captured: DocumentCaptured) -> None:
        source, outcome = sources[captured.source_id], captured.outcome
        if outcome.document:
            outcome.document = await described(context, source, captured.draft, outcome.document)

    wanted = [
        c
        for c in new
        if c.source_id in sources
        and (c.draft.brought or wants_proposals(sources[c.source_id], c.draft))
    ]
    await each_at_once(propose, wanted, AT_ONCE)
