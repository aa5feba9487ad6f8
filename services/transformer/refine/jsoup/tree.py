"""Documents, their elements, and the text in them."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from accessio.services.transformer.refine.values import CONTROLS_AND_SPACE
from accessio.shared.html.parsing import Node, parse_html

# These count in XML too.
BLOCKS = re.compile(
    "html|head|body|frame(set)?|(no)?script|style|meta|link|title|noframes|section|nav|aside"
    "|hgroup|header|footer|p|h[1-6r]|[uod]l|pre|div|blockquote|address|fig(ure|caption)|form"
    "|fieldset|ins|del|d[dt]|li|table|caption|t(head|foot|body|[rhd])|col(group)?|video|audio"
    "|canvas|details|menu|plaintext|template|article|main|svg|math|center|dir|applet|marquee"
    "|listing"
)
_KEEP_SPACES = frozenset({"pre", "plaintext", "title", "textarea"})
_CDATA = "jsoup-cdata"
_UNPARSED = re.compile(
    r"(?is)<(script|style|title|textarea)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)"
    r"|<!\[CDATA\[(.*?)(?:\]\]>|\Z)"
)
_XML_TOKEN = re.compile(
    r"""(?s)<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|(?P<comment><!--.*?(?:-->|\Z)|<[?!][^>]*>?)"""
    r"""|<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*)(?P<rest>(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+)>?"""
    r"""|.[^<]*"""
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")


class Leaf(NamedTuple):
    kind: str  # "text", "cdata", "script" or "comment"
    text: str


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str | None]
    children: list["Tag | Leaf"]
    closes_itself: bool = False


class Element:
    """A tag in its place. Tags do not know their parents, so that a document holds no cycle."""

    def __init__(self, tag: Tag, parent: "Element | None", at: int, *, is_xml: bool) -> None:
        self.tag = tag
        self.name = tag.name.lower()
        self.parent = parent
        self.at = at
        self.is_xml = is_xml

    def __str__(self) -> str:
        from accessio.services.transformer.refine.jsoup import writing  # noqa: PLC0415 (a cycle)

        return writing.outer_markup(self)

    @cached_property
    def is_block(self) -> bool:
        return bool(BLOCKS.fullmatch(self.name))

    @cached_property
    def keeps_spaces(self) -> bool:
        return any(outer.name in _KEEP_SPACES for outer in [self, *self.ancestors()][:6])

    def attribute(self, name: str) -> str | None:
        pairs = self.tag.attributes.items()
        return next((value or "" for key, value in pairs if key.lower() == name.lower()), None)

    def nodes(self) -> Iterator["Element | Leaf"]:
        for at, child in enumerate(self.tag.children):
            yield child if isinstance(child, Leaf) else Element(child, self, at, is_xml=self.is_xml)

    def children(self) -> list["Element"]:
        return [node for node in self.nodes() if isinstance(node, Element)]

    def ancestors(self) -> Iterator["Element"]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    def walk(self) -> Iterator["Element"]:
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.children())

    def text(self, *, own: bool = False) -> str:
        pieces: list[str] = []
        self._gather(pieces, own=own)
        return "".join(pieces).strip(CONTROLS_AND_SPACE)

    def _gather(self, pieces: list[str], *, own: bool) -> None:
        def add(text: str) -> None:
            text = re.sub("[ \t\n\f\r\xa0]+", " ", re.sub("[\u200b\xad]", "", text))
            pieces.extend(filter(None, [text.lstrip(" ") if _ends_in_space(pieces) else text]))

        follows_block = False
        for node in self.nodes():
            if isinstance(node, Element):
                if node.name == "br" or (node.is_block and not own):
                    add(" ")
                if not own:
                    node._gather(pieces, own=False)
            elif node.kind in ("text", "cdata"):
                if follows_block:
                    add(" ")
                if node.kind == "cdata" or self.keeps_spaces:
                    pieces.extend(filter(None, [node.text]))
                else:
                    add(node.text)
            follows_block = isinstance(node, Element) and node.is_block and not own

    def whole_text(self) -> str:
        texts = (
            node.whole_text() if isinstance(node, Element) else node.text
            for node in self.nodes()
            if isinstance(node, Element) or node.kind in ("text", "cdata")
        )
        return "\n" * (self.name == "br") + "".join(texts)


def _ends_in_space(pieces: list[str]) -> bool:
    return bool(pieces) and pieces[-1].endswith(" ")


def read_html(text: str) -> Element:
    def as_tag(found: re.Match[str]) -> str:
        return found[0] if found[2] is None else f"<{_CDATA}>{html.escape(found[2])}</{_CDATA}>"

    # Unlike a browser, jsoup reads CDATA, and keeps the spaces before the first word.
    text = _UNPARSED.sub(as_tag, text) if "<![CDATA[" in text else text
    document = parse_html(f"<body>{text}" if re.match(r"\s++[^<]", text) else text).parent
    assert document is not None
    return Element(Tag("#root", {}, _children(document)), None, 0, is_xml=False)


def _children(parent: Node) -> list[Tag | Leaf]:
    children: list[Tag | Leaf] = []
    for node in parent.iter(include_text=True):
        if node.tag == _CDATA:
            children.append(Leaf("cdata", node.text()))
        elif node.is_element_node:
            children.append(Tag(node.tag or "", node.attributes, _children(node)))
        elif node.is_text_node:
            kind = "script" if parent.tag in ("script", "style") else "text"
            children.append(Leaf(kind, node.text_content or ""))
        else:
            children.append(Leaf("comment", (node.html or "").replace("<!DOCTYPE", "<!doctype")))
    return children


def read_xml(text: str) -> Element:
    """Nothing is refused, no entity is declared, and a prefix is part of its name."""
    unclosed = [Tag("#root", {}, [])]
    for token in _XML_TOKEN.finditer(text):
        name, siblings = token["name"], unclosed[-1].children
        if token["slash"]:
            depths = (at for at, tag in enumerate(unclosed) if tag.name == name)
            del unclosed[max(depths, default=len(unclosed)) :]
        elif name:
            tag = Tag(name, _attributes(token["rest"]), [], token["rest"].endswith("/"))
            siblings.append(tag)
            if not tag.closes_itself:
                unclosed.append(tag)
        elif kind := token.lastgroup:
            siblings.append(Leaf(kind, token[kind]))
        else:
            siblings.append(Leaf("text", html.unescape(token[0])))
    return Element(unclosed[0], None, 0, is_xml=True)


def _attributes(text: str) -> dict[str, str | None]:
    def whole(reference: re.Match[str]) -> str:
        return html.unescape(reference[0])

    found: dict[str, str | None] = {}
    for name, *values in _ATTRIBUTE.findall(text):
        # In an address, "&copy=1" is no entity.
        found.setdefault(name, re.sub(r"&#?\w+;", whole, "".join(values)))
    return found
