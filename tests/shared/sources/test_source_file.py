import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from accessio.services.transformer.filters import FILTERS
from accessio.shared.errors import BadInput
from accessio.shared.sources.source import (
    Source,
    dump_source,
    load_source,
    parse_source,
    source_schema,
)
from tests.support.paths import ROOT

DOCS = ROOT / "docs"
DAY = 86_400


def test_values_stay_as_they_were_typed():
    source = parse_source(
        "id: 007\nname: no\nreview: no\ncron: daily\ntimezone: europe/oslo\ndate: {date}\n"
        "document: “{title-href}”\ndate_order: DD/MM/YYYY\nhide: nav\nkey:\n"
        "metadata:\n\xa0\xa0language: no\n  note: [1.10, 2024-01-02, 12:30, {é | upper}]\n"
    )
    assert (source.id, source.name, source.review, source.key) == ("007", "no", False, None)
    assert (source.cron, source.timezone) == ("0 0 * * *", "Europe/Oslo")
    assert (source.date, source.document, source.date_order) == ("{date}", "{title-href}", "dmy")
    assert source.capture.hide == ("nav",)
    assert source.metadata == {
        "language": "no",
        "note": ["1.10", "2024-01-02", "12:30", "{é | upper}"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id: a\ndocumnet: x", "'documnet' is not a key of a source. Did you mean 'document'"),
        ("id: a\nfilenames: {pfd: x}", "Did you mean 'pdf'"),
        ("id: a\ndate: {mm}-{dd}", "line 2 .* in quotes"),
        ("id: a\ncron: */15 * * * *", "line 2.* quotes"),
        ("id: a\nname: Report: annual", "line 2.* quotes"),
        ("id: a\ndate: \"{d | regex('\\d+')}\"", "line 2.* single quotes"),
        ("id: a\ncontent: #main", "line 2: # starts a comment"),
        ("id: a\nname: Report #5", "line 2: # starts a comment"),
        ("id: a\nmetadata:\n\tgenre: x", "line 3.* not tabs"),
        ("id: a\ndate: x\ndate: y", "line 3: 'date' is given twice"),
        ("id: a\n---\nid: b", "second source"),
        ('{"_id": "a", "selectors": []}', "is a sitemap.*source import"),
        ("id: ../a", "cannot be an id"),
        ("name: a", "'id' is missing"),
        ("id: a\ncron: 61 * * * *", "bad minute"),
        ("id: a\ncron: 0 0 31 2 *", "not a schedule"),
        ("id: a\ntimezone: America/New_Yrok", "America/New_York"),
        ("id: a\nrecheck: often", "not understood"),
        ("id: a\ncontent: 'div['", "content"),
        ("id: a\nsitemap: other.json", "Only a source file can name a path"),
        ("id: !!python/name:os.system a", "needs quotes"),
        ("", "key: value"),
        ("id: a\nmetadata: " + "[" * 10_000, "(levels|depth)"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(35)),
            "aliases expand",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(BadInput, match=f"^papers.yaml.*{message}"):
        parse_source(text, "papers.yaml")


def test_a_file_finds_its_sitemap_and_history_beside_it(tmp_path):
    selector = {
        "id": "title",
        "type": "SelectorLink",
        "selector": "a",
        "parentSelectors": ["_root"],
    }
    sitemap = {"_id": "in-cloud", "startUrl": ["https://press.example/"], "selectors": [selector]}
    (tmp_path / "map.json").write_text(json.dumps(sitemap), "utf-16")
    (tmp_path / "steps.json").write_text('[{"op": "core/column-removal", "columnName": "title"}]')
    keys = {"id": "a", "name": "😀 é", "sitemap": "map.json", "refine": "steps.json"}
    (tmp_path / "a.json").write_text(json.dumps(keys, indent="\t"), "utf-8-sig")
    source = load_source(tmp_path / "a.json")
    assert (source.name, source.sitemap, len(source.refine)) == ("😀 é", sitemap, 1)
    assert source.cloud_names == {"a", "in-cloud"}
    assert parse_source(dump_source(source)) == source


def test_a_dump_shows_no_secret():
    source = parse_source("id: a\nfeed: https://press.example/rss\nheaders: {X-Key: hunter2}")
    assert "hunter2" not in dump_source(source)


@given(st.text(min_size=1))
def test_any_text_survives_a_dump(text):
    source = parse_source({"id": "a", "name": text, "metadata": {"note": [text]}})
    assert parse_source(dump_source(source)) == source


@pytest.mark.parametrize(
    ("phrase", "young", "old"),
    [
        (None, DAY, 30 * DAY),
        ("never", None, None),
        ("always", 0, 0),
        ("every 6 hours for 2 weeks", DAY / 4, None),
        ("Hourly for a day, then weekly", 3600, 7 * DAY),
    ],
)
def test_rechecks_follow_the_phrase(phrase, young, old):
    source = parse_source({"id": "a", "recheck": phrase})
    assert (source.recheck_interval(60), source.recheck_interval(31 * DAY)) == (young, old)


def test_an_empty_selector_hides_nothing():
    assert parse_source({"id": "a", "hide": ["", ".ad"]}).capture.hide == (".ad",)


def test_the_published_schema_is_current():
    published = json.loads((DOCS / "source.schema.json").read_text())
    assert published == source_schema(), "Run scripts/source-schema"


def test_the_examples_fit_the_published_schema():
    validator = Draft202012Validator(source_schema())
    for path in (DOCS.parent / "examples").glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid({"id": "a", "documnet": "{url}"})


def test_every_key_and_filter_is_documented():
    named = set(re.findall(r"`(\w+)", (DOCS / "sources.md").read_text()))
    assert {*Source.model_fields, *FILTERS} - named == set()
