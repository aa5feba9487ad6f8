"""A copy of a page to point at. It is written anew from a list of harmless tags and attributes."""

from collections.abc import Iterator, Sequence
from html import escape

from accessio.services.harvester.scraping.outline import Element

# Served with the copy. It loads nothing and runs nothing, even if the writer below were to fail.
# The dashboard's own script needs the same origin to see what is clicked.
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'; sandbox allow-same-origin"
)

_TAGS = {
    *("a", "abbr", "address", "article", "aside", "b", "blockquote", "body", "br", "caption"),
    *("center", "cite", "code", "dd", "details", "div", "dl", "dt", "em", "figcaption", "figure"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "i", "li", "main", "nav"),
    *("ol", "p", "pre", "section", "small", "span", "strong", "sub", "summary", "sup", "table"),
    *("tbody", "td", "tfoot", "th", "thead", "time", "tr", "u", "ul"),
}
_LEFT_OUT = {"img", "picture", "video", "audio", "input", "textarea", "link", "meta", "colgroup"}
_ATTRIBUTES = ("class", "id", "style", "colspan", "rowspan", "dir", "lang")

_PLAIN = """
body{font:15px/1.5 system-ui,sans-serif;margin:1rem;color:#222}
a{color:#1d4f91}td,th{padding:.25rem .5rem;text-align:left}
"""
_MARKS = """
[data-n]{cursor:pointer!important}
[data-n]:hover:not(:has([data-n]:hover)){outline:2px dashed #1f5f5b!important}
[data-part~=added]{background:#eadfcb!important;color:#222!important}
[data-part~=item]{box-shadow:inset 0 0 0 1px #7fa7a3!important}
[data-part~=title]{background:#fde9a8!important;color:#222!important}
[data-part~=date]{background:#cfe8d5!important;color:#222!important}
[data-part~=authors]{background:#dcd9f5!important;color:#222!important}
[data-part~=number]{background:#f8d9cd!important;color:#222!important}
[data-part~=summary]{background:#dcebf5!important;color:#222!important}
[data-part~=document],[data-part~=files],[data-part~=next_page]{outline:2px solid #1d4f91!important}
"""


def safe_copy(elements: Sequence[Element], stylesheets: Sequence[str]) -> str:
    """The page with each element's number as `data-n`, in its own styles if any are given."""
    styles = "".join(
        # Within CSS this escape reads as the same character, and cannot end the element.
        "<style>" + sheet.replace("<", r"\3c ") + "</style>"
        for sheet in (_PLAIN, *stylesheets, _MARKS)
    )
    head = f'<meta charset="utf-8"><title>Copy of the page</title>{styles}'
    return (
        f'<!doctype html><html lang="en"><head>{head}</head>{"".join(_write(elements[0]))}</html>'
    )


def _write(element: Element) -> Iterator[str]:
    if element.tag in _LEFT_OUT:
        return
    tag = element.tag if element.tag in _TAGS else "div" if element.tag == "form" else "span"
    yield f'<{tag} data-n="{element.number}"'
    for name in _ATTRIBUTES:
        if value := element.attributes.get(name):
            yield f' {name}="{escape(value)}"'
    yield " open>" if tag == "details" else ">"
    for part in element.content:
        if isinstance(part, str):
            yield escape(part, quote=False)
        else:
            yield from _write(part)
    if tag not in ("br", "hr"):
        yield f"</{tag}>"
