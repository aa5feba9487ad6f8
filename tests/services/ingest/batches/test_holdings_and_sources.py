"""The queries behind the pages of holdings and of a source's edit, on both databases."""

from accessio.services.ingest.batches import source_edits
from accessio.services.ingest.holdings import matching, views
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.sources.source import parse_source
from tests.support.stacks import SOURCE, papers


def test_holdings_are_paged_found_counted_and_removed(either_database, stacks):
    stacks.do(matching.add_holdings, ["b.pdf", "a_1.pdf", "c.pdf"], None)
    stacks.do(matching.add_holdings, ["b.pdf"], "series")
    first = stacks.do(views.find_holdings, None, "", None, 2)
    rest = stacks.do(views.find_holdings, None, "", first["next"], 2)
    found = first["items"] + rest["items"]
    assert [each["value"] for each in found] == ["a_1.pdf", "b.pdf", "b.pdf", "c.pdf"]
    assert stacks.do(views.find_holdings, None, "A_", None, 9)["items"] == found[:1]
    assert stacks.do(matching.clear_holdings, None, [found[1]["id"]]) == 1
    counts = [(each["source"], each["count"]) for each in stacks.do(views.count_holdings)]
    assert counts == [(None, 2), ("series", 1)]


def test_a_field_that_staff_have_set_is_no_part_of_an_edits_effect(either_database, stacks):
    stacks.sets(1, title="Ours")
    edited = SOURCE | {"metadata": SOURCE["metadata"] | {"titleInfo": {"title": "The {title}"}}}
    drafts, _ = make_drafts(parse_source(edited), papers(4))
    effect = stacks.do(source_edits.effect_of, "series", drafts)
    assert (effect.total, effect.compared, effect.changing, effect.new) == (3, 3, 2, 1)
    assert (effect.examples[0].before, effect.examples[0].after) == ("Paper 2", "The Paper 2")
    assert stacks.do(source_edits.behind, "series") == {1: 3}
    assert stacks.do(source_edits.revised_by_edit, "series", "no run") == []
