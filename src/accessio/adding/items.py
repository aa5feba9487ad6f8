"""Makes a file or an address ready for the pipeline."""

import asyncio
import re
import time
from pathlib import Path

from msgspec.structs import replace

from accessio.adding import emails
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.describing.pages import DocumentLinks, read_links
from accessio.shared.describing.stand_ins import name_in, title_in, words_in
from accessio.shared.errors import BadInput
from accessio.shared.fetching import FetchError, Request, redacted
from accessio.shared.fetching.urls import host_of, resolve
from accessio.shared.files.formats import FORMATS, extension_of, identify
from accessio.shared.files.pronom import with_puid
from accessio.shared.pdf import reading
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.queue.messages.bringing import Item
from accessio.shared.records.brought import Brought
from accessio.shared.records.captures import PDF, Document
from accessio.shared.sources.address_secrets import secrets_in
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.documents import keep_document

LARGEST_FILE = 2 << 30
LARGEST_PAGE = 8 << 20
MOST_OWN_FILES = 15


async def item_of_file(context: Context, spooled: Path, name: str, actor: str) -> Item:
    """Checks the file and stores it. `spooled` is used up."""
    name, pages = _plain_name(name), 0
    try:
        if extension_of(name) == "eml":
            attached = await context.pool.call(emails.unwrap, spooled)
            name = _plain_name(attached or name)
        if not (size := spooled.stat().st_size):
            raise BadInput("is empty")
        kind = await context.pool.call(identify, spooled, name)
        # What is called a PDF must be one: often it is a saved error page.
        if kind.media_type == PDF or (extension_of(name) == "pdf" and kind.extension == "bin"):
            sha256, pages = await context.pool.call(reading.identify, str(spooled))
        else:
            sha256 = await asyncio.to_thread(sha256_of, spooled)
    except (BadInput, ChildFailed) as fault:
        raise BadInput(f"{name} {str(fault).rstrip('.')}.") from None
    kind = await with_puid(context.pool, kind, spooled)
    await keep_document(context, sha256, spooled)
    document = Document(
        sha256=sha256, size=size, pages=pages, captured_at=time.time(), **kind._asdict()
    )
    title = words_in(name) or name
    stem = name.rpartition(".")[0] if extension_of(name) else name
    return Item(
        row={"url": "", "name": stem, "title": title, "sha256": sha256},
        brought=Brought(arrival=f"Added by staff as the file {name}", actor=actor, stand_in=title),
        document=document,
    )


def _plain_name(name: str) -> str:
    return " ".join(storable(re.split(r"[/\\]", name)[-1]).split())[:255] or "document"


async def item_of_address(context: Context, typed: str, actor: str) -> Item:
    """A page with files of its own stands for those. Any other page is printed."""
    typed = typed.strip().strip("<>")
    url = resolve(f"https://{typed}" if typed.lower().startswith("www.") else typed)
    if url is None:
        raise BadInput(f"“{typed[:200]}” is not a web address. One begins with https://.")
    if secrets_in(url):
        raise BadInput(
            f"{redacted(url)} holds a password or a key, which its record would show. "
            "Download the file, and add that."
        )
    page = await _page_at(context, url)
    main, *further = page.own_files if page and page.own_files else [None]
    if len(further) >= MOST_OWN_FILES:
        raise BadInput(
            f"{url} lists {len(further) + 1} documents, so it is no page of one publication. "
            "Make a source of it, or add each document by its own address."
        )
    address = main.url if main else url
    title = words_in(name_in(address)) or host_of(address)
    cited = page.cited if page else None
    if page and not (main or page.cited.title):  # it is printed, under its own title
        cited = replace(page.cited, title=title_in(page.title))
    brought = Brought(
        arrival=f"Added by staff from the page {url}" if main else "Added by staff",
        actor=actor,
        stand_in=title,
        cited=cited,
        link_text=main.title if main else "",
        page_title=page.title if page else "",
        site_name=page.site_name if page else "",
    )
    row = {"url": address, "name": "", "title": title, "sha256": ""}
    return Item(row=row, brought=brought, files=tuple(filter(None, further)))


async def _page_at(context: Context, url: str) -> DocumentLinks | None:
    if extension_of(name_in(url)) in FORMATS:
        return None
    try:
        response = await context.fetcher.fetch(Request(url, max_bytes=LARGEST_PAGE, seconds=30))
        response.raise_for_status()
    except FetchError as error:
        if error.cause == "size":
            return None
        raise BadInput(str(error)) from None
    if "html" not in response.media_type:
        return None
    content_type = response.headers["content-type"]
    try:
        return await context.pool.call(read_links, response.content, content_type, response.url)
    except ChildFailed as fault:
        raise BadInput(f"Reading {url} {fault}") from None
