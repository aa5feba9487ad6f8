"""What manifests are called in the store."""

import re

FOLDER = "manifests"
SOURCES_FOLDER = f"{FOLDER}/sources"
RECORDS_IN_A_FOLDER = 1000

_RECORD_KEY = re.compile(rf"{FOLDER}/\d+/(\d+)\.(\d+)\.json")
_SOURCE_KEY = re.compile(rf"{SOURCES_FOLDER}/([^/]+)/(\d+)\.json")
_TABLES_KEY = re.compile(rf"{FOLDER}/([a-z]+)/([a-z0-9-]+)\.(\d+)\.jsonl\.gz")


def folder_of(record_id: int) -> str:
    return f"{FOLDER}/{record_id // RECORDS_IN_A_FOLDER:06d}"


def manifest_key(record_id: int, revision: int) -> str:
    return f"{folder_of(record_id)}/{record_id}.{revision}.json"


def source_key(source_id: str, version: int) -> str:
    return f"{SOURCES_FOLDER}/{source_id}/{version}.json"


def pause_key(source_id: str) -> str:
    """An empty file, there for as long as the source is paused."""
    return f"{SOURCES_FOLDER}/{source_id}/paused"


def archive_key(source_id: str) -> str:
    """Likewise. An archived source is paused too."""
    return f"{SOURCES_FOLDER}/{source_id}/archived"


def record_named(key: str) -> tuple[int, int] | None:
    """The id and revision, if this is the key of a record's manifest."""
    return (int(named[1]), int(named[2])) if (named := _RECORD_KEY.fullmatch(key)) else None


def source_named(key: str) -> tuple[str, int] | None:
    return (named[1], int(named[2])) if (named := _SOURCE_KEY.fullmatch(key)) else None


def tables_key(folder: str, name: str, revision: int) -> str:
    return f"{FOLDER}/{folder}/{name}.{revision}.jsonl.gz"


def tables_named(key: str) -> tuple[str, str, int] | None:
    """The folder, name and revision, if this is the key of a table manifest."""
    return (named[1], named[2], int(named[3])) if (named := _TABLES_KEY.fullmatch(key)) else None
