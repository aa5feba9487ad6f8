"""The index on this machine's disk. It holds nothing that cannot be made again.

A record has a document for its stamp, one for each view, and one for each page. Views are ranked
and counted; pages are looked through only for the hits that are shown.
"""

import fcntl
import logging
import shutil
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import tantivy
from tantivy import DocAddress, Document, Occur, Query

from accessio.services.search.entries import TAKEN_DOWN, Entry, Facet, Page, View
from accessio.services.search.words import ANALYZER, tidied

log = logging.getLogger(__name__)

WRITER_BYTES = 64_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("record", "stamp", "position"):
        builder.add_integer_field(name, stored=True, indexed=True, fast=True)
    for name in ("kind", "audience", "reader"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("file", stored=True, tokenizer_name="raw", index_option="basic")
    for facet in Facet:
        builder.add_text_field(facet.value, fast=True, tokenizer_name="raw", index_option="basic")
    # An index with another schema is made anew, so rename the tokenizer when its words change.
    for name in ("title", "fields", "text", "page"):
        builder.add_text_field(name, stored=name == "page", tokenizer_name="words1")
    builder.add_boolean_field("awaits_ocr", stored=True, indexed=True)
    builder.add_boolean_field("unread", indexed=True)
    builder.add_bytes_field("view", stored=True)
    return builder.build()


SCHEMA = _schema()


def having(**values: object) -> Query:
    """A filter, which adds nothing to the score."""
    terms = [Query.term_query(SCHEMA, name, value, "basic") for name, value in values.items()]
    return Query.const_score_query(Query.boolean_query([(Occur.Must, t) for t in terms]), 0)


def view_in(document: Document) -> View:
    return msgspec.json.decode(document["view"][0], type=View)


class Snapshot:
    """The index as one commit left it."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self.searcher = searcher

    @cached_property
    def stamps(self) -> dict[int, int]:
        found = self._every(having(kind="stamp"))
        ids: Any = self.searcher.fast_field_values("record", found)
        stamps: Any = self.searcher.fast_field_values("stamp", found)
        return dict(zip(ids, stamps, strict=True))

    def count(self, query: Query) -> int:
        result: Any = self.searcher.search(query, 1)
        return int(result.count)

    def texts(self, record_id: int) -> dict[str, list[Page]]:
        pages = map(self.searcher.doc, self._every(having(record=record_id, kind="page")))
        texts: dict[str, list[Page]] = {}
        for page in sorted(pages, key=lambda page: page["position"][0]):
            held = Page(page["page"][0], page["awaits_ocr"][0])
            texts.setdefault(page["file"][0], []).append(held)
        return texts

    def entry(self, record_id: int) -> Entry:
        found = map(self.searcher.doc, self._every(having(record=record_id, kind="view")))
        views = [view_in(document) for document in found]
        return Entry(record_id, self.stamps[record_id], views, self.texts(record_id))

    def awaiting_ocr(self) -> set[int]:
        ids: Any = self.searcher.fast_field_values("record", self._every(having(awaits_ocr=True)))
        return set(ids)

    def _every(self, query: Query) -> list[DocAddress]:
        hits = self.searcher.search(query, max(self.count(query), 1), count=False).hits
        return [address for _, address in hits]


class Index:
    """Several processes may share the folder. All methods block, and any thread may call them."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._files = folder, folder / "index"
        self._looking = threading.Lock()
        self._latest: tuple[bytes, Snapshot] | None = None

    def snapshot(self) -> Snapshot:
        with self._looking:
            commit = self._commit()
            if self._latest is None or self._latest[0] != commit:
                try:
                    searcher = self._open().searcher()
                except ValueError:
                    with self._locked():
                        searcher = self._open_or_replace().searcher()
                self._latest = (commit, Snapshot(searcher))
            return self._latest[1]

    def put(self, entries: Sequence[Entry], removed: Collection[int] = ()) -> None:
        """In one commit. What is removed or taken down leaves no trace."""
        with self._locked():
            index = self._open_or_replace()
            before = Snapshot(index.searcher())
            erased = {*removed, *(entry.id for entry in entries if entry.stamp == TAKEN_DOWN)}
            writer = index.writer(WRITER_BYTES, 1)
            kept: Collection[int] = ()
            try:
                if any(before.stamps.get(id_, TAKEN_DOWN) != TAKEN_DOWN for id_ in erased):
                    # A deletion only hides a document, so all the others are written afresh.
                    kept = before.stamps.keys() - erased - {entry.id for entry in entries}
                    writer.delete_all_documents()
                else:
                    for record_id in (*removed, *(entry.id for entry in entries)):
                        writer.delete_documents_by_query(having(record=record_id))
                for entry in chain(entries, map(before.entry, kept)):
                    for document in _documents(entry):
                        writer.add_document(document)
                writer.commit()
            finally:
                writer.wait_merging_threads()

    def clear(self) -> None:
        with self._locked():
            shutil.rmtree(self._files, ignore_errors=True)

    def _commit(self) -> bytes:
        try:
            return (self._files / "meta.json").read_bytes()
        except FileNotFoundError:
            return b""

    def _open(self) -> tantivy.Index:
        index = tantivy.Index(SCHEMA, str(self._files))
        index.register_tokenizer("words1", ANALYZER)
        index.config_reader("manual")
        return index

    def _open_or_replace(self) -> tantivy.Index:
        self._files.mkdir(exist_ok=True)
        try:
            return self._open()
        except ValueError as fault:
            log.warning("The search index cannot be used, and is made anew: %s", fault)
        shutil.rmtree(self._files)
        self._files.mkdir()
        return self._open()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._folder / "lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _documents(entry: Entry) -> Iterator[Document]:
    def document(kind: str, **values: object) -> Document:
        return Document.from_dict({"record": entry.id, "kind": kind, **values}, SCHEMA)

    yield document("stamp", stamp=entry.stamp)
    for view in entry.views:
        texts = [entry.texts.get(file.sha256, []) for file in view.files]
        yield document(
            "view",
            view=msgspec.json.encode(view),
            audience=[audience.value for audience in view.audiences],
            reader=[reader.value for reader in view.readers],
            title=tidied(view.title),
            fields=view.fields,
            text=[" ".join(page.text for page in pages) for pages in texts]
            + [tidied(file.label) for file in view.files],
            unread=not all(texts) or any(page.awaits_ocr for pages in texts for page in pages),
            **{facet.value: values for facet, values in view.facets.items()},
        )
    for sha256, pages in entry.texts.items():
        for at, page in enumerate(pages):
            yield document(
                "page", file=sha256, position=at, page=page.text, awaits_ocr=page.awaits_ocr
            )
