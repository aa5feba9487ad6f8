"""Loads a crawl's CDX files into an OutbackCDX collection. Loading twice does no harm."""

import httpx

from accessio.services.crawler.delivery.files import CrawlFiles
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.fetching import AddressPolicy, normalise, redacted
from accessio.shared.fetching.clients import guarded_client
from accessio.shared.fetching.urls import split


async def load(crawl_files: CrawlFiles, collection: str, policy: AddressPolicy) -> int:
    """Returns how many captures it took."""
    if split(normalise(collection))[3] == "/":
        raise BadInput("Name the collection too, as in http://localhost:8080/my-collection")
    loaded = 0
    async with guarded_client(policy, timeout=300) as client:
        for file in crawl_files.ending_in(".cdx"):
            async with crawl_files.local(file) as path:
                _, _, lines = path.read_bytes().partition(b"\n")
            count = lines.count(b"\n")
            try:
                answer = await client.post(
                    collection, content=lines, headers={"Content-Type": "text/plain"}
                )
            except httpx.HTTPError as error:
                raise AccessioError(f"{redacted(collection)} does not answer: {error}") from None
            if not (answer.is_success and answer.text.startswith(f"Added {count} records")):
                raise AccessioError(
                    f"{redacted(collection)} did not take the {count} lines of {file}. "
                    f"It answered HTTP {answer.status_code}: {answer.text[:200].strip()}"
                )
            loaded += count
    return loaded
