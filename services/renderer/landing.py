"""What a page's markup says before it is shown. These run in child processes."""

from pathlib import Path
from typing import Any

from accessio.shared.html.parsing import Node, absolute_url, base_url, parse_html
from accessio.shared.html.references import prompt_refresh
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Capture

_LINK_ATTRIBUTES = ("href", "src", "data", "content")


def onward_links(
    page: Path, content_type: str, url: str, follow: str | None
) -> tuple[str | None, str | None, str | None]:
    """The link that `follow` selects, the page's `citation_pdf_url`, and where it refreshes to."""
    root = parse_html(page.read_bytes(), content_type)
    chosen = map(_link_in, compile_selector(follow).select(root) if follow else ())
    cited = root.css_first('meta[name$="citation_pdf_url" i][content]')
    base = base_url(root, url)

    def onward(link: str | None) -> str | None:
        found = absolute_url(base, link) if link and link.strip() else None
        return found if found and found.partition("#")[0] != url else None

    return (
        next(filter(None, map(onward, chosen)), None),
        onward(cited.attrs.sget("content") if cited else None),
        onward(prompt_refresh(root, url)),
    )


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
