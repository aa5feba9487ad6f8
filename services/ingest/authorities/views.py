"""A record's names with what each may stand for, as a reviewer needs them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.authorities.forms import key_of, near_key
from accessio.services.ingest.authorities.matching import (
    LONGEST_NAME,
    NameCheck,
    Verdict,
    listed_under,
    load_setup,
)
from accessio.services.ingest.authorities.mods_names import (
    has_authority,
    named_elements,
    without_matches,
)
from accessio.services.ingest.authorities.tables import name_lookups
from accessio.services.ingest.records.views import version_of
from accessio.shared.db.tables.records import records
from accessio.shared.fetching import redacted
from accessio.shared.records.mods.reading import parse_mods

MOST_NAMES = 100
MOST_FROM_THE_LIST = 10


def setup_view(connection: Connection) -> dict[str, Any]:
    setup = load_setup(connection)
    failed = sa.select(name_lookups.c.error).where(name_lookups.c.error.is_not(None))
    return setup._asdict() | {
        "reconciliation_url": setup.reconciliation_url and redacted(setup.reconciliation_url),
        "is_on": setup.is_on,
        "service_error": connection.scalar(failed.limit(1)),
    }


def names_of_record(connection: Connection, record_id: int) -> list[dict[str, Any]]:
    """None at all while there is nothing to check them against."""
    mods, check = version_of(connection, record_id, None).mods, NameCheck(connection, [])
    if not check.setup.is_on:
        return []
    held = sa.select(records.c.edits, records.c.draft).where(records.c.id == record_id)
    edits, draft = connection.execute(held).one()
    written = named_elements(parse_mods(without_matches(mods, edits.get("mods", draft["mods"]))))
    pairs = list(zip(named_elements(parse_mods(mods)), written, strict=True))[:MOST_NAMES]
    check.load(name for _, (_, name) in pairs)
    views = []
    for (element, heading), (as_given, name) in pairs:
        verdict = check.verdict(name)
        view: dict[str, Any] = {"name": name, "state": verdict.state, "seen": verdict.mark}
        if has_authority(element):
            view |= {"heading": heading, "uri": element.get("valueURI")}
            view["state"] = "given" if has_authority(as_given) else "matched"
        elif verdict.heading:  # matched since the record was approved
            view["state"] = "unmatched"
        view["candidates"] = _candidates(connection, name[:LONGEST_NAME], verdict)
        views.append(view | {"error": verdict.lookup and verdict.lookup.error})
    return views


def _candidates(connection: Connection, name: str, verdict: Verdict) -> list[dict[str, Any]]:
    key = key_of(name)
    listed = sorted(listed_under(connection, [key, near_key(name)]), key=lambda row: row.key != key)
    found = [
        {"heading": row.heading, "uri": row.uri, "origin": "Your list"}
        for row in listed[:MOST_FROM_THE_LIST]
    ]
    if verdict.heading:
        found.append({"heading": verdict.heading, "uri": verdict.uri, "origin": "Confirmed before"})
    unique: dict[object, dict[str, Any]] = {}
    for candidate in found + (verdict.lookup.candidates if verdict.lookup else []):
        unique.setdefault(candidate["uri"] or candidate["heading"], candidate)
    return list(unique.values())
