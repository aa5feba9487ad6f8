import pytest

from accessio.services.transformer.drafting import make_drafts
from accessio.services.transformer.template import check_template
from accessio.shared.errors import BadInput
from accessio.shared.text import js_regex
from tests.support.drafts import codes, drafts, row, source, texts


@pytest.mark.parametrize(
    ("template", "value", "notes"),
    [
        (r"{v | regex('No\. (\d{1,3}|X)') | pad(3)}", "Vol. 2, No. 7", ["007"]),
        ("{v | regex('(?i)part')}", "A PART", ["PART"]),
        (r"{v | regex_all('\d+') | join(', ')}", "1 and 22", ["1, 22"]),
        (r"{v | regex_replace('(\w+) (\w+)', '$2 $1')}", "a b", ["b a"]),
        ("{v | replace('''', \"’\") | upper}", "it's", ["IT’S"]),
        ("{v | before(':')}/{v | after(':')}", "a: b: c", ["a/b: c"]),
        (
            "{title | before(v)}/{title | after(v)}/{title | split(v) | last}",
            "",
            ["/".join(["Paper 1"] * 3)],
        ),
        ("{v | title}", "THE U.S. AND WORLD WAR II: A NOTE", ["The U.S. and World War II: A Note"]),
        ("{v | title}", "growth of GDP in iPhones", ["Growth of GDP in iPhones"]),
        ("{v | sentence}|{v | lower}|{v | slug}", "ÉTÉ NOW", ["Été now|été now|ete-now"]),
        ("{v | strip_html}", "<p>A &amp; B</p><p>1 < 2</p><script>x</script>", ["A & B 1 < 2"]),
        ("{v | line(2)} {v | line(-1)} {v | lines | first}", "a\r\n\n b \nc", ["b c a"]),
        ("Tag {v | split}", "a; b;; a", ["Tag a", "Tag b"]),
        ("{v | split(',') | last}{v | split(',') | item(2)}", "a,b,c", ["cb"]),
        ("{v | truncate(8)}{v | number}", "one two 33", ["one two33"]),
        ("{v | basename}", "https://press.example/a/b%20c.pdf?v=1", ["b c"]),
        ("{v | default(title)}", None, ["Paper 1"]),
        ("{v | default('n.d.')}", " ", ["n.d."]),
        ("{v | date('{d} {month} {yyyy}')}, {v | date}", "Nov. 2025", ["November 2025, 2025-11"]),
        ("{v | without_date}", "Vol. 3, No. 12 (May 5, 2023)", ["Vol. 3, No. 12"]),
        ("{v | without_date}", "Issue 2023, 2023-05-05", ["Issue 2023"]),
        ("{v | repair}", "CafÃ©", ["Café"]),
        ("{{{v}}}", "{title} <b>&", ["{{title} <b>&}"]),
        ("{v}", [{"v": "a"}, {"v": "b"}], ["a", "b"]),
        ("{v}", 12.0, ["12"]),
        ("{v}", 0, ["0"]),
        ("{ V }", "e\u0301\x00\u200bx\xa0y", ["é x y"]),
        ("Issue {v}", "", []),
        ("{title}: {v}", "", ["Paper 1"]),
        ("{v}: {title}", "", ["Paper 1"]),
        ("{title} ({v})", "", ["Paper 1"]),
        ("{title} (rev. {v}), {title}", "", ["Paper 1, Paper 1"]),
        ("{title}, No. {v}, {title}", "", ["Paper 1, Paper 1"]),
        ("{title} ({title}, {v})", "", ["Paper 1 (Paper 1)"]),
        ("Minutes ({title}) {v}", "", ["Minutes (Paper 1)"]),
        ("Minutes of {v} {title}", "", ["Minutes of Paper 1"]),
    ],
)
def test_placeholders_and_filters(template, value, notes):
    [draft] = drafts([row(v=value)], metadata={"titleInfo": "{title}", "note": template})
    assert texts(draft.mods, "note") == notes


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"document": "{ulr}"}, r"document: \{ulr\} is not a column.*Did you mean 'url'"),
        ({"document": "url"}, "in braces"),
        ({"key": "title"}, "in braces"),
        ({"date": "{title | uper}"}, "'uper' is not a filter. Did you mean 'upper'"),
        ({"date": "{title | pad}"}, "takes 1 argument"),
        ({"date": "{title | pad('x')}"}, "whole number"),
        ({"date": "{title | regex('(')}"}, "not a JavaScript regex"),
        ({"date": "{title | date('%Y')}"}, "has placeholders"),
        ({"date": "{title"}, "is not a placeholder"),
        ({"date": "{{ title }}"}, "single ones"),
        ({"filenames": "{yyyy}"}, "Set 'date'"),
        ({"fields": {"a": "{b}", "b": "{a}"}}, "made from each other"),
        ({"fields": {"n": "{pdf.first_page}"}, "key": "{n}"}, "cannot read the PDF"),
        ({"s3_path": "/a/../b"}, "s3_path"),
        ({"required": "titel"}, "Did you mean 'title'"),
        ({"metadata": {"title": "x"}}, "Put it under titleInfo"),
        ({"metadata": {"titleInfo": {"titel": "x"}}}, "metadata.titleInfo.titel.*'title'"),
        ({"metadata": {"name": {"@type": "person", "namePart": "x"}}}, "'personal'"),
        ({"metadata": {"name": {"role": "creator"}}}, "needs a namePart"),
        ({"metadata": {"note": {"@tpye": "x"}}}, "no attribute 'tpye'"),
        ({"metadata": {"originInfo": "x"}}, "no text of its own"),
        ({"metadata": {"originInfo": {"sortDate": ["2020", "2021"]}}}, "one key date"),
        ({"metadata": {"originInfo": {"sortDate": "soon"}}}, "2025-11-30"),
        ({"metadata": {"physicalDescription": {"digitalOrigin": "web"}}}, "born digital"),
    ],
)
def test_a_fault_is_found_when_the_source_is_saved(keys, message):
    with pytest.raises(BadInput, match=message):
        check_template(source(**keys), ["title", "url"])


