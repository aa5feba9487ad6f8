"""Checks of names against the authorities. Both go to ingest."""

from accessio.shared.queue.messages import Message


class CheckNames(Message, kw_only=True):
    """Check the records under review again, from this id on."""

    after: int = 0
    name: str | None = None  # only those that may bear it


class LookUpName(Message, kw_only=True):
    """Ask the outside services for one name."""

    name: str
    corporate: bool = False
