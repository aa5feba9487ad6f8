"""A snapshot as one file that needs nothing else, made from its WARC. Runs in a child process."""

import mimetypes
import time
from pathlib import Path

from accessio.shared.errors import AccessioError
from accessio.shared.fetching import FetchError, Response
from accessio.shared.html import inert_pages
from accessio.shared.html.inert_pages import Part, as_part, served_type
from accessio.shared.html.scripts import needs_scripts
from accessio.shared.warc.reading import read_records

# Before a page's address, names the record of what the browser made of it.
RENDERED = "urn:dom:"


def file_suffix(media_type: str) -> str:
    return mimetypes.guess_extension(served_type(media_type)) or ".bin"


def replay(warc: Path, url: str, final_url: str, media_type: str, taken_at: int) -> bytes:
    responses: dict[str, Response] = {}
    page = None
    with warc.open("rb") as file:
        last = None
        for record in read_records(file):
            if record.kind == "response":
                last = record
            elif record.kind == "request" and last and record.http_head.startswith(b"GET "):
                responses[last.url] = last.response()
            elif record.url == RENDERED + final_url:
                page = Part(final_url, "text/html; charset=utf-8", record.body.read())

    def recorded(address: str) -> Part | None:
        response = responses.get(address)
        for _ in range(10):
            if response and response.location:
                response = responses.get(response.location)
        try:
            return as_part(response) if response and response.ok else None
        except FetchError:
            return None

    was_built = page is not None
    if not (page := page or recorded(final_url)):
        raise AccessioError(f"The WARC of the snapshot does not hold {final_url}")
    if media_type not in inert_pages.SHOWN_AS_PAGE:
        return page.content
    shown = page if media_type == "text/html" else inert_pages.picture_page(page)
    taken = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(taken_at))
    lacking = not was_built and needs_scripts(shown.content, shown.content_type)
    banner = inert_pages.banner(url, taken, lacking)
    return inert_pages.Inliner(recorded).page(shown, banner).encode(errors="replace")
