"""Tells a followed page that is an error page from one that merely lacks a value."""

from accessio.services.harvester.scraping.pages import ListingPage, PageLink
from accessio.shared.html.parsing import Node
from accessio.shared.html.soft_404 import soft_404


def soft_404_of(page: ListingPage, root: Node) -> str | None:
    """Call it last: it takes the site's frame out of `root`."""
    rows = [entry for entry in page.entries if not isinstance(entry, PageLink)]
    values = [value for row in rows for value in row.values()]
    # A publication may be called "Access denied", but its page gives all values, or an address.
    if len(rows) < len(page.entries) or (len(values) > 1 and all(values)):
        return None
    if any(isinstance(v, str) and v.startswith(("http://", "https://")) for v in values):
        return None
    # A title may name a section, such as Maintenance, so it counts only where nothing was found.
    title = None if any(values) else root.css_first("head>title")
    named = (title, root.css_first("h1") or root.css_first("h2"))
    headings = [" ".join(node.text().split()) for node in named if node is not None]
    if any(values) and not soft_404(headings, ""):
        return None
    root.strip_tags(["head", "script", "style", "noscript", "nav", "header", "footer", "aside"])
    content = root.css_first("main,[role=main]") or root
    error = soft_404(headings, " ".join(content.text(separator=" ").split()))
    return error.words if error else None
