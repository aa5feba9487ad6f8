import json

import pytest

from accessio.services.harvester.scraping.extraction import rows_of_page
from accessio.services.transformer.drafting import make_drafts
from accessio.services.transformer.importer import import_source
from accessio.services.transformer.template import check_template
from accessio.shared.errors import BadInput
from accessio.shared.records.mods import describe
from accessio.shared.sources.source import load_source, parse_source
from accessio.shared.tabular import read_table
from tests.support.drafts import assert_valid, codes, texts
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples"


def drafts_of_page(source, html):
    made, problems = make_drafts(source, rows_of_page(source.sitemap, html, source.start_urls[0]))
    assert problems == []
    return made


@pytest.mark.parametrize(
    ("example", "page", "count", "flags", "number", "date", "filename"),
    [
        ("slip-opinions", "scotus-slip", 58, 0, 0, "2023-06-30", "opinion_20230630.pdf"),
        ("working-papers", "feds-2025", 100, 9, 18, "2025-09", "feds_2025-082.pdf"),
        ("meeting-minutes", "fomc-calendar", 12, 0, 1, "2025-03-18", "fomc_minutes_20250318.pdf"),
        ("press-releases", "treasury-press", 5, 0, 3, "2026-08-17", "treasury_20260817_sb0605.pdf"),
        ("legal-counsel-opinions", "olc-opinions", 10, 0, 0, "2023-01-04", "olc_20230104_"),
    ],
)
def test_an_example_describes_its_page(
    corpora, example, page, count, flags, number, date, filename
):
    source = load_source(EXAMPLES / f"{example}.yaml")
    check_template(source, source.columns())
    made = drafts_of_page(source, (corpora / f"pages/{page}.html").read_text())
    table = read_table((corpora / f"pages/{page}.rows.jsonl").read_bytes(), page)
    assert made == make_drafts(source, table.rows)[0]
    assert len({draft.key for draft in made}) == count
    assert [set(codes(draft)) for draft in made if draft.flags] == [{"garbled_text"}] * flags
    assert made[number].date == date and made[number].filename.startswith(filename)
    for draft in made:
        assert_valid(corpora, draft.mods)


def test_the_two_files_of_a_journal_become_one_source(corpora):
    folder = corpora / "c4l"
    text = import_source(folder / "sitemap.json", folder / "template.json")
    for binding in ("date:", "key:", "document:", "  nn:", "  article-author:", "timezone:"):
        assert text.split(f"\n{binding}")[0].splitlines()[-1].lstrip().startswith("#")
    html = (folder / "issue.html").read_text()
    [issue] = drafts_of_page(parse_source(text), html)
    assert (issue.filename, issue.s3_path) == ("c4l_2023_99.pdf", "/docs/publications/c4l/")
    assert describe(issue.mods) == describe((folder / "example.mods.xml").read_text())
    assert texts(issue.mods, "relatedItem/@type") == ["constituent", "host"]
    assert issue.flags == ()
    assert_valid(corpora, issue.mods)
    [later] = drafts_of_page(parse_source(text), html.replace("99, 2023-05-05", "100, 2023-08-04"))
    assert (later.filename, later.key != issue.key) == ("c4l_2023_100.pdf", True)


def test_every_real_sitemap_imports_alone(corpora):
    paths = [*corpora.glob("sitemaps/*.json"), *corpora.glob("pages/*.sitemap.json")]
    assert len(paths) > 20
    for path in paths:
        text = import_source(path)
        assert bool(parse_source(text).faults()) == text.startswith("# A draft")


def imported(tmp_path, template):
    def selector(name, kind="Text", parent="entry"):
        return {
            "id": name,
            "type": f"Selector{kind}",
            "selector": f".{name}",
            "parentSelectors": [parent],
        }

    selectors = [selector("entry", "Element", "_root") | {"multiple": True}]
    selectors += [selector(name) for name in ("report_no", "posted", "headline")]
    selectors += [selector("category", "Link"), selector("download", "Link")]
    sitemap = {"_id": "Our Reports", "startUrl": ["https://press.example/"], "selectors": selectors}
    (tmp_path / "map.json").write_text(json.dumps(sitemap))
    (tmp_path / "template.json").write_text(json.dumps(template))
    return parse_source(import_source(tmp_path / "map.json", tmp_path / "template.json"))


def test_bindings_are_inferred_for_other_publishers_too(tmp_path):
    template = {"filenames": {"pdf": "r{yyyy}_{nnn}.pdf"}, "metadata": {"titleInfo": "{head-line}"}}
    source = imported(tmp_path, template)
    row = {"report_no": "7", "posted": "May 2024", "headline": "Maps", "download-href": "/7.pdf"}
    [draft], _ = make_drafts(source, [row])
    assert (source.id, draft.title, draft.filename) == ("our-reports", "Maps", "r2024_007.pdf")
    assert draft.key == "https://press.example/7.pdf"


def test_a_variable_that_nothing_explains_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"template.json: \{weather\} matches no column"):
        imported(tmp_path, {"metadata": {"note": "{weather}"}})
