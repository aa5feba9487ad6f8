"""The steps of scheduled harvests."""

from accessio.shared.queue.messages import RunMessage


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
