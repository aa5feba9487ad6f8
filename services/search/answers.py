"""Answers a query, from what its asker may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tantivy import Occur, Query, Searcher

from accessio.services.search.entries import Audience, Facet, View
from accessio.services.search.following import Standing, follower_of
from accessio.services.search.index import SCHEMA, having, view_in
from accessio.services.search.snippets import Span, snippet
from accessio.services.search.words import Asked, Phrase, parse
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File

TITLE_WEIGHT, FIELD_WEIGHT = 4, 2
FACET_VALUES = 20
# Each part of the index offers this many, so counts are exact unless a facet has more values.
FACET_CANDIDATES = 10_000


@dataclass(frozen=True)
class Question:
    query: str
    audience: Audience
    filters: Mapping[Facet, str] = field(default_factory=dict)
    offset: int = 0
    limit: int = 10


@dataclass
class Hit:
    id: int
    version: int
    title: str
    date: str | None
    source: str
    status: str
    snippet: str
    marks: list[Span]
    file: File | None
    page: int | None

    def plain(self) -> dict[str, Any]:
        """As the API and the command give it."""
        return vars(self) | {"file": self.file and self.file.number}


@dataclass
class Answer:
    total: int
    hits: list[Hit]
    facets: dict[Facet, dict[str, int]]
    waiting: int  # records that are not in the index yet
    unread: int  # records with a file or a scanned page whose text is not in it


async def search(context: Context, question: Question) -> Answer:
    follower = follower_of(context)
    return await context.database.read(lambda db: _answer(follower.standing(db), question))


def _answer(standing: Standing, question: Question) -> Answer:
    searcher, asked = standing.snapshot.searcher, parse(question.query)
    is_staff = question.audience is Audience.STAFF
    query = _query(asked, question, standing.outdated)
    # tantivy sets room aside for as many hits as are asked for.
    offset = min(question.offset, searcher.num_docs)
    found: Any = searcher.search(query, min(question.limit, searcher.num_docs + 1), offset=offset)
    documents = (searcher.doc(address) for _, address in found.hits)
    return Answer(
        total=found.count,
        hits=[
            _hit(searcher, document["record"][0], view_in(document), asked, question.audience)
            for document in documents
        ],
        facets=_facets(searcher, query),
        waiting=len(standing.waiting) if is_staff else standing.public_waiting,
        unread=standing.snapshot.count(having(unread=True, audience="staff")) if is_staff else 0,
    )


def _query(asked: Asked, question: Question, outdated: list[int]) -> Query:
    if question.query.strip() and not (asked.wanted or asked.unwanted):
        return Query.empty_query()
    audience = question.audience.value
    filters = {facet.value: storable(value) for facet, value in question.filters.items()}

    def anywhere(phrase: Phrase) -> Query:
        return _any(
            Query.boost_query(_phrase("title", phrase), TITLE_WEIGHT),
            Query.boost_query(_phrase("fields", phrase), FIELD_WEIGHT),
            _all(_phrase("text", phrase), having(reader=audience)),
        )

    wanted = [_any(*map(anywhere, choices)) for choices in asked.wanted]
    unwanted = [*map(anywhere, asked.unwanted), Query.term_set_query(SCHEMA, "record", outdated)]
    return _all(having(audience=audience, **filters), *wanted).and_must_not_match(*unwanted)


def _hit(searcher: Searcher, record_id: int, view: View, asked: Asked, audience: Audience) -> Hit:
    file = page = None
    files = {file.sha256: file for file in reversed(view.files) if audience in view.readers}
    if best := _best_page(searcher, record_id, list(files), asked.phrases):
        file, text = files[best["file"][0]], best["page"][0]
        page = best["position"][0] + 1 if file.media_type == PDF else None
        passage, marks = snippet(text, asked.phrases)
    else:
        others = (text for text in view.fields if text not in view.title)
        passage, marks = snippet(" · ".join(others), asked.phrases)
        if not marks:
            passage, marks = snippet(view.abstract or view.title, asked.phrases)
    return Hit(
        id=record_id,
        version=view.version,
        title=view.title,
        date=view.date,
        source=view.facets[Facet.SOURCE][0],
        status=view.status,
        snippet=passage,
        marks=marks,
        file=file,
        page=page,
    )


def _best_page(searcher: Searcher, record_id: int, files: list[str], phrases: list[Phrase]) -> Any:
    """The best of those that have most of the phrases."""
    if not (files and phrases):
        return None
    ours = _all(having(record=record_id), _any(*(having(file=sha256) for sha256 in files)))
    each = [_phrase("page", phrase) for phrase in phrases]
    present = [Query.const_score_query(query, 1000) for query in each]
    hits = searcher.search(_all(ours, _any(*each, *present)), 1, count=False).hits
    return searcher.doc(hits[0][1]) if hits else None


def _facets(searcher: Searcher, query: Query) -> dict[Facet, dict[str, int]]:
    sizes = {"size": FACET_VALUES, "segment_size": FACET_CANDIDATES}
    asked = {facet.value: {"terms": {"field": facet.value, **sizes}} for facet in Facet}
    counted = searcher.aggregate(query, asked)
    ranked = {
        facet: sorted((-b["doc_count"], str(b["key"])) for b in counted[facet.value]["buckets"])
        for facet in Facet
    }
    return {facet: {value: -count for count, value in pairs} for facet, pairs in ranked.items()}


def _phrase(name: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(SCHEMA, name, phrase[0], "freq")
    return Query.phrase_query(SCHEMA, name, list(phrase))


def _all(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _any(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
