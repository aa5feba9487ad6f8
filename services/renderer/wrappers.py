"""Pages that only wrap a file: a viewer, or a few words round a link."""

import re
from urllib.parse import urlsplit

from accessio.services.renderer.finding import CaptureFailed
from accessio.services.renderer.landing import viewed_file
from accessio.services.renderer.printing import Content, Link
from accessio.shared.fetching import redacted
from accessio.shared.files.formats import BINARY, extension_of

# Characters of the page's own text: a title and a sentence or two; a summary.
LONGEST_AROUND_LINK = 300
LONGEST_AROUND_VIEWER = 1200
FEWEST_TOOLS = 3

_OFFERS_FILE = re.compile(r"(?i)\bpdf\b|^\W*(?:download|herunterladen|télécharger|descargar)\b")
_ACCESSORY_FORMATS = ("ris", "bib", "enw", "nbib", "ics", "vcf")
_OFFERS_CITATION = re.compile(r"(?i)(?!.*\bpdf\b).*\b(?:citations?|cite|ris|bibtex|endnote)\b")
_TOOL = re.compile(
    r"(?i)\b(?:zoom|rotate|download|print|full ?screen|thumbnails|sidebar|presentation mode"
    r"|open with|fit to|page \d* ?(?:of|/) ?\d+)\b"
)


def wrapped_file(url: str, content: Content) -> str | None:
    """The file's address, or None for a page in its own right. In doubt, CaptureFailed."""
    seen, name = content.seen, redacted(url)
    is_short = len(seen.plain) <= LONGEST_AROUND_VIEWER
    is_viewer = seen.is_viewer or (is_short and (content.frames_viewer or _is_toolbar(content)))
    files = []
    if is_viewer or is_short:
        files = [*seen.shown_pdfs, *filter(None, map(viewed_file, seen.frame_urls))]
        files = files or content.loaded_pdfs
    if not files and (is_viewer or len(seen.plain) <= LONGEST_AROUND_LINK):
        files = _linked_files([link for link in seen.links if link.url.partition("#")[0] != url])
    distinct = list(dict.fromkeys(file.partition("#")[0] for file in files))
    if len(distinct) > 1:
        raise CaptureFailed(
            f"{name} only leads to {len(distinct)} files. "
            "Choose one with follow, or have the page printed with content."
        )
    if is_viewer and not distinct:
        raise CaptureFailed(f"{name} is only a viewer, and does not say where its file is.")
    return next(iter(distinct), None)


def _is_toolbar(content: Content) -> bool:
    labels = " | ".join(content.seen.controls)
    tools = {tool.lower() for tool in _TOOL.findall(f"{content.seen.plain} | {labels}")}
    # A release with a row of buttons has sentences as well.
    has_prose = re.search(r"(?:\w+,? ){7}\w+[.!?]", content.seen.plain)
    return len(tools) >= FEWEST_TOOLS and not has_prose


def _linked_files(links: list[Link]) -> list[str]:
    """PDFs before other formats, which are mostly the same text again."""
    kinds = {link: extension_of(urlsplit(link.url).path.partition(";")[0]) for link in links}
    documents = {name for name, one in BINARY.items() if not one.media_type.startswith("image/")}
    # A citation or a calendar entry only tells of the page.
    others = [
        link
        for link in links
        if kinds[link] not in _ACCESSORY_FORMATS and not _OFFERS_CITATION.match(link.text)
    ]
    return (
        [link.url for link in links if kinds[link] == "pdf"]
        or [link.url for link in links if kinds[link] in documents]
        or [
            link.url
            for link in others
            if link.downloads
            or (_OFFERS_FILE.search(link.text) and "reader" not in link.text.lower())
        ]
    )
