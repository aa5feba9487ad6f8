"""XML as repositories send it. Characters are mended; structure never is.

A parser that recovers would close a cut-off page by itself, and the page would pass for the end.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html.entities import html5
from itertools import chain

from lxml import etree

from accessio.shared.errors import AccessioError
from accessio.shared.fetching.bodies import decompressed
from accessio.shared.text.decoding import decode_text

Element = etree._Element

HEAD_BYTES = 1 << 16
LONGEST_TEXT = 10_000_000  # libxml2's own limit

_ROOT = re.compile(rb"<(?:[\w.-]{1,40}:)?(urlset|sitemapindex|OAI-PMH)[\s>/]")
ANY_ROOT = re.compile(rb"<(?:[\w.-]{1,40}:)?([A-Za-z_][\w.-]{0,80})[\s>/]")
_ENCODING = re.compile(rb"""<\?xml[^>]{0,80}?encoding\s*=\s*["']([\w.-]{1,40})""")
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_CDATA = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*>")
_REFERENCE = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(#\d{1,8};|#x[0-9a-fA-F]{1,6};|\w{1,32};)?")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
# Servers put any of these labels on either kind of bytes, so the bytes decide.
_WESTERN = {"utf-8", "ascii", "iso8859-1", "cp1252"}


class Unreadable(AccessioError):
    """A document or package that cannot be trusted. Asking again may give a whole one."""


class Refused(Unreadable):
    """Asking again would not help."""


class Xml:
    """One sitemap or OAI-PMH response. `kind` is its root's name, or None if it is neither."""

    def __init__(
        self, pieces: Iterable[bytes], name: str, limit: int, roots: re.Pattern[bytes] = _ROOT
    ) -> None:
        self.name = name
        self.followed_by_junk = False
        head, rest = _head(iter(pieces))
        if head.startswith(b"\x1f\x8b"):
            head, rest = _head(decompressed(chain([head], rest), "gzip", limit))
        if encoding := _foreign_encoding(head):
            texts = codecs.iterdecode(chain([head], rest), encoding, "replace")
            head, rest = _head(text.encode(errors="replace") for text in texts)
        # Blanked and not removed, so that positions hold.
        root = roots.search(_COMMENT.sub(lambda found: b" " * len(found[0]), head[:HEAD_BYTES]))
        if b"<!ENTITY" in head[: root.start() if root else HEAD_BYTES]:
            raise Refused(f"{name} declares XML entities, which are refused.")
        self.kind = root[1].decode() if root else None
        # Leaving the prolog out keeps any DTD from the parser, along with warnings printed there.
        self._pieces = chain([head[root.start() :] if root else head], rest)

    def whole(self) -> Element:
        data = b"".join(self._pieces)
        try:
            return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError:
            self._pieces = chain([data])
        *_, root = self.elements()
        return root

    def elements(self, *tags: str) -> Iterator[Element]:
        """Each of these elements as it ends, and last the root. Raises unless the root ends."""
        parser = etree.XMLPullParser(
            ["end"], tag=[*tags, f"{{*}}{self.kind}"], resolve_entities=False, remove_comments=True
        )
        ended, fault, unended = False, None, 0
        for piece in chain(map(_mended, self._whole_tags()), [None]):
            if tags and (unended := unended + len(piece or b"")) > LONGEST_TEXT:
                raise Refused(f"{self.name} holds an entry of more than {LONGEST_TEXT:,} bytes.")
            try:
                parser.close() if piece is None else parser.feed(piece)
            except etree.XMLSyntaxError as error:
                fault = error
                if piece is None and error.code != etree.ErrorTypes.ERR_DOCUMENT_END:
                    break  # libxml2 has ended the open elements, half an address and all
            for _, element in parser.read_events():
                assert isinstance(element, Element)
                if element.getparent() is None:
                    # After a fault within it, libxml2 may still report the root's end.
                    ended = fault is None or fault.code == etree.ErrorTypes.ERR_DOCUMENT_END
                    if not ended:
                        break
                unended = 0
                yield element
            if fault:
                break
        if not ended:
            cause = fault.msg if fault else "it has no end"
            raise Unreadable(f"{self.name} is cut off or malformed ({cause}).")
        self.followed_by_junk = fault is not None

    def _whole_tags(self) -> Iterator[bytes]:
        """The same bytes, cut only where that splits no character or reference."""
        held = b""
        for piece in self._pieces:
            held += piece
            cut = held.rfind(b">") + 1
            yield held[:cut]
            held = held[cut:]
            if len(held) > LONGEST_TEXT:
                raise Refused(f"{self.name} holds a text of more than {LONGEST_TEXT:,} bytes.")
        yield held


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _head(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    for piece in pieces:
        head += piece
        if len(head) >= HEAD_BYTES:
            break
    return head, pieces


def _foreign_encoding(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if declared := _ENCODING.search(head, 0, 200):
        name = declared[1].decode()
        try:
            # A label that could be read as ASCII cannot truly be UTF-16.
            if b"<?xml".decode(name) == "<?xml" and codecs.lookup(name).name not in _WESTERN:
                return name
        except (LookupError, UnicodeError):
            pass
    return None


def _mended(piece: bytes) -> bytes:
    piece = piece.translate(None, _CONTROLS)
    if not piece.isascii():
        try:
            piece.decode()
        except UnicodeDecodeError:
            piece = _NOT_ASCII.sub(lambda run: _as_utf8(run[0]), piece)
        piece = piece.replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    parts = _CDATA.split(piece)
    parts[::2] = [_REFERENCE.sub(_reference, _DECLARATION.sub(b"", part)) for part in parts[::2]]
    return b"".join(parts)


@lru_cache(256)
def _as_utf8(run: bytes) -> bytes:
    return decode_text(run).encode(errors="replace")


def _reference(found: re.Match[bytes]) -> bytes:
    """Drop a reference to a forbidden character, spell out HTML's, and escape a bare `&`."""
    name = (found[1] or b"").decode()
    if name.startswith("#"):
        code = int(name[2:-1], 16) if name[1] == "x" else int(name[1:-1])
        allowed = code in (9, 10, 13) or 32 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF
        return found[0] if allowed and code not in (0xFFFE, 0xFFFF) else b""
    if name in html5:
        return b"".join(b"&#%d;" % ord(character) for character in html5[name])
    return b"&amp;" + name.encode()
