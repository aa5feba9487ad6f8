"""Answers a query, from what its asker may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tantivy import Query, Searcher

from accessio.services.search.documents import SCHEMA, having, view_in
from accessio.services.search.entries import Audience, Facet, View
from accessio.services.search.following import follower_of
from accessio.services.search.snippets import Span, snippet
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File
from accessio.shared.search.index import all_of, any_of
from accessio.shared.search.tracking import Standing
from accessio.shared.search.words import Asked, Phrase, parse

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
    id: int | None
    address: str | None  # of a page that is no record, and has no id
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
    tracker = follower_of(context).tracker
    return await context.database.read(lambda db: answer_from(tracker.look(db), question))


def answer_from(standing: Standing, question: Question) -> Answer:
    snapshot, asked = standing.snapshot, parse(question.query)
    is_staff = question.audience is Audience.STAFF
    total, best = ranked(standing, question, asked)
    unread = having(unread=True, audience=Audience.STAFF.value)
    return Answer(
        total=total,
        hits=[_hit(snapshot.searcher, id_, view, asked, question.audience) for id_, view in best],
        facets=_facets(snapshot.searcher, _query(asked, question, standing.outdated)),
        waiting=standing.waiting if is_staff else standing.public_waiting,
        unread=snapshot.count_of(unread) if is_staff else 0,
    )


def ranked(
    standing: Standing, question: Question, asked: Asked
) -> tuple[int, list[tuple[int, View]]]:
    """How many match, and the ids and views of those that were asked for."""
    searcher, query = standing.snapshot.searcher, _query(asked, question, standing.outdated)
    # tantivy sets room aside for as many hits as are asked for.
    limit, offset = (min(n, searcher.num_docs + 1) for n in (question.limit, question.offset))
    order: dict[str, Any] = (
        {"weight_by_field": "weight"} if asked.wanted else {"order_by_field": "id"}
    )
    found: Any = searcher.search(query, limit, offset=offset, **order)
    addresses = [address for _, address in found.hits]
    views = (view_in(searcher.doc(address)) for address in addresses)
    return found.count, list(zip(standing.snapshot.values("id", addresses), views, strict=True))


def _query(asked: Asked, question: Question, outdated: Query | None) -> Query:
    if question.query.strip() and not (asked.wanted or asked.unwanted):
        return Query.empty_query()
    audience = question.audience.value
    filters = {facet.value: storable(value) for facet, value in question.filters.items()}

    def anywhere(phrase: Phrase) -> Query:
        return any_of(
            Query.boost_query(_phrase("title", phrase), TITLE_WEIGHT),
            Query.boost_query(_phrase("fields", phrase), FIELD_WEIGHT),
            all_of(_phrase("text", phrase), having(reader=audience)),
        )

    wanted = [any_of(*map(anywhere, choices)) for choices in asked.wanted]
    unwanted = [*map(anywhere, asked.unwanted), *([outdated] if outdated else [])]
    return all_of(having(audience=audience, **filters), *wanted).and_must_not_match(*unwanted)


def _hit(searcher: Searcher, entry_id: int, view: View, asked: Asked, audience: Audience) -> Hit:
    file = page = None
    readable = view.text_keys if audience in view.readers else []
    if best := _best_page(searcher, entry_id, readable, asked.phrases):
        file = next((file for file in view.files if file.sha256 == best["file"][0]), None)
        page = best["position"][0] + 1 if file and file.media_type == PDF else None
        passage, marks = snippet(best["page"][0], asked.phrases)
    else:
        others = (text for text in view.fields if text not in view.title)
        passage, marks = snippet(" · ".join(others), asked.phrases)
        if not marks:
            passage, marks = snippet(view.abstract or view.title, asked.phrases)
    return Hit(
        id=None if view.address else entry_id,
        address=view.address,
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


def _best_page(searcher: Searcher, entry_id: int, files: list[str], phrases: list[Phrase]) -> Any:
    """The best of those that have most of the phrases."""
    if not (files and phrases):
        return None
    ours = all_of(having(id=entry_id), any_of(*(having(file=sha256) for sha256 in files)))
    each = [_phrase("page", phrase) for phrase in phrases]
    present = [Query.const_score_query(query, 1000) for query in each if len(each) > 1]
    hits = searcher.search(all_of(ours, any_of(*each, *present)), 1, count=False).hits
    return searcher.doc(hits[0][1]) if hits else None


def _facets(searcher: Searcher, query: Query) -> dict[Facet, dict[str, int]]:
    sizes = {"size": FACET_VALUES, "segment_size": FACET_CANDIDATES}
    asked = {facet.value: {"terms": {"field": facet.value, **sizes}} for facet in Facet}
    counted = searcher.aggregate(query, asked)
    ordered = {
        facet: sorted((-b["doc_count"], str(b["key"])) for b in counted[facet.value]["buckets"])
        for facet in Facet
    }
    return {facet: {value: -count for count, value in pairs} for facet, pairs in ordered.items()}


def _phrase(name: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(SCHEMA, name, phrase[0], "freq")
    return Query.phrase_query(SCHEMA, name, list(phrase))
