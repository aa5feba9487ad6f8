"""A record's further files: which have changed, and which of a version's files each one is."""

from collections.abc import Iterable

from msgspec.structs import replace

from accessio.services.ingest.records.model import Record, Sighting, Version
from accessio.services.ingest.records.record_set import RecordSet
from accessio.services.ingest.records.versioning import MISSING_FILE, file_of
from accessio.shared.fetching.signed_addresses import unsigned
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Flag
from accessio.shared.records.files import MAIN, File, files_of
from accessio.shared.sources.runs import RowOutcome


def offered(held: Record, seen: Sighting) -> tuple[Document, ...]:
    """What the publisher offers now. A file that failed is taken to be as it was."""
    known = {unsigned(document.origin or ""): document for document in held.further}
    return tuple(
        replace(document, origin=part.url)
        for part, outcome in seen.further
        if (document := outcome.document or known.get(unsigned(part.url)))
    )


def have_changed(held: Record, seen: Sighting) -> bool:
    def contents(documents: Iterable[Document]) -> set[str]:
        return {document.sha256 for document in documents}

    now, before = contents(offered(held, seen)), contents(held.further)
    return bool(now - before) or (now != before and not seen.lacks_a_file)


def attach(version: Version, record: Record, now: float) -> None:
    """Give the version the further files that the record follows."""
    others = [file for file in files_of(version) if not file.is_further]
    spare = [file for file in files_of(version) if file.is_further]
    last = max((file.number for file in files_of(version)), default=MAIN)
    documents = {document.origin: document for document in record.further}
    parts = list({part.url: part for part in record.draft.files}.values())
    earlier: dict[str, File] = {}
    for trait in ("url", "sha256", "label"):
        for part in parts:
            document = documents.get(part.url)
            own = {"url": part.url, "sha256": document and document.sha256, "label": part.title}
            alike = [file for file in spare if getattr(file, trait) == own[trait]]
            if alike and part.url not in earlier:
                earlier[part.url] = spare.pop(spare.index(alike[0]))
    files = []
    for part in parts:
        before, document = earlier.get(part.url), documents.get(part.url)
        if before and (document is None or document.sha256 == before.sha256):
            files.append(replace(before, label=part.title))
        elif document:
            last += before is None
            number = before.number if before else last
            files.append(file_of(document, number, part.title, part.url, now))
    version.files = tuple(sorted((*others, *files), key=lambda file: file.number))


def flag_missing(version: Version, record: Record, seen: Sighting) -> bool:
    """Flag each file that was never had. Returns whether the flags have changed."""
    had = {document.origin for document in record.further}
    missing = [
        Flag(MISSING_FILE, f"“{part.title or part.url}” is missing. {outcome.problem}")
        for part, outcome in seen.further
        if outcome.result == "failed" and part.url not in had
    ]
    if missing == [flag for flag in version.flags if flag.code == MISSING_FILE]:
        return False
    version.flags = (*(flag for flag in version.flags if flag.code != MISSING_FILE), *missing)
    return True


def log_failures(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    for part, outcome in seen.further:
        if outcome.result == "failed":
            reason = f"Its file “{part.title or part.url}” could not be had. {outcome.problem}"
            record_set.log.add_sighting(seen, RowOutcome.NOTE, reason, record)
