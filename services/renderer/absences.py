"""Whether a failure shows that a file was removed, or only that we could not have it."""

from pathlib import Path

from accessio.services.renderer.barriers import asks_consent, refusal
from accessio.shared.fetching import FetchError
from accessio.shared.html.parsing import parse_html, text_of
from accessio.shared.html.soft_404 import soft_404
from accessio.shared.records.captures import Absence


def absence_in_answer(error: FetchError) -> Absence | None:
    if error.status in (404, 410):
        return Absence.CERTAIN
    return Absence.LIKELY if error.cause in ("dns", "connect") else None


def absence_in_page(page: Path, content_type: str) -> Absence | None:
    """Of a page that came in place of a file. It runs in a child process."""
    root = parse_html(page.read_bytes(), content_type)
    headings = [text_of(node) for node in root.css("title, h1, h2")]
    main = root.css_first("main, [role=main]") or root.css_first("body") or root
    text = " ".join(text_of(main).split())
    if error := soft_404(headings, text):
        return Absence.CERTAIN if error.is_gone else None
    controls = map(text_of, main.css("button, a"))
    is_barrier = (
        main.css_first("input[type=password]") or refusal(text) or asks_consent(text, controls)
    )
    # A page with no words is a script, such as a robot check.
    return None if is_barrier or not text else Absence.LIKELY
