"""Packs crawls as WACZ 1.1.1."""

import asyncio
import hashlib
import heapq
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from accessio import __version__
from accessio.services.crawler.delivery.files import CrawlFiles

_encode = msgspec.json.encode


async def write_wacz(crawls: Sequence[CrawlFiles], target: Path) -> None:
    """The last crawl, with the earlier ones in which its revisits find their content."""
    last = crawls[-1]
    async with last.local("reports/seeds.json") as path:
        seeds = msgspec.json.decode(path.read_bytes())
    with zipfile.ZipFile(target, "w") as archive:
        resources = []

        async def add(name: str, pieces: Iterable[bytes], size: int = 0) -> None:
            resources.append(await asyncio.to_thread(_add, archive, name, pieces, size))

        async with AsyncExitStack() as stack:
            indexes = []
            for crawl in crawls:
                for file in crawl.ending_in(".warc.gz"):
                    async with crawl.local(file) as path:
                        with path.open("rb") as warc:
                            pieces = iter(partial(warc.read, 1 << 20), b"")
                            name = file.replace("warcs/", "archive/", 1)
                            await add(name, pieces, path.stat().st_size)
                for file in crawl.ending_in(".cdxj"):
                    indexes.append(await stack.enter_async_context(crawl.local(file)))
            size = sum(index.stat().st_size for index in indexes)
            await add("indexes/index.cdx", heapq.merge(*map(_lines, indexes)), size)
            own = indexes[len(indexes) - len(last.ending_in(".cdxj")) :]
            await add("pages/pages.jsonl", _pages(own, {seed["seed"] for seed in seeds}))
        package = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": last.name,
            "created": last.ended_at,
            "software": f"Accessio {__version__}",
            "resources": resources,
        }
        written = _add(archive, "datapackage.json", [msgspec.json.format(_encode(package))])
        digest = {"path": written["path"], "hash": written["hash"]}
        _add(archive, "datapackage-digest.json", [_encode(digest)])


async def count_revisits(crawl: CrawlFiles) -> int:
    """The captures whose content is in an earlier crawl."""
    async with crawl.local("reports/summary.json") as path:
        summary = msgspec.json.decode(path.read_bytes())
    return int(summary["duplicate_documents"] + summary["not_modified_documents"])


def _add(
    archive: zipfile.ZipFile, name: str, pieces: Iterable[bytes], expected_size: int = 0
) -> dict[str, Any]:
    digest, size = hashlib.sha256(), 0
    # ReplayWeb.page expects no ZIP64 field in a member's header unless the directory has one too.
    with archive.open(name, "w", force_zip64=expected_size > zipfile.ZIP64_LIMIT) as member:
        for piece in pieces:
            size += member.write(piece)
            digest.update(piece)
    short = name.rpartition("/")[2].lower()
    return {"name": short, "path": name, "hash": f"sha256:{digest.hexdigest()}", "bytes": size}


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def _pages(indexes: Sequence[Path], seeds: set[str]) -> Iterator[bytes]:
    yield _encode({"format": "json-pages-1.0", "id": "pages", "title": "Seeds"}) + b"\n"
    for path in indexes:
        for line in _lines(path):
            _, t, fields = line.decode().split(" ", 2)
            if (url := msgspec.json.decode(fields)["url"]) in seeds:
                seeds.remove(url)
                when = f"{t[:4]}-{t[4:6]}-{t[6:8]}T{t[8:10]}:{t[10:12]}:{t[12:]}Z"
                page_id = hashlib.sha1(url.encode()).hexdigest()[:20]
                yield _encode({"id": page_id, "url": url, "ts": when, "title": url}) + b"\n"
