"""What a batch sends to itself."""

from accessio.shared.queue.messages import Message


class RunBatch(Message, kw_only=True):
    """To ingest: do the batch's next slice."""

    batch_id: int
