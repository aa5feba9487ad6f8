"""The files of a finished crawl, in a folder or in the store."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from accessio.shared.errors import BadInput
from accessio.shared.storage.store import Store


@dataclass(frozen=True)
class CrawlFiles:
    name: str
    ended_at: str  # ISO 8601
    files: list[str]  # below warcs/, indexes/ and reports/
    local: Callable[[str], AbstractAsyncContextManager[Path]]

    def ending_in(self, suffix: str) -> list[str]:
        return [file for file in self.files if file.endswith(suffix)]


def in_folder(folder: Path, *, latest: bool = False) -> list[CrawlFiles]:
    """The finished crawls that `accessio crawl` has put there, oldest first."""
    summaries = [
        *folder.glob("earlier-reports/*/summary.json"),
        *folder.glob("reports/summary.json"),
    ]
    if not summaries:
        raise BadInput(f"{folder} holds no finished crawl: it has no reports/summary.json.")
    found = [_one_in_folder(folder, summary.parent) for summary in summaries[-1 if latest else 0 :]]
    return sorted(found, key=lambda crawl_files: crawl_files.ended_at)


async def in_store(store: Store, folder: str, summary: dict[str, Any]) -> CrawlFiles:
    keys = [key.removeprefix(f"{folder}/") async for key in store.keys(folder)]
    files = sorted(key for key in keys if key.startswith(("warcs/", "indexes/", "reports/")))
    name, ended_at = summary["name"], summary["ended_at"]
    return CrawlFiles(name, ended_at, files, lambda file: store.local(f"{folder}/{file}"))


def _one_in_folder(folder: Path, reports: Path) -> CrawlFiles:
    try:
        summary = msgspec.json.decode((reports / "summary.json").read_bytes())
        warcs = msgspec.json.decode((reports / "warcs.json").read_bytes())
        sizes = {Path(warc["name"]).name: warc["bytes"] for warc in warcs}
        name, ended_at = str(summary["name"]), str(summary["ended_at"])
    except (msgspec.DecodeError, KeyError, TypeError):
        raise BadInput(f"{reports} does not hold the reports of a crawl, as written.") from None
    paths = {f"reports/{path.name}": path for path in reports.glob("[!.]*") if path.is_file()}
    for warc, size in sizes.items():
        stem = warc.removesuffix(".warc.gz")
        for file in (f"warcs/{warc}", f"indexes/{stem}.cdxj", f"indexes/{stem}.cdx"):
            paths[file] = folder / file
            if not paths[file].is_file():
                raise BadInput(f"{folder / file} is missing.")
        if paths[f"warcs/{warc}"].stat().st_size != size:
            raise BadInput(f"{folder / 'warcs' / warc} is no longer the size that was written.")
    return CrawlFiles(name, ended_at, sorted(paths), lambda file: nullcontext(paths[file]))
