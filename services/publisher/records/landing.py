"""A record's or a version's landing page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from fastapi import Response
from sqlalchemy import Connection

from accessio.services.publisher.addresses import Addresses
from accessio.services.publisher.formats import Summary
from accessio.services.publisher.negotiation import REPRESENTATIONS
from accessio.services.publisher.records import citations
from accessio.services.publisher.records.showing import Shown, public_editions
from accessio.services.publisher.records.signposting import Link, link_header, signposts
from accessio.services.publisher.web import page
from accessio.shared.context import Context
from accessio.shared.db.database import Row
from accessio.shared.derivatives.drawable import has_thumbnail
from accessio.shared.derivatives.serving import copies_of
from accessio.shared.links.snapshots import archived_links
from accessio.shared.public.settings import PublicSettings
from accessio.shared.records.access import Audience
from accessio.shared.records.editions import Edition
from accessio.shared.records.files import files_of
from accessio.shared.records.mods.choices import LANGUAGES, RIGHTS
from accessio.shared.records.mods.elements import name_and_role
from accessio.shared.records.mods.fields import FIELDS, values_of
from accessio.shared.register.entries import Part, entries
from accessio.shared.serials.runs import serial_of_record
from accessio.shared.sources.saved import name_of
from accessio.shared.text.wording import counted

MOST_LINKS = 500
# Notes are left out: cataloguers write them for each other.
_FACTS = (
    "date", "publisher", "place", "edition", "other_title", "subject", "genre", "language",
    "extent", "report_number", "doi", "issn", "isbn", "sudoc", "identifier",
)  # fmt: skip


class Step(NamedTuple):
    """A version in the record's history."""

    number: int
    since: float
    what: str


async def landing_page(
    context: Context, here: Addresses, record: Shown, summary: Summary, headers: dict[str, str]
) -> Response:
    version, fields = record.version, values_of(record.version.mods)
    has_register = context.settings.of(PublicSettings).public_register
    around = await context.database.read(_surroundings, record, has_register)
    steps = around["steps"]
    link = here.link(version.id, record.pinned)
    links = signposts(summary, version.mods, record.files, link)
    copies = await copies_of(context, record.files)
    values = around | {
        "record": record,
        "summary": summary,
        "names": list(map(_with_role, fields["name"])),
        "numbering": citations.numbering(fields),
        "facts": list(_facts(summary, fields, around["pages"])),
        "rights": RIGHTS.get(summary.said.rights, summary.said.rights),
        "has_thumbnail": has_thumbnail(record.files) or bool(copies),
        "copies": copies,
        "successors": [step for step in steps if step.number > version.number],
        "citation": citations.citation(summary, fields, version.number if len(steps) > 1 else None),
        "links": {
            "record": here.link(version.id),
            "version": here.link(version.id, version.number),
        },
        "tags": list(citations.scholar_tags(summary, fields)),
        "signposts": links,
        "canonical": f"{here.records}{version.id}.html",
        "formats": [form for form in REPRESENTATIONS if form.suffix != ".html"],
    }
    sent = link_header([headers["Link"], *links])
    return page(context, "record.html", values, headers | {"Link": sent})


def successor_links(here: Addresses, record: Shown, later: Sequence[int]) -> Iterator[Link]:
    """RFC 5829, for a version that has been superseded."""
    for rel, numbers in (("successor-version", later[:1]), ("latest-version", later[-1:])):
        yield from (Link(rel, f"{here.record(record.version.id, n)}.html") for n in numbers)


def _surroundings(connection: Connection, record: Shown, has_register: bool) -> dict[str, Any]:
    version = record.version

    def registered(part: Part) -> list[Any]:
        found = entries(connection, part, Audience.PUBLIC, limit=100, record_id=version.id)
        return list(found["items"])

    changed = {entry.version for entry in registered(Part.CHANGED)} if has_register else set()
    cited = record.files and archived_links(connection, version.id, version.sha256, MOST_LINKS)
    published = public_editions(connection, record)
    return {
        "pages": next((row.pages for _, row in published if row.number == version.number), None),
        "source": name_of(connection, version.source_id),
        "serial": serial_of_record(connection, Audience.PUBLIC, version.id),
        "steps": list(_steps(published)),
        "changed": changed,
        "gone": {entry.number: entry for entry in registered(Part.GONE)} if has_register else {},
        "cited": cited,
    }


def _steps(published: Sequence[tuple[Edition, Row]]) -> Iterator[Step]:
    for edition, _ in published[:1]:
        yield Step(edition.number, edition.since, "First published here")
    for (_, before), (edition, after) in pairwise(published):
        old, new = ({file.sha256: file for file in files_of(row)} for row in (before, after))
        what = "Description revised" if old.keys() == new.keys() else "Files revised"
        if fresh := [new[digest] for digest in new.keys() - old.keys()]:
            by_staff = any(not file.url and not file.merged_from for file in fresh)
            what = "File supplied by the library" if by_staff else "New file from the publisher"
        yield Step(edition.number, edition.since, what)


def _facts(
    summary: Summary, fields: citations.Fields, pages: int | None
) -> Iterator[tuple[str, Sequence[str]]]:
    known = {
        "date": [summary.said.date_text],
        "language": [LANGUAGES.get(code, code) for code in fields["language"]],
        "extent": fields["extent"] or ([counted(pages, "page")] if pages else []),
    }
    for name in _FACTS:
        if values := [value for value in known.get(name, fields[name]) if value]:
            yield FIELDS[name].label, values
    if summary.said.contents:
        yield "Contents", summary.said.contents.split(" -- ")


def _with_role(value: str) -> str:
    name, role = name_and_role(value)
    return name if role in ("", "creator", "author") else f"{name} ({role})"
