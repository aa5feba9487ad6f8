"""What a page's markup says before it is shown. These run in child processes."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from accessio.shared.files.formats import BINARY, extension_of
from accessio.shared.html.parsing import Node, absolute_url, base_url, parse_html
from accessio.shared.html.references import prompt_refresh
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Capture

_LINK_ATTRIBUTES = ("href", "src", "data", "content")
_FILE_PARAMETERS = ("file", "url", "src", "pdf", "doc", "document")


def onward_links(
    page: Path, content_type: str, url: str, follow: str | None
) -> tuple[str | None, str | None, str | None]:
    """The link that `follow` selects, the file that the page cites or views, and its refresh."""
    root = parse_html(page.read_bytes(), content_type)
    chosen = map(_link_in, compile_selector(follow).select(root) if follow else ())
    cited = root.css_first('meta[name$="citation_pdf_url" i][content]')
    viewed = viewed_file(url, is_viewer=root.css_first("#viewerContainer, .pdfViewer") is not None)
    base = base_url(root, url)

    def onward(link: str | None) -> str | None:
        found = absolute_url(base, link) if link and link.strip() else None
        return found if found and found.partition("#")[0] != url else None

    return (
        next(filter(None, map(onward, chosen)), None),
        onward(cited.attrs.sget("content") if cited else viewed),
        onward(prompt_refresh(root, url)),
    )


def viewed_file(url: str, *, is_viewer: bool = False) -> str | None:
    """The file that a viewer's address names, as in `viewer.html?file=%2Fdownload%2F12`."""
    address = urlsplit(url)
    if is_viewer or re.search(r"(?i)viewer|/gview|/op/(view|embed)", address.path):
        for name, value in parse_qsl(address.query.replace("+", "%2B")):
            is_address = re.match(r"https?://|\.{0,2}/", value) or extension_of(value) in BINARY
            if name.lower() in _FILE_PARAMETERS and is_address:
                return absolute_url(url, value)
    return None


def _link_in(node: Node) -> str | None:
    """People select the link itself, the box around it, or the icon within it."""
    around: Node | None = node
    while around is not None and around.tag != "a":
        around = around.parent
    for holder in (around, node, node.css_first("a[href]")):
        for name in _LINK_ATTRIBUTES:
            if holder is not None and (link := holder.attrs.get(name)):
                return link
    return None


def as_browser_selectors(numbered_markup: str, capture: Capture) -> dict[str, Any]:
    """Selectors in jQuery's dialect, restated by the numbers that the elements were given."""
    root = parse_html(numbered_markup)

    def restate(selector: str) -> str:
        numbers = (
            node.attrs.sget("data-accessio") for node in compile_selector(selector).select(root)
        )
        return ",".join(f'[data-accessio="{n}"]' for n in numbers if n.isdigit()) or ":not(*)"

    return {
        "content": capture.content and restate(capture.content),
        "hide": [restate(selector) for selector in capture.hide],
    }
