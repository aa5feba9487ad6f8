"""Tells whether a page shows less without its scripts."""

import re

from accessio.shared.html.parsing import parse_html

SCRIPTS = "script[src], script:not([type]), script[type*=script], script[type=module]"
SHORT_TEXT = 400  # characters

_BUILDS = re.compile(
    r"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON)\(|document\.write|innerHTML"
    r"|insertAdjacentHTML|\.append(?:Child)?\(|textContent\s*="
)
_ADDS_SCRIPT = re.compile(r"""createElement\(["']script|(?:<|%3C)scr""")
_WAITS = re.compile(r"(?im)^\s*(?:loading|please wait)(?:\b.{0,40}(?:…|\.\.\.))?\s*$")


def needs_scripts(page: bytes, content_type: str) -> bool:
    """A script that only counts visitors, on a page that has its text, does not count."""
    root = parse_html(page, content_type)
    if not (scripts := root.css(SCRIPTS)):
        return False
    asks = any("javascript" in node.text().lower() for node in root.css("noscript"))
    loads = any("src" in node.attributes for node in scripts)
    codes = (node.text() for node in scripts)
    builds = any(_BUILDS.search(code) and not _ADDS_SCRIPT.search(code) for code in codes)
    for node in reversed(
        root.css("script, style, noscript, template, head, nav, footer, [hidden]")
    ):
        node.decompose()
    text = root.text(separator="\n", strip=True)
    return asks or builds or (loads and len(text) < SHORT_TEXT) or bool(_WAITS.search(text))
