"""Why a database and a store cannot be used, each with its remedy."""

from enum import StrEnum


class Interruption(StrEnum):
    RESTORE = "restore"
    REBUILD = "rebuild"  # of an empty database
    CATCH_UP = "catch-up"  # a rebuild of an older one
    MOVED = "moved"


_UNFINISHED = (
    "A {0} has not finished, and nothing else works until it has. "
    "If it was interrupted, run `accessio {1}` again."
)
MOVED = (
    "This installation has moved. Set ACCESSIO_DATABASE_URL and ACCESSIO_STORE_URL as they were "
    "for `accessio migrate`, or run that again if it was interrupted."
)
INTERRUPTED = {
    Interruption.RESTORE: _UNFINISHED.format("restore", "restore BACKUP"),
    Interruption.REBUILD: _UNFINISHED.format("rebuild", "rebuild"),
    Interruption.CATCH_UP: _UNFINISHED.format("rebuild", "rebuild"),
    Interruption.MOVED: MOVED,
}
EMPTY_DATABASE = (
    "The database is empty, but the store holds an installation's files. Check "
    "ACCESSIO_DATABASE_URL, or run `accessio restore BACKUP` or `accessio rebuild`."
)
OLDER_DATABASE = (
    "The database is older than the store, as when a snapshot or dump has been put back. "
    "Run `accessio rebuild`, which brings it up to the store."
)
OLDER_STORE = (
    "The store is empty, or older than the database. Check ACCESSIO_STORE_URL, and that its disk "
    "is mounted. If it is lost, run `accessio verify --repair BACKUP`."
)
FOREIGN_STORE = (
    "The store holds another installation's files. Check ACCESSIO_DATABASE_URL and "
    "ACCESSIO_STORE_URL."
)
