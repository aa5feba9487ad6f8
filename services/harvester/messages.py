"""What the harvester sends to itself: a run's first step, and the later steps of a harvest."""

from accessio.shared.queue.messages import RunMessage
from accessio.shared.records.drafts import Row


class WalkListing(RunMessage, kw_only=True):
    """To the harvester: the next slice of a listing, with the rows of earlier slices."""

    whole: bool = False  # do not stop at a page of items that are already held
    state: bytes | None = None
    rows: list[Row] = []


class HarvestSource(RunMessage, kw_only=True):
    """To the harvester: run a source that has a `harvest` key."""


class ContinueHarvest(RunMessage, kw_only=True):
    """To the harvester: the next slice, once no share of this run is left."""


class FetchShare(RunMessage, kw_only=True):
    """To the harvester: fetch these wanted resources. Any worker may take any share."""

    uris: list[str]

    @property
    def lane(self) -> str:
        return self.source_id


class HandOverHarvest(RunMessage, kw_only=True):
    """To the harvester: the harvest has ended, so pass the next of its records to ingest."""
