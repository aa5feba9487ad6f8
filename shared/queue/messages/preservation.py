"""Fixity audits and takedowns."""

from accessio.shared.queue.messages import Message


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


class PurgeCaptures(Message, kw_only=True):
    """To the crawler: remove the record's files, and these addresses of it, from every crawl."""

    record_id: int
    urls: list[str] = []


class WriteTableManifest(Message, kw_only=True):
    """To the service that owns the tables: put the rows of this name in the store."""

    name: str
