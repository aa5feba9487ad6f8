"""Where the files of format 1 came from, as far as a record's history tells."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from accessio.shared.records.files import MAIN, File

Stored = Mapping[str, Any]


def files_in_format_1(
    origin: Stored | None, versions: Sequence[Stored], history: Sequence[Stored]
) -> dict[int, list[dict[str, Any]]]:
    """By number, the `files` of each version that has a PDF and lists none."""
    arrivals = {e["version"]: e for e in history if e["action"] in ("uploaded", "captured")}
    parts = (origin or {}).get("parts", ())
    printed = any(one.get("printed") for one in (origin or {}, *parts))
    first: dict[str, File] = {}
    listed = {}
    for version in sorted(versions, key=lambda version: version["number"]):
        if version["files"] or not (sha256 := version["sha256"]):
            continue
        arrival = arrivals.get(version["number"], {"action": None, "at": version["created_at"]})
        file = File(number=MAIN, sha256=sha256, size=version["size"], captured_at=arrival["at"])
        if arrival["action"] != "uploaded":
            merged_from = tuple(part["origin"] for part in parts if part.get("origin"))
            file = replace(file, url=version["url"], printed=printed, merged_from=merged_from)
        listed[version["number"]] = [msgspec.to_builtins(first.setdefault(sha256, file))]
    return listed