def test_pushed_rows_may_leave_a_column_out_but_a_typo_is_an_error():
    metadata = {"titleInfo": "{title}", "abstract": "{abstract}", "note": "{n | default('')}"}
    check_template(source(metadata=metadata), None)
    assert codes(drafts([row()], metadata=metadata)[0]) == ["missing_column"]
    with pytest.raises(BadInput, match="Did you mean 'abstracts'"):
        drafts([row(abstracts="x")], metadata=metadata)


def test_date_parts_hide_a_column_except_from_the_date_itself():
    fields = {"label": "{month}, not {row.month}", "when": "{month} {days} {year}", "year": "2025"}
    metadata = {"titleInfo": "{label}"}
    rows = [row(month="mars", days="18-19*")]
    [draft] = drafts(rows, fields=fields, date="{when}", metadata=metadata)
    assert (draft.title, draft.date) == ("March, not mars", "2025-03-18")


def test_each_name_of_a_byline_has_its_own_element_type_and_role():
    name = {
        "@type": "{by | names | name_type}",
        "namePart": "{by | names | invert}",
        "role": "author",
    }
    rows = [row(1, by="Ann Example and Office of Samples"), row(2, by="")]
    named, unnamed = drafts(rows, metadata={"titleInfo": "{title}", "name": name})
    assert named.names == ("Example, Ann", "Office of Samples")
    assert texts(named.mods, "name/@type") == ["personal", "corporate"]
    assert texts(named.mods, "name/role/roleTerm") == ["author", "author"]
    assert texts(unnamed.mods, "name") == []


def test_a_scraped_value_that_mods_refuses_is_left_out_and_flagged():
    metadata = {"titleInfo": "{title}", "originInfo": {"issuance": "{v}"}}
    good, bad = drafts([row(1, v="Serial"), row(2, v="weekly")], metadata=metadata)
    assert texts(good.mods, "originInfo/issuance") == ["serial"]
    assert (texts(bad.mods, "originInfo"), codes(bad)) == ([], ["unusable_value"])


def test_a_regex_that_runs_away_stops_the_run(monkeypatch):
    monkeypatch.setattr(js_regex, "MATCH_SECONDS", 0.02)
    rows = [row(n, title="a" * 60 + "!") for n in range(1000)]
    with pytest.raises(BadInput, match=r"Row 1: .* takes too long"):
        make_drafts(source(metadata={"titleInfo": "{title | regex('^(a|aa)+$')}"}), rows)


def test_a_template_cannot_make_text_without_bound():
    fields = {f"f{n + 1}": f"{{f{n}}}{{f{n}}}" for n in range(22)} | {"f0": "{title}"}
    made, [problem] = make_drafts(source(fields=fields), [row()])
    assert not made and "characters" in problem.message


def test_a_feed_needs_only_its_address():
    entry = {"title": "Rates", "link": "https://press.example/a", "date": "2026-01-02T03:04:05Z"}
    entry |= {
        "authors": "A. Example; B. Sample",
        "summary": "",
        "enclosure": entry["link"] + ".pdf",
    }
    bare = {"feed": "https://press.example/rss", "document": None, "metadata": None}
    (draft,) = drafts([entry], **bare)
    assert (draft.title, draft.date, codes(draft)) == ("Rates", "2026-01-02", [])
    assert (draft.key, draft.names) == (entry["link"], ("A. Example", "B. Sample"))
    assert drafts([entry], feed_link="a", **bare)[0].key == entry["enclosure"]
