"""The addresses of public pages."""

from urllib.parse import quote

from accessio.shared.public.arks import ark_of
from accessio.shared.public.settings import PublicSettings
from accessio.shared.settings import Settings

ROOT = "/published"


def record_path(record_id: int, version: int | None = None) -> str:
    """A suffix such as `.html`, or a file's `public_name`, follows it."""
    return f"{ROOT}/records/{record_id}{f'/versions/{version}' if version else ''}"


def source_path(source_id: str) -> str:
    return f"{ROOT}/sources/{quote(source_id, safe='')}/"


def public_link(
    settings: Settings, record_id: int, *, version: int | None = None, base: str = ""
) -> str:
    """The link to cite and hand out: the library's own pattern, an ARK, or the landing page.

    `base` is the request's own start, and serves where ACCESSIO_PUBLIC_URL is not set. With
    neither, the link may be only a path.
    """
    own, start = settings.of(PublicSettings), (settings.public_url or base).rstrip("/")
    ark, pattern = ark_of(own, record_id, version), own.persistent_url
    # Only an ARK can carry a version through another's resolver.
    if pattern and (version is None or "{ark}" in pattern):
        return pattern.replace("{id}", str(record_id)).replace("{ark}", ark or "")
    return f"{start}/{ark}" if ark else f"{start}{record_path(record_id, version)}.html"
