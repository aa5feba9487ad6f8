"""A page of an RSS or Atom feed to rows. Runs in children."""

import codecs
import io
import re
import sys
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from feedparser.api import parse

from accessio.services.harvester.scraping.pages import ListingPage, PageLink
from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import absolute_url, parse_html, text_of
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Row

_PDF_LINK = 'a[href$=".pdf" i], a[href*=".pdf?" i], a[href*=".pdf#" i], a[type="application/pdf"]'
_BLOCKS = "p,div,li,tr,td,th,h1,h2,h3,h4,h5,h6,blockquote"
_WHOLE = re.compile(rb"</(rss|feed|\w+:rdf|\w+:feed)\s*>", re.I)
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?\]\]>)|&(?!#?\w+;)", re.S)
_REFERENCES = re.compile(rb"(?:&#(?:\d{5,20}|x[\da-f]{4,20});)+", re.I)


def read_feed(
    document_link: str | None, url: str, body: bytes, content_type: str | None
) -> ListingPage:
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body, content_type = body.decode("utf-16", "replace").encode(), "text/xml; charset=utf-8"
    if b"\0" not in body:
        # The commonest slip in hand-made feeds, which feedparser would read as "R&D;".
        body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
        body = _REFERENCES.sub(_whole_characters, body)
    headers = {"content-type": content_type or "application/xml"}
    try:
        # As a stream: anything else may be taken for a file name or an address.
        feed = parse(io.BytesIO(body), response_headers=headers, sanitize_html=False)  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise BadInput(f"the feed's markup cannot be read ({type(error).__name__})") from None
    if not feed.get("version"):
        raise BadInput("it is not an RSS or Atom feed")
    page = ListingPage(url, [_row(entry, url, document_link) for entry in feed.entries])
    if not page.entries:
        page.nothing_found = "the feed has no entries"
    elif feed.bozo and not _WHOLE.search(body.replace(b"\0", b"")):
        page.entries.pop()
        page.stopped_early = "the feed breaks off before its end"
    for link in feed.feed.get("links", ()):
        older = link.get("rel") in ("next", "prev-archive")
        if older and (address := absolute_url(url, link.get("href"))):
            page.entries.append(PageLink(address, "paging"))
    return page


def _whole_characters(references: re.Match[bytes]) -> bytes:
    """Some programs write an emoji as two UTF-16 halves, and cut texts off between them."""
    numbers = (
        int(n[1:], 16) if n[:1] in b"xX" else int(n) for n in references[0][2:-1].split(b";&#")
    )
    text = "".join(chr(number) if number <= sys.maxunicode else "\ufffd" for number in numbers)
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return b"".join(b"&#%d;" % ord(character) for character in joined)


def _row(entry: Any, url: str, document_link: str | None) -> Row:
    content = "\n".join(part.value for part in entry.get("content", ())) or None
    summary = entry.get("summary_detail") or {"value": entry.get("summary"), "type": "html"}
    # feedparser takes any GUID for a link.
    link = entry.get("link") or ""
    stated = "://" in link or any(one.get("href") == link for one in entry.get("links", ()))
    link = absolute_url(url, link.strip() or None) if stated else None
    markup = f"{content or ''}{summary['value'] or ''}"
    return {
        "title": _plain(entry.get("title_detail")),
        "link": link,
        "date": _date(entry.get("published") or dict.get(entry, "updated")),
        "authors": "; ".join(dict.fromkeys(_names(entry))) or None,
        "summary": _plain(summary),
        "content": content,
        "enclosure": _document(entry, markup, link or url, document_link),
    }


def _names(entry: Any) -> list[str]:
    names = []
    for author in entry.get("authors", ()):
        name, email = author.get("name") or "", author.get("email") or ""
        # Of "jo@example.museum (Jo Sample)", feedparser leaves "um (Jo Sample" as the name.
        cut = re.fullmatch(r"[a-z]+ \(([^()]+)", name) if email else None
        names.append(cut[1] if cut else name or email)
    # Some programs give the number of the author's account.
    return [name for name in names if name and not name.isdigit()]


def _plain(detail: Any) -> str | None:
    if not detail or not (text := detail["value"]):
        return None
    if "html" in detail["type"]:
        root = parse_html(text)
        for block in root.css(_BLOCKS):
            block.insert_after(" ")
        text = text_of(root)
    return " ".join(text.split()) or None


def _date(text: str | None) -> str | None:
    """ISO 8601 in the publisher's own zone, so that the day stays the publisher's."""
    with suppress(ValueError, OverflowError):
        if text and text.isascii() and not re.match(r"\s*\d{4}-|.*\b[AP]M\b", text, re.I):
            return parsedate_to_datetime(text).isoformat()
    return text or None


def _document(entry: Any, markup: str, base: str, document_link: str | None) -> str | None:
    """The chosen link; else a PDF among the entry's links or in its text; else any enclosure."""
    links = [link for link in entry.get("links", ()) if link.get("href")]
    enclosed = [link for link in links if link.get("rel") == "enclosure"]
    anchor = compile_selector(document_link or _PDF_LINK).first(parse_html(markup))
    inside = [anchor.attrs.get("href")] if anchor is not None else []
    pdfs = [link for link in enclosed + links if link.get("type") == "application/pdf"]
    pdfs += [link for link in enclosed if link["href"].lower().endswith(".pdf")]
    choices = [link["href"] for link in pdfs] + inside + [link["href"] for link in enclosed]
    return absolute_url(base, next(iter(inside if document_link else choices), None))
