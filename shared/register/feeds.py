"""A page of the register as an Atom feed."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from uuid import NAMESPACE_URL, uuid5

from fastapi import Response

from accessio.shared.public.pages import day
from accessio.shared.records.mods.edits import NOT_IN_XML
from accessio.shared.register.entries import Changed, Entry, Gone

ATOM = "application/atom+xml"
MOST_ENTRIES = 50
MOST_PASSAGES = 10


def feed(
    entries: Sequence[Entry],
    *,
    title: str,
    author: str,
    base: str,
    address: str,
    page_of: Callable[[Entry], str],
) -> Response:
    """`base` starts every address. `address` is the feed's path, and `page_of` gives a record's."""
    updated = max((one.noticed_at for one in entries), default=datetime.fromtimestamp(0, UTC))
    head = (
        f"<id>{escape(base + address)}</id><title>{escape(title)}</title>"
        f"<updated>{updated.isoformat()}</updated><author><name>{escape(author)}</name></author>"
        f'<link rel="self" type="{ATOM}" href="{escape(base + address)}"/>'
    )
    items = (
        f"<entry><id>{uuid5(NAMESPACE_URL, f'{base}/{_name(one)}').urn}</id>"
        f"<title>{escape(one.title or 'Untitled')}</title>"
        f"<updated>{one.noticed_at.isoformat()}</updated>"
        f'<link href="{escape(base + page_of(one))}"/><category term="{escape(one.source)}"/>'
        f'<content type="html">{escape("".join(_paragraphs(one, base)))}</content></entry>'
        for one in entries
    )
    text = f'<feed xmlns="http://www.w3.org/2005/Atom">{head}{"".join(items)}</feed>'
    return Response(
        '<?xml version="1.0" encoding="UTF-8"?>\n' + NOT_IN_XML.sub(" ", text),
        headers={"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"},
        media_type=ATOM,
    )


def _name(entry: Entry) -> str:
    """A file that comes back and goes again is news again."""
    if isinstance(entry, Gone):
        return f"gone/{entry.record_id}/{entry.number}/{entry.noticed_at.isoformat()}"
    return f"changed/{entry.record_id}/{entry.version}"


def _paragraphs(entry: Entry, base: str) -> Iterator[str]:
    def link(path: str | None, words: str) -> str:
        return f' <a href="{escape(base + path)}">{words}</a>.' if path else ""

    if isinstance(entry, Gone):
        name = escape(entry.label or entry.url or "The file")
        since = day(entry.first_missed_at)
        yield f"<p>{name} has not answered since {since}.{link(entry.our_copy, 'Our copy')}</p>"
    if isinstance(entry, Changed):
        for field in entry.fields:
            yield f"<p>{escape(field.field)}: {_swap(field.before, field.after)}</p>"
        for file in entry.files:
            links = link(file.copy_before, "Before") + link(file.copy_after, "After")
            yield f"<p>{escape(file.label or 'The file')} was {file.change}.{links}</p>"
            for one in file.passages[:MOST_PASSAGES]:
                words = (escape(one.leading), _swap(one.removed, one.added), escape(one.trailing))
                yield f"<blockquote>{' '.join(words)}</blockquote>"
    if entry.last_seen_at:
        yield f"<p>Last seen as it was on {day(entry.last_seen_at)}.</p>"


def _swap(removed: str, added: str) -> str:
    marked = (("del", removed), ("ins", added))
    return " ".join(f"<{tag}>{escape(words)}</{tag}>" for tag, words in marked if words)
