"""An entry as the index's documents: one for its stamp, one for each view, and one for each page.

Views are ranked and counted. Pages are looked through only for the hits that are shown.
"""

from collections.abc import Collection, Iterator
from functools import partial

import msgspec
import tantivy
from tantivy import Document

from accessio.services.search.entries import Entry, Facet, View
from accessio.shared.derivatives.reading import Text
from accessio.shared.records.access import Audience
from accessio.shared.search.index import Snapshot, schema_builder, terms_filter
from accessio.shared.search.words import TOKENIZER, tidied


def _schema() -> tantivy.Schema:
    builder = schema_builder()
    # Whom a view or its text is kept from: leaving a few out is quicker than letting many in.
    for name in ("kind", "hidden_from", "closed_to"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("file", stored=True, tokenizer_name="raw", index_option="basic")
    for facet in Facet:
        builder.add_text_field(facet.value, fast=True, tokenizer_name="raw", index_option="basic")
    for name in ("title", "fields", "text", "page"):
        builder.add_text_field(name, stored=name == "page", tokenizer_name=TOKENIZER)
    builder.add_integer_field("position", stored=True)
    builder.add_boolean_field("unread", stored=True, indexed=True)
    builder.add_bytes_field("view", stored=True)
    return builder.build()


SCHEMA = _schema()
having = partial(terms_filter, SCHEMA)


def view_in(document: Document) -> View:
    return msgspec.json.decode(document["view"][0], type=View)


def documents_of(entry: Entry) -> Iterator[Document]:
    def document(**values: object) -> Document:
        return Document.from_dict({"id": entry.id, **values}, SCHEMA)

    yield document(stamped=True, stamp=entry.stamp)
    for view in entry.views:
        texts = [entry.texts.get(key) for key in view.text_keys]
        yield document(
            kind="view",
            view=msgspec.json.encode(view),
            hidden_from=[each.value for each in Audience if each not in view.audiences],
            closed_to=[each.value for each in view.audiences if each not in view.readers],
            title=tidied(view.title),
            fields=view.fields,
            text=[" ".join(text.pages) for text in texts if text]
            + [tidied(file.label) for file in view.files],
            unread=any(text is None or text.unread for text in texts),
            **{facet.value: values for facet, values in view.facets.items()},
        )
    for key, text in entry.texts.items():
        unread = set(text.unread)
        for at, page in enumerate(text.pages):
            yield document(kind="page", file=key, position=at, page=page, unread=at in unread)


def documents_without(ids: Collection[int], snapshot: Snapshot) -> Iterator[Document]:
    """All that the index holds of other entries."""
    for entry_id, stamp in sorted(snapshot.stamps().items()):
        if entry_id not in ids:
            yield from documents_of(_held(snapshot, entry_id, stamp))


def _held(snapshot: Snapshot, entry_id: int, stamp: int) -> Entry:
    def stored(kind: str) -> Iterator[Document]:
        return map(snapshot.searcher.doc, snapshot.every(having(id=entry_id, kind=kind)))

    entry = Entry(entry_id, stamp, [view_in(document) for document in stored("view")])
    for page in sorted(stored("page"), key=lambda page: page["position"][0]):
        text = entry.texts.setdefault(page["file"][0], Text([]))
        text.unread += page["position"] if page["unread"][0] else []
        text.pages.append(page["page"][0])
    return entry
