"""A record's restriction holds for the copies of its files that crawls have."""

import asyncio
from hashlib import sha256

from accessio.services.crawler.recording import captures
from accessio.shared.api.access import Forbidden
from accessio.shared.context import Context
from accessio.shared.fetching import Response
from accessio.shared.public.address_keys import address_keys
from accessio.shared.records.closed_files import is_closed_file


async def open_response(
    context: Context, crawl_id: int, url: str, *, on_campus: bool = False
) -> Response:
    """As `captures.response_of`, for the public."""
    capture = await captures.response_of(context, crawl_id, url)
    digest = (await asyncio.to_thread(sha256, capture.content)).hexdigest()
    # Another edition may stand at a file's address. A page there only describes the file.
    is_page = "html" in capture.headers.get("content-type", "").lower()
    key = None if is_page else address_keys(capture.url)[0]
    if await context.database.read(is_closed_file, digest, key, on_campus):
        raise Forbidden("The library has restricted this document.")
    return capture
