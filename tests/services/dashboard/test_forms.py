import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.dashboard.forms.mapping import choices, repointed, with_number_in_series
from accessio.services.dashboard.forms.schedules import Schedule
from accessio.services.transformer.mods_dialect import read_metadata
from accessio.shared.sources.slots import SLOTS, read_slot, with_slots

SOURCES = [
    {"id": "bare"},
    {
        "id": "short",
        "filenames": "a.pdf",
        "metadata": {"titleInfo": "T", "name": "N", "language": ["eng"], "accessCondition": "Free"},
    },
    {
        "id": "long",
        "metadata": {
            "titleInfo": [
                {"title": "T", "titlePartNumber": "1"},
                {"@type": "alternative", "title": "Other"},
            ],
            "name": [{"namePart": ["N"], "role": "editor"}],
            "abstract": {"@lang": "eng", "#text": "A"},
            "relatedItem": {
                "1": {"@type": "constituent", "titleInfo": "Part"},
                "2": {"@type": "itemParent", "titleInfo": [{"title": "J"}]},
            },
            "note": "Kept",
        },
    },
]


def texts_of(definition):
    return {slot.name: read_slot(definition, slot) for slot in SLOTS}


@given(
    st.sampled_from(SOURCES),
    st.dictionaries(st.sampled_from([s.name for s in SLOTS]), st.sampled_from(["", "x", "{y}"])),
)
def test_the_form_changes_just_what_was_typed(definition, typed):
    changed = with_slots(definition, typed)
    assert texts_of(changed) == texts_of(definition) | typed
    read_metadata(changed.get("metadata", {}))
    if definition["id"] == "long":
        untouched = {"note": "Kept", "other_title": "Other", "constituent": '"Part"'}
        assert all(word in json.dumps(changed) for n, word in untouched.items() if n not in typed)


@pytest.mark.parametrize("definition", SOURCES)
def test_an_untouched_form_changes_nothing(definition):
    assert with_slots(definition, texts_of(definition)) == definition


def test_a_text_of_several_lines_outlasts_a_field_of_one():
    definition = {"id": "a", "metadata": {"accessCondition": "Free to read\nand to copy\n"}}
    assert texts_of(definition)["rights"] == "Free to read and to copy"
    assert with_slots(definition, texts_of(definition)) == definition


@pytest.mark.parametrize(
    ("title", "is_kept"),
    [
        ("{Name}, {isodate}", True),
        ("{pdf.first_page | line(1)}", True),
        ("{row.name | regex('[0-9]{4}')}", True),
        ("{name} {Old Column}", False),
    ],
)
def test_pointing_again_replaces_only_wording_whose_column_has_gone(title, is_kept):
    def source(title, *columns):
        rules = [
            {"id": name, "type": "SelectorText", "selector": "p", "parentSelectors": ["_root"]}
            for name in columns
        ]
        sitemap = {"_id": "a", "startUrl": ["https://publisher.example/"], "selectors": rules}
        return {"id": "a", "sitemap": sitemap, "metadata": {"titleInfo": title}}

    changed = repointed(source(title, "name", "old-column"), source("{name}", "name"))
    assert texts_of(changed)["title"] == (title if is_kept else "{name}")


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        (None, "Only when started"),
        ("*/15 * * * *", "Every 15 minutes"),
        ("30 7 * * 1-5", "Monday to Friday at 07:30"),
        ("0 22 * * 5", "Every Friday at 22:00"),
        ("0 6 28 * *", "On day 28 of each month at 06:00"),
        ("0 6 31 * *", "By the cron line 0 6 31 * *"),
        ("0 22 * 2,5,8,11 5", "By the cron line 0 22 * 2,5,8,11 5"),
    ],
)
def test_schedules_read_in_words_and_come_back_the_same(line, sentence):
    schedule = Schedule.of_cron(line)
    assert (schedule.sentence, schedule.line) == (sentence, line)


def test_a_column_of_several_values_is_shown_in_words():
    offered = choices(SLOTS[0], "", {"files": ["Tables", "Summary"], "blank": []})
    assert list(offered.values()) == ["None", "Files: Tables; Summary", "Blank"]


@pytest.mark.parametrize(
    ("title", "series_before", "slot"),
    [("{title}", "", "series_number"), ("Bulletin", "", "number"), ("{title}", "Papers", "number")],
)
def test_a_titled_paper_is_numbered_in_its_series(title, series_before, slot):
    source = with_slots({}, {"title": title, "number": "{n}", "series": series_before})
    before = texts_of(source)
    texts = texts_of(with_slots(source, with_number_in_series({"series": "Papers"}, before)))
    assert [name for name, text in texts.items() if text == "{n}"] == [slot]
