"""Messages about who may see records."""

from accessio.shared.queue.messages import Message


class AccessChanged(Message, kw_only=True):
    """To ingest: have the outlets look again at one record, or at all of a source."""

    source_id: str
    record_id: int | None = None
