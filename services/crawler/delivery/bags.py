"""Transfers a crawl to S3 as a BagIt 1.0 bag. Every file is read back and compared."""

import asyncio
import hashlib
import math
import re
import time
from collections.abc import Awaitable, Callable
from functools import partial

from accessio.services.crawler.delivery.files import CrawlFiles
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.storage import bagit
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.store import Store, store_at


def bucket_at(url: str) -> Store:
    if not url.startswith("s3://"):
        raise BadInput("Write the destination as s3://BUCKET/FOLDER")
    return store_at(url)


class Transfer:
    """`verified` has the SHA-256 and size of files known to be there, as from an earlier slice."""

    def __init__(
        self,
        crawl_files: CrawlFiles,
        bucket: Store,
        verified: dict[str, tuple[str, int]] | None = None,
    ) -> None:
        self._crawl_files, self._bucket = crawl_files, bucket
        self.verified = dict(verified or {})
        self.sent = 0

    async def run(self, seconds: float = math.inf) -> bool:
        """False if the time ran out first. Files that are there already are not sent again."""
        deadline = time.monotonic() + seconds
        for file in self._crawl_files.files:
            if file not in self.verified:
                if time.monotonic() > deadline:
                    return False
                async with self._crawl_files.local(file) as path:
                    digest = await asyncio.to_thread(sha256_of, path)
                    put = partial(self._bucket.put_file, path=path)
                    await self._deliver(f"data/{file}", digest, put)
                    self.verified[file] = digest, path.stat().st_size
        info = {
            **await self._first_agent(),
            "Bagging-Date": self._crawl_files.ended_at[:10],
            "External-Identifier": self._crawl_files.name,
        }
        for name, content in bagit.tag_files(self.verified, info).items():
            put = partial(self._bucket.put, data=content)
            await self._deliver(name, hashlib.sha256(content).hexdigest(), put)
        return True

    async def _first_agent(self) -> dict[str, str]:
        """A bag that an earlier release made goes on naming that release."""
        key = f"{self._crawl_files.name}/bag-info.txt"
        info = await self._bucket.get(key) if await self._bucket.size(key) else b""
        named = re.match(rb"(Bag-Software-Agent): ([ -~]+)\n", info)
        return {named[1].decode(): named[2].decode()} if named else {}

    async def _deliver(self, name: str, digest: str, put: Callable[[str], Awaitable[bool]]) -> None:
        key = f"{self._crawl_files.name}/{name}"
        there = await self._bucket.sha256(key)
        if there == digest:
            return
        await self._refuse_to_alter(name, digest)
        if there is not None:
            await self._bucket.delete(key)
        await put(key)
        self.sent += 1
        if await self._bucket.sha256(key) != digest:
            raise AccessioError(f"{key} differs from what was sent. Transfer again.")

    async def _refuse_to_alter(self, name: str, digest: str) -> None:
        """A damaged or lost copy is replaced, but only by the file that the bag lists."""
        manifest = f"{self._crawl_files.name}/{'' if name.startswith('data/') else 'tag'}manifest"
        if await self._bucket.size(f"{manifest}-sha256.txt") is None or name.startswith("tagm"):
            return
        if bagit.manifest({name: digest}) not in await self._bucket.get(f"{manifest}-sha256.txt"):
            raise AccessioError(
                f"{name.removeprefix('data/')} has changed here since the bag "
                f"{self._crawl_files.name} was sent. The bag is left as it is."
            )
