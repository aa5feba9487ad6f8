"""Manifests of the lists that staff keep: earlier holdings, names and destinations."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.authorities.tables import (
    authority_keys,
    authority_names,
    authority_setup,
    name_matches,
)
from accessio.services.ingest.destinations.tables import (
    destination_batches,
    destination_entries,
    destinations,
)
from accessio.services.ingest.messages import WriteListManifest
from accessio.shared.db.tables.records import holdings
from accessio.shared.manifests.tables import Rows, TableManifests

HOLDINGS, NAME_LIST, NAME_MATCHES = "holdings", "name-list", "name-matches"
DESTINATIONS = "destinations"

_LISTS = {
    HOLDINGS: [Rows(holdings)],
    NAME_LIST: [
        Rows(authority_setup, blanks={"reconciliation_url": None}),
        Rows(authority_names),
        Rows(authority_keys),
    ],
    NAME_MATCHES: [Rows(name_matches)],
    DESTINATIONS: [Rows(destinations), Rows(destination_batches), Rows(destination_entries)],
}


def _names(connection: Connection) -> list[str]:
    has_rows = {name: sa.exists().select_from(rows[0].table) for name, rows in _LISTS.items()}
    return [name for name, exists in has_rows.items() if connection.scalar(sa.select(exists))]


MANIFESTS = TableManifests("lists", WriteListManifest, _names, _LISTS.__getitem__)
