"""Destinations, and what each was sent. They hold no description, so a takedown leaves none."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Table, Text

from accessio.shared.db.tables import metadata, wait

destinations = Table(
    "destinations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("agency", Text, nullable=False),  # part of MARC's match, so it never changes
    Column("sources", JSON, nullable=False),  # empty for all
    Column("columns", JSON, nullable=False),
    Column("cron", Text),
    Column("timezone", Text, nullable=False),
    Column("due_at", Double, info=wait(since="planned_at")),
    Column("planned_at", Double, nullable=False),
)

destination_batches = Table(
    "destination_batches",
    metadata,
    Column("destination_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("made_at", Double, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("handed_over_at", Double),  # until then, none of it counts as sent
    Column("awaits_folder", Boolean, nullable=False),
)

destination_entries = Table(
    "destination_entries",
    metadata,
    Column("destination_id", Text, primary_key=True),
    Column("batch", Integer, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("change", Text, nullable=False),  # new, changed, withdrawn
    Column("version", Integer, nullable=False),
    Column("digest", Text, nullable=False),  # of that version's description and files
    Column("terms", JSON, nullable=False),  # items.Terms
    Column("note", Text, nullable=False),
    Column("left_out", Boolean, nullable=False),  # when its batch was handed over
)
