"""Counts the commonest values among all that a query finds."""

from typing import Any

from tantivy import Query, Searcher

from accessio.services.search.entries import Facet

FACET_VALUES = 20
# Each part of the index offers its commonest. Naming every author would take most of an answer.
OFFERED = 150
CANDIDATES = 60


def facets_of(searcher: Searcher, query: Query) -> dict[Facet, dict[str, int]]:
    counted = _counted(searcher, query, {facet.value: {} for facet in Facet})
    # A value may have occurred in a part that did not offer it, so such counts are taken again.
    doubtful = {
        name: {"include": [bucket["key"] for bucket in found["buckets"]]}
        for name, found in counted.items()
        if found["doc_count_error_upper_bound"]
    }
    counted |= _counted(searcher, query, doubtful) if doubtful else {}
    return {facet: _commonest(counted[facet.value]["buckets"]) for facet in Facet}


def _counted(searcher: Searcher, query: Query, asked: dict[str, dict[str, Any]]) -> dict[str, Any]:
    common = {"size": CANDIDATES, "segment_size": OFFERED, "show_term_doc_count_error": True}
    terms = {name: {"terms": {"field": name, **common, **own}} for name, own in asked.items()}
    return searcher.aggregate(query, terms)


def _commonest(buckets: list[dict[str, Any]]) -> dict[str, int]:
    ranked = sorted((-bucket["doc_count"], str(bucket["key"])) for bucket in buckets)
    return {value: -count for count, value in ranked[:FACET_VALUES]}
