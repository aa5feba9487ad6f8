"""A file's format in PRONOM, by Siegfried's signatures."""

from contextlib import suppress
from pathlib import Path

from accessio.shared.files.formats import Format
from accessio.shared.processes.pool import ChildFailed, ProcessPool

# Any text matches the first, and a ZIP file of any kind the second.
_VAGUE = ("x-fmt/111", "x-fmt/263", "UNKNOWN")


async def with_puid(pool: ProcessPool, kind: Format, path: Path) -> Format:
    with suppress(ChildFailed):  # the file is kept all the same
        return kind._replace(puid=await pool.call(puid_of, path) or kind.puid)
    return kind


def puid_of(path: Path) -> str | None:
    """None unless its bytes tell more than that it is text or an archive."""
    import pygfried  # noqa: PLC0415 (it starts Go's runtime, which takes 90 MB)

    puid = pygfried.identify(str(path))
    return None if puid in _VAGUE else puid
