"""Fixity audits and takedowns."""

from accessio.shared.messages import Message


class AuditFiles(Message, kw_only=True):
    """To ingest: the next slice of an audit, with the totals so far."""

    started_at: float
    section: int = 0
    after: str = ""
    files: int = 0
    bytes: int = 0


class PurgeRecord(Message, kw_only=True):
    """To ingest: delete the files and earlier manifests of a record that was taken down."""

    record_id: int


class PurgeDumps(Message, kw_only=True):
    """To the publisher: withdraw a taken-down record, and delete the dumps that hold it."""

    record_id: int


class PurgeLinks(Message, kw_only=True):
    """To linkrobust: forget a document that was taken down.

    Delete the link documents of this record or with these files, the snapshots that only they
    cite, and any snapshot of `urls`, from which the document itself was had.
    """

    record_id: int
    sha256s: list[str] = []
    urls: list[str] = []


class WriteTableManifest(Message, kw_only=True):
    """To the service that owns the tables: put the rows of this name in the store."""

    name: str


class WriteLinkManifest(WriteTableManifest, kw_only=True):
    pass


class WriteCrawlManifest(WriteTableManifest, kw_only=True):
    pass


class WriteListManifest(WriteTableManifest, kw_only=True):
    pass
