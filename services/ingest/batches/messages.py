"""What a batch sends to itself."""

from accessio.shared.queue.messages import Message


class RunBatch(Message, kw_only=True):
    """To ingest: do the batch's next slice."""

    batch_id: int
    # A source and its run, whose revisions the batch approves once that has ended.
    after: tuple[str, str] | None = None
