"""Answers a query, from what its asker may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tantivy import DocAddress, Query, Searcher

from accessio.services.search.documents import having, view_in
from accessio.services.search.entries import Facet, View
from accessio.services.search.facets import facets_of
from accessio.services.search.following import follower_of
from accessio.services.search.scoring import Scales, comparable, phrase_query
from accessio.services.search.snippets import Span, snippet
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.records.access import Audience
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File
from accessio.shared.search.index import Snapshot, all_of, any_of
from accessio.shared.search.tracking import Standing
from accessio.shared.search.words import Asked, Phrase, parse

TITLE_WEIGHT, FIELD_WEIGHT = 4, 2
MOST_TIES = 5000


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
        marks = list(map(list, self.marks))
        return vars(self) | {"file": self.file and self.file.number, "marks": marks}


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
    snapshot, is_staff = standing.snapshot, question.audience is Audience.STAFF
    query = query_for(standing, question)
    total, hits = hits_for(snapshot, question, query)
    unread = having(unread=True, kind="view").and_must_not_match(having(hidden_from="staff"))
    return Answer(
        total=total,
        hits=hits,
        facets=facets_of(snapshot.searcher, query),
        waiting=standing.waiting if is_staff else standing.public_waiting,
        unread=snapshot.count_of(unread) if is_staff else 0,
    )


def hits_for(snapshot: Snapshot, question: Question, query: Query) -> tuple[int, list[Hit]]:
    """How many match, and those that were asked for. With no words, the latest come first."""
    searcher, asked = snapshot.searcher, parse(question.query)
    # tantivy sets room aside for as many hits as are asked for.
    end = min(question.offset + question.limit, searcher.num_docs + 1)
    total, best = _ranked(snapshot, query, end, None if asked.wanted else "id")
    return total, [
        _hit(searcher, id_, view_in(searcher.doc(address)), asked, question.audience)
        for id_, address in best[question.offset : end]
    ]


def _ranked(
    snapshot: Snapshot, query: Query, end: int, order: str | None
) -> tuple[int, list[tuple[int, DocAddress]]]:
    """Of equal matches the later record comes first, wherever a replica's index has put it."""
    for spare in (20, 300, MOST_TIES):
        found: Any = snapshot.searcher.search(query, end + spare, order_by_field=order)
        hits = [(key if order else comparable(key), address) for key, address in found.hits]
        if len(hits) == found.count or hits[-1][0] != hits[end - 1][0]:
            break
    ids = snapshot.values("id", [address for _, address in hits])
    best = sorted(zip(hits, ids, strict=True), key=lambda one: (one[0][0], one[1]), reverse=True)
    return found.count, [(id_, address) for (_, address), id_ in best]


def query_for(standing: Standing, question: Question) -> Query:
    asked, scales = parse(question.query), Scales(standing.snapshot)
    if question.query.strip() and not (asked.wanted or asked.unwanted):
        return Query.empty_query()
    audience = question.audience.value
    some_are_closed = standing.snapshot.searcher.doc_freq("closed_to", audience)

    def anywhere(phrase: Phrase) -> Query:
        text = scales.weighed("text", phrase, 1)
        return any_of(
            scales.weighed("title", phrase, TITLE_WEIGHT),
            scales.weighed("fields", phrase, FIELD_WEIGHT),
            text.and_must_not_match(having(closed_to=audience)) if some_are_closed else text,
        )

    wanted = [any_of(*map(anywhere, choices)) for choices in asked.wanted]
    filters = [
        having(**{facet.value: storable(value)}) for facet, value in question.filters.items()
    ]
    unwanted = [having(hidden_from=audience), *map(anywhere, asked.unwanted)]
    unwanted += [standing.outdated] if standing.outdated else []
    return all_of(*(wanted or [having(kind="view")]), *filters).and_must_not_match(*unwanted)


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
    each = [phrase_query("page", phrase) for phrase in phrases]
    present = [Query.const_score_query(query, 1000) for query in each if len(each) > 1]
    hits = searcher.search(all_of(ours, any_of(*each, *present)), 1, count=False).hits
    return searcher.doc(hits[0][1]) if hits else None
