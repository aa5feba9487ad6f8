"""What a fetched page says, whether it is an error in disguise, and how far it has drifted."""

import hashlib
import heapq
import re
import zlib
from urllib.parse import urlsplit

from msgspec import Struct

from accessio.shared.html.inert_pages import Part
from accessio.shared.html.parsing import Node, parse_html
from accessio.shared.html.references import prompt_refresh
from accessio.shared.html.scripts import SCRIPTS
from accessio.shared.html.soft_404 import Soft404, soft_404
from accessio.shared.pdf.reading import page_texts
from accessio.shared.pdf.signature import BadPdf

SKETCH_SIZE = 200
_HOME = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|default|main|welcome)(?:\.\w+)?)?/?", re.I
)
_LOG_IN = re.compile(r"log[-_]?[io]n|sign[-_]?in|/sso\b|/auth", re.I)


class Content(Struct, kw_only=True):
    sketch: list[int]
    title: str = ""
    error: Soft404 | None = None
    length: int = 0  # of the visible text
    has_pictures: bool = False
    has_password_field: bool = False
    needs_browser: bool = False
    refresh: str | None = None  # where the page sends its reader at once


def read_page(page: Part) -> Content:
    root = parse_html(page.content, page.content_type)
    title = _words(root.css_first("title"))[:300]
    refresh = prompt_refresh(root, page.url)
    scripted = root.css_first(SCRIPTS)
    asks = any("javascript" in node.text().lower() for node in root.css("noscript"))
    for node in reversed(root.css("script, style, noscript, template, head, [hidden]")):
        node.decompose()
    text, headings = _words(root), [title, _words(root.css_first("h1"))]
    found = Content(
        sketch=[],
        title=title,
        length=len(text),
        has_pictures=root.css_first("img, svg, iframe, frame, video, object, embed") is not None,
        has_password_field=root.css_first("input[type=password]") is not None,
        refresh=refresh,
    )
    # Menus and footers change while the cited content stays.
    for node in reversed(
        root.css("nav, footer, aside, body > header, [role=navigation], [role=banner]")
    ):
        node.decompose()
    main = _words(root.css_first("main, [role=main]")) or _words(root)
    found.error = soft_404(headings, main or text)
    found.sketch = sketch(main or text)
    found.needs_browser = scripted is not None and len(main) < (1500 if asks else 400)
    return found


def read_file(file: Part) -> Content:
    if file.content.startswith(b"%PDF-"):
        text = _pdf_text(file.content)
    else:
        text = (
            file.content.decode(errors="replace") if file.content_type.startswith("text/") else ""
        )
    digest = int.from_bytes(hashlib.sha256(file.content).digest()[:6])
    return Content(sketch=sketch(text) or [digest], length=len(file.content))


def _pdf_text(pdf: bytes) -> str:
    try:
        return " ".join(page_texts(pdf))
    except BadPdf:
        if b"%%EOF" not in pdf[-1024:]:
            raise  # cut off, so another try may bring all of it
        return ""


def _words(node: Node | None) -> str:
    return " ".join(node.text(separator=" ").split()) if node is not None else ""


def sketch(text: str) -> list[int]:
    """The smallest hashes of the text's runs of three words."""
    words = re.findall(r"[\u2e80-\ud7ff]|\w+", text[:2_000_000].lower())
    runs = (" ".join(words[at : at + 3]) for at in range(max(len(words) - 2, bool(words))))
    return heapq.nsmallest(SKETCH_SIZE, {zlib.crc32(run.encode(errors="replace")) for run in runs})


def similarity(one: list[int], other: list[int]) -> float:
    """Estimates the share of word runs that two texts have in common, from 0 to 1."""
    sample = heapq.nsmallest(SKETCH_SIZE, {*one, *other})
    return len(set(sample).intersection(one, other)) / len(sample) if sample else 1.0


def disguised_error(asked: str, final: str, content: Content) -> tuple[bool, str] | None:
    """For an error that came with status 200: whether the page is gone, and why we think so."""
    if error := content.error:
        what = "an error page" if error.is_gone else "an error or a robot check"
        return error.is_gone, f"It shows {what} (“{error.words[:80]}”)."
    if not content.length and not content.has_pictures:
        return False, "It shows an empty page."
    before, after = urlsplit(asked), urlsplit(final)
    if content.has_password_field and _LOG_IN.search(final) and not _LOG_IN.search(asked):
        return False, "It leads to a log-in page."
    # A short link or a moved site may rightly lead to another host's front page.
    same_site = before.netloc.removeprefix("www.") == after.netloc.removeprefix("www.")
    if same_site and is_home(final) and not after.query and not is_home(asked):
        return True, "It leads to the site's front page instead of the cited page."
    return None


def is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(urlsplit(url).path))
