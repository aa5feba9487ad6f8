"""Pages parsed as browsers parse them, and the text and addresses in them."""

import re
from codecs import BOM_UTF8
from urllib.parse import quote

import webencodings
from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

Node = LexborNode

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.I)
_QUERY = re.compile(r"(?!\s*(?:javascript|mailto|data):)([^?#]*)([^#]*)(.*)", re.I | re.S)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_META = re.compile(rb"<!--.*?(?:-->|\Z)|<meta[\s/][^<>]*", re.I | re.S)


def parse_html(page: bytes | str, content_type: str | None = None) -> Node:
    """The page's `<html>` element. `content_type` is the header that came with the bytes."""
    text, encoding = (page, "utf-8") if isinstance(page, str) else _decoded(page, content_type)
    # The parser takes UTF-8, so a sound page in it need not be encoded again.
    is_ready = isinstance(page, bytes) and encoding == "utf-8" and "\ufffd" not in text
    root = LexborHTMLParser(page if is_ready and page[:3] != BOM_UTF8 else text).root
    assert root is not None
    if not encoding.startswith("utf-"):
        _encode_queries(root, encoding)
    return root


def _encode_queries(root: Node, encoding: str) -> None:
    """A browser sends a link's query in the page's own encoding, and the server expects that."""

    def encoded(letters: re.Match[str]) -> str:
        return quote(webencodings.encode(letters[0], encoding, "xmlcharrefreplace"), safe="")

    for name in ("href", "src", "data"):
        for node in root.css(f'[{name}*="?"]'):
            link = node.attrs.sget(name)
            if not link.isascii() and (found := _QUERY.fullmatch(link)):
                node.attrs[name] = found[1] + _NOT_ASCII.sub(encoded, found[2]) + found[3]


def decode_html(page: bytes, content_type: str | None) -> str:
    """The HTML Standard's order: byte-order mark, header, `<meta>`, then the reader's default."""
    return _decoded(page, content_type)[0]


def _decoded(page: bytes, content_type: str | None) -> tuple[str, str]:
    encoding = _named_encoding(content_type or "") or _meta_encoding(page)
    if encoding is None:
        try:
            return page.decode("utf-8-sig"), "utf-8"
        except UnicodeDecodeError:
            encoding = "windows-1252"
    text, used = webencodings.decode(page, "gb18030" if encoding == "gbk" else encoding)
    return text, used.name


def _named_encoding(text: str) -> str | None:
    label = _CHARSET.search(text)
    encoding = webencodings.lookup(label[1]) if label else None
    return encoding.name if encoding else None


def _meta_encoding(page: bytes) -> str | None:
    # Browsers also honour a declaration that comes after the first kilobyte.
    for tag in _META.finditer(page, 0, 65_536):
        if not tag[0].startswith(b"<!") and (name := _named_encoding(tag[0].decode("latin-1"))):
            return "utf-8" if name.startswith("utf-16") else name
    return None


def text_of(node: Node, trimmed: bool = True) -> str:
    """The text without scripts and styles, and with a newline for each `<br>`."""
    if node.css_first("script,style,br") is None or node.tag in ("script", "style"):
        return node.text().strip() if trimmed else node.text()
    parts = []
    for inner in node.traverse(include_text=True):
        if inner.is_text_node:
            if inner.parent is None or inner.parent.tag not in ("script", "style"):
                parts.append(inner.text_content or "")
        elif inner.tag == "br":
            parts.append("\n")
    return "".join(parts).strip() if trimmed else "".join(parts)


def base_url(root: Node, url: str) -> str:
    """What the relative links of the page at `url` are relative to."""
    base = root.css_first("base[href]")
    return (absolute_url(url, base.attrs.get("href")) if base is not None else None) or url


def absolute_url(base: str, link: str | None) -> str | None:
    """None when there is no link, or it is no address."""
    try:
        return None if link is None else join_url(base, link)
    except ValueError:
        return None
