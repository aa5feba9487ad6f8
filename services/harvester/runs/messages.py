"""The first step of a run, from the harvester to itself."""

from accessio.shared.queue.messages import RunMessage
from accessio.shared.records.drafts import Row


class WalkListing(RunMessage, kw_only=True):
    """To the harvester: the next slice of a listing, with the rows of earlier slices."""

    whole: bool = False  # do not stop at a page of items that are already held
    state: bytes | None = None
    rows: list[Row] = []


class HarvestSource(RunMessage, kw_only=True):
    """To the harvester: run a source that has a `harvest` key."""
