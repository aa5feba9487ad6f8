"""Where the history of records used to be declared."""

from accessio.shared.db.tables.records import history as history
