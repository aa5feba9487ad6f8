"""A file's format in PRONOM, by Siegfried's signatures. Runs in a child process."""

from pathlib import Path

# Any text matches the first, and a ZIP file of any kind the second.
_VAGUE = ("x-fmt/111", "x-fmt/263", "UNKNOWN")


def puid_of(path: Path) -> str | None:
    """None unless its bytes tell more than that it is text or an archive."""
    import pygfried  # noqa: PLC0415 (it starts Go's runtime, which takes 90 MB)

    puid = pygfried.identify(str(path))
    return None if puid in _VAGUE else puid
