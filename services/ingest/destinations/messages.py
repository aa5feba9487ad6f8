"""From ingest to itself."""

from accessio.shared.queue.messages import Message


class FillFolder(Message, kw_only=True):
    """Put into a destination's folder the batches that it lacks."""

    destination_id: str
    is_scheduled: bool = False  # so a batch is still to be made

    @property
    def lane(self) -> str:
        return self.destination_id
