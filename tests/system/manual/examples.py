"""The code in the manual's pages and the README."""

from typing import NamedTuple

from accessio.services.dashboard.manual.pages import parse
from tests.support.paths import ROOT

PAGES = [*sorted(ROOT.glob("docs/*.md")), ROOT / "README.md", ROOT / "CONTRIBUTING.md"]


class Example(NamedTuple):
    page: str
    line: int
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks(*languages):
    return [
        Example(page.name, token.map[0] + 1, token.content)
        for page in PAGES
        for token in parse(page)
        if token.type == "fence" and token.info in languages
    ]


def code_spans():
    return [
        Example(page.name, block.map[0] + 1, token.content)
        for page in PAGES
        for block in parse(page)
        for token in block.children or ()
        if token.type == "code_inline"
    ]
