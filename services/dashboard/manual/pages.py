"""Reads the manual's pages. `index.md` is the one table of contents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin

# Beside `services`, in a checkout and in a wheel alike.
DOCS = Path(__file__).resolve().parents[3] / "docs"
INDEX = "index"

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.use(anchors_plugin, max_level=6)


class ContentsEntry(NamedTuple):
    label: str
    target: str
    summary: str = ""


@dataclass
class Part:
    heading: str
    chapters: list[ContentsEntry] = field(default_factory=list)  # each target is a page's name


@dataclass(frozen=True)
class ManualPage:
    name: str
    title: str
    sections: list[ContentsEntry]  # each target is an anchor
    body: Markup


@dataclass
class Passage:
    """The words from one heading to the next."""

    anchor: str
    heading: str
    text: str = ""


def parse(path: Path) -> list[Token]:
    return _markdown.parse(path.read_text("utf-8"))


def addresses(tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    """Each link and picture, with the attribute that holds its address."""
    for token in (child for block in tokens for child in block.children or ()):
        if attribute := {"link_open": "href", "image": "src"}.get(token.type):
            yield token, attribute


@cache
def contents() -> list[Part]:
    parts: list[Part] = []
    tokens = parse(DOCS / f"{INDEX}.md")
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open" and opening.tag == "h2":
            parts.append(Part(inline.content))
        elif parts and inline.children and inline.children[0].type == "link_open":
            link, label, _, *rest = inline.children
            name = str(link.attrs["href"]).removesuffix(".md")
            parts[-1].chapters.append(ContentsEntry(label.content, name, _text(rest).lstrip(": ")))
    return parts


@cache
def page_names() -> list[str]:
    """In the order of the contents."""
    listed = [INDEX, *(chapter.target for part in contents() for chapter in part.chapters)]
    return [name for name in listed if (DOCS / f"{name}.md").is_file()]


@cache
def attachments() -> dict[str, Path]:
    """The pictures and other files, by the address that pages give them."""
    files = (path for path in DOCS.rglob("*") if path.is_file() and path.suffix != ".md")
    return {path.relative_to(DOCS).as_posix(): path for path in files}


@cache
def web_page(name: str) -> ManualPage:
    """Its links expect each page as `NAME.html`, and the attachments beside them."""

    def locate(path: str, anchor: str) -> str | None:
        if path in attachments():
            return path
        if path.startswith("../"):
            return None
        return (path and f"{path.removesuffix('.md')}.html") + (anchor and f"#{anchor}")

    return read_page(name, locate)


def read_page(name: str, locate: Callable[[str, str], str | None], prefix: str = "") -> ManualPage:
    """`locate` turns a relative path and anchor into an address; None leaves only the words.

    `prefix` is put before each anchor of the page.
    """
    tokens = parse(DOCS / f"{name}.md")
    for token, attribute in addresses(tokens):
        given = urlsplit(str(token.attrs[attribute]))
        if not given.scheme:
            del token.attrs[attribute]
            if address := locate(given.path, given.fragment):
                token.attrs[attribute] = address
    sections = []
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            anchor = token.attrs["id"] = f"{prefix}{token.attrs['id']}"
            if token.tag == "h2":
                sections.append(ContentsEntry(_text(tokens[number + 1].children or ()), anchor))
        # The dashboard's content policy forbids a column's alignment as a style.
        elif token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "end"
    _label_cells(tokens)
    _, title, _, *body = tokens
    html = _markdown.renderer.render(body, _markdown.options, {})
    return ManualPage(name, _text(title.children or ()), sections, Markup(html))


def passages(name: str) -> list[Passage]:
    """The first is headed by the page's title."""
    found: list[Passage] = []
    for before, token in pairwise(parse(DOCS / f"{name}.md")):
        words = _text(token.children) if token.children else token.content
        if before.type == "heading_open":
            found.append(Passage(str(before.attrs["id"]), words))
        elif words:
            found[-1].text += (
                f"{words} · " if before.type in ("th_open", "td_open") else f"{words} "
            )
    return found


def _label_cells(tokens: Sequence[Token]) -> None:
    """On a phone a row's cells stand one below another, each with its column's heading."""
    headings: list[str] = []
    column = 0
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            headings = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            headings.append(_text(following.children or ()))
        elif token.type == "td_open":
            if headings[column]:
                token.attrs["data-label"] = headings[column]
            column += 1


def _text(inline: Sequence[Token]) -> str:
    return "".join(" " if token.type == "softbreak" else token.content for token in inline)
