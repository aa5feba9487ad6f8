"""Proposes a description from each new document whose listing left blanks."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from accessio.shared.context import Context
from accessio.shared.describing.filling import described
from accessio.shared.queue.messages.pipeline import CaptureDocument
from accessio.shared.records.captures import Document
from accessio.shared.sources.source import Source

# A page that is being printed waits for the same children, against its time limit.
AT_ONCE = 4


class Proposer:
    """Serves one batch of orders."""

    def __init__(self, context: Context, sources: Mapping[str, Source]) -> None:
        self._context, self._sources = context, sources
        self._turns = asyncio.Semaphore(AT_ONCE)

    async def described(
        self, order: CaptureDocument, document: Document, spooled: Path
    ) -> Document:
        if not (source := self._sources.get(order.source_id)):
            return document
        async with self._turns:
            return await described(self._context, source, order.draft, document, spooled)
