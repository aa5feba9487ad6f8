"""A harvested record as a draft for ingest."""

import hashlib
import re
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec
from lxml import etree
from msgspec.structs import replace

from accessio.services.harvester.repositories.crosswalk import as_mods
from accessio.services.harvester.repositories.dublin_core import DOWNLOAD_ADDRESS, PDF_ADDRESS
from accessio.services.harvester.repositories.entries import Entry, Resource
from accessio.services.harvester.repositories.faulty_xml import ANY_ROOT, Element, Xml
from accessio.services.harvester.repositories.landing_pages import landing_page, media_types
from accessio.services.harvester.repositories.places import name_in_mirror
from accessio.services.harvester.repositories.wording import Wording
from accessio.shared.errors import BadInput
from accessio.shared.fetching.urls import redacted, resolve
from accessio.shared.records.drafts import Draft, Flag, Part
from accessio.shared.records.mods.flags import flags_of_described
from accessio.shared.records.mods.reading import MAX_CHARACTERS, Description, describe, parse_mods
from accessio.shared.sources.address_secrets import masked

if TYPE_CHECKING:  # `accessio harvest` starts 0.1 s sooner without it
    from accessio.shared.sources.source import Source

_NOT_RECORDS = re.compile(r"\.(pdf|jpe?g|jp2|png|gif|tiff?|mp[34]|wav|zip|txt|docx?)$", re.I)


def may_be_record(entry: Entry) -> bool:
    """Web pages are, since their addresses often negotiate."""
    if entry.type and not entry.is_gone:
        return "xml" in entry.type or "html" in entry.type
    return not _NOT_RECORDS.search(entry.uri)


def draft_of(source: "Source", resource: Resource, content: bytes) -> Draft:
    """Raises `BadInput` or `Unreadable` for what is no record."""
    return draft_and_page(source, resource, content)[0]


def draft_and_page(
    source: "Source", resource: Resource, content: bytes
) -> tuple[Draft, str | None]:
    """With the landing page on which its file is still to be sought."""
    entry, wording = resource.entry, Wording.of(source)
    xml = Xml([content], "It", MAX_CHARACTERS, ANY_ROOT)
    if xml.kind is None or xml.kind.lower() == "html":
        raise BadInput("it is neither MODS nor Dublin Core")
    mods, flags = as_mods(xml.whole())
    root = parse_mods(mods)
    if wording.values:
        wording.apply(root)
        mods = etree.tostring(root, encoding="unicode")
    said = describe(root)
    flags += flags_of_described(root, said, source.required)
    if re.fullmatch(r"(?i)page \d+", said.title):
        flags.append(Flag("single_page", "This seems to be one page of a larger object."))
    pdf = page = None
    if source.harvest and source.harvest.files:
        pdf = entry.pdf or named_pdf(root, said)
        pdf = pdf and resolve(pdf)
        page = None if pdf else landing_page(root, said)
        if not (pdf or page) and "application/pdf" in media_types(root):
            flags.append(Flag("no_document", "It is said to be a PDF, but names no address."))
    named = pdf if pdf and not DOWNLOAD_ADDRESS.fullmatch(pdf) else entry.uri
    name = wording.file_stem(said) or unquote(named.partition("?")[0].rpartition("/")[2])
    stem = re.sub(r"[^\w.-]+", "_", re.sub(r"(?i)\.(pdf|xml)$", "", name)).strip("_.-")
    folder = source.s3_path if source.s3_path and "{" not in source.s3_path else source.id
    draft = Draft(
        key=entry.uri,
        row_number=1,  # until it is handed over
        # Of the whole resource: a new datestamp may be the only sign of a revised file.
        digest=hashlib.sha256(f"{resource.sha256} {pdf}{wording.digest}".encode()).hexdigest(),
        title=said.title or "[Untitled]",
        date=said.date,
        names=tuple(said.names),
        filename=name_in_mirror(stem or "document") + ".pdf",
        s3_path="/".join(["", *(name_in_mirror(part) for part in folder.split("/") if part), ""]),
        mods=mods,
        parts=(Part(pdf),) if pdf else (),
        flags=tuple(flags),
    )
    return draft, page


def with_cited_file(draft: Draft, page: str, file: str | None) -> Draft:
    if file is None:
        flag = Flag("no_document", f"Its page, {redacted(page)}, offers no PDF.")
        return replace(draft, flags=(*draft.flags, flag))
    digest = hashlib.sha256(f"{draft.digest} {file}".encode()).hexdigest()
    return replace(draft, parts=(Part(file),), digest=digest)


def named_pdf(mods: Element, said: Description) -> str | None:
    return _main_pdf(said.urls) or _pdf_download(mods)


def without_secrets(draft: Draft, secrets: Collection[str]) -> Draft:
    """A repository may repeat our password or key in the addresses that it gives."""
    return msgspec.convert(masked(msgspec.to_builtins(draft), secrets), Draft) if secrets else draft


def _pdf_download(mods: Element) -> str | None:
    files = (url.text or "" for url in mods.iterfind("{*}location/{*}url[@access='raw object']"))
    return next(filter(DOWNLOAD_ADDRESS.fullmatch, files), None)


def _main_pdf(urls: list[str]) -> str | None:
    """The first on the last host: supplements follow a work, and an aggregator's copy them all."""
    pdfs = [url for url in urls if PDF_ADDRESS.fullmatch(url)]
    return next((url for url in pdfs if url.split("/")[2] == pdfs[-1].split("/")[2]), None)
