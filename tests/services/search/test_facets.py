"""Counts are exact, however the index is divided."""

import random
from collections import Counter

import tantivy

from accessio.services.search.documents import SCHEMA
from accessio.services.search.entries import Facet
from accessio.services.search.facets import facets_of
from accessio.shared.search.words import ANALYZER, TOKENIZER


def test_a_value_counts_also_in_a_part_where_it_is_rare():
    chance, index, names = random.Random(1), tantivy.Index(SCHEMA), Counter()
    index.register_tokenizer(TOKENIZER, ANALYZER)
    writer = index.writer(15_000_000, 1)
    for own in (["Often (here)"] * 30, ["Often (here)"], ["1999"] * 20):
        for name in own + [f"Author {chance.randrange(400)}" for _ in range(1200)]:
            names[name] += 1
            writer.add_document(tantivy.Document(name=name))
        writer.commit()
    index.reload()
    counts = facets_of(index.searcher(), tantivy.Query.all_query())[Facet.NAME]
    assert len(counts) == 20 and counts == {name: names[name] for name in counts}
    assert list(counts.items())[:2] == [("Often (here)", 31), ("1999", 20)]
