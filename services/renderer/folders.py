"""Documents into a folder, with no database: what `accessio render` does."""

import asyncio
import itertools
import re
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from urllib.parse import unquote

from msgspec import Struct

from accessio.services.renderer.pieces import PieceMaker
from accessio.shared.browser import Browser
from accessio.shared.errors import AccessioError
from accessio.shared.fetching import Fetcher, normalise, redacted
from accessio.shared.fetching.urls import host_of, name_of, split
from accessio.shared.pdf import reading
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records.drafts import Capture
from accessio.shared.settings import Settings

AT_ONCE = 16
LONGEST_STEM = 120  # bytes


class Rendered(Struct, omit_defaults=True):
    url: str
    file: str | None = None
    pages: int | None = None
    sha256: str | None = None
    printed: bool | None = None
    error: str | None = None


@dataclass
class _Tools:
    fetcher: Fetcher
    pool: ProcessPool
    browser: Browser


async def render_into(
    folder: Path, urls: Sequence[str], capture: Capture, settings: Settings
) -> AsyncGenerator[Rendered, None]:
    """Results in the order of `urls`. Each host counts as a source of its own."""
    room = asyncio.Semaphore(AT_ONCE)
    async with (
        Fetcher(settings) as fetcher,
        ProcessPool.of(settings, 1) as pool,
        Browser(settings, fetcher) as browser,
    ):
        pool.start(reading.__name__)
        tools = _Tools(fetcher, pool, browser)

        async def render(url: str) -> tuple[Rendered, Path]:
            scratch = folder / f".{token_hex(8)}.part"
            scratches.append(scratch)
            try:
                async with room:
                    maker = PieceMaker(tools, capture, host_of(normalise(url)), pdf_only=True)
                    made = (await maker.make(url, scratch)).document
            except AccessioError as error:
                return Rendered(redacted(url), error=str(error)), scratch
            return Rendered(redacted(url), None, made.pages, made.sha256, made.printed), scratch

        scratches: list[Path] = []
        tasks = {url: asyncio.create_task(render(url)) for url in dict.fromkeys(urls)}
        try:
            for url, task in tasks.items():
                result, scratch = await task
                if not result.error:
                    result.file = str(scratch.rename(_free_name(folder, url)))
                yield result
        finally:
            for task in tasks.values():
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)
            for scratch in scratches:
                scratch.unlink(missing_ok=True)


def _free_name(folder: Path, url: str) -> Path:
    """From the address's path and query. An earlier capture is never replaced."""
    _, _, host, target = split(normalise(redacted(url)))
    bare = re.sub(r"(?i)\.(pdf|html?|php|aspx?)(?=$|\?)", "", unquote(target))
    words = "-".join(re.findall(r"\w+", bare) or re.findall(r"\w+", name_of(host)))
    stem = words.encode()[-LONGEST_STEM:].decode(errors="ignore").strip("-")
    names = (
        f"{stem}-{number}.pdf" if number > 1 else f"{stem}.pdf" for number in itertools.count(1)
    )
    return next(folder / name for name in names if not (folder / name).exists())
