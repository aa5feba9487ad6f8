"""Real listing pages and a real library's template, served locally, through the command line."""

import json
import re
import subprocess

import pikepdf
import pytest

from tests.support.documents import make_pdf, page
from tests.support.marc_judges import judged_export
from tests.support.office import codes


class StandIns(dict):
    """Every document that a page links to, each with its own content."""

    def get(self, path, default=None):
        if path in self:
            return self[path]
        return make_pdf(figure=path) if path.endswith(".pdf") else page(f"<p>About {path}</p>")


def assert_valid(corpora, files):
    schemas = corpora / "schemas"
    check = ["xmllint", "--nonet", "--noout", "--schema", schemas / "mods-3-8.xsd", *files]
    environment = {"XML_CATALOG_FILES": str(schemas / "catalog.xml"), "PATH": "/usr/bin"}
    done = subprocess.run(check, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def on_site(text, site):
    return re.sub(r"https?://[\w.-]+\.(gov|org)", site.origin, text)


@pytest.mark.parametrize(
    ("name", "count", "garbled"),
    [
        ("scotus-slip", 58, 0),
        ("olc-opinions", 10, 0),
        ("fomc-calendar", 12, 0),
        ("treasury-press", 5, 0),
        ("feds-2025", 100, 9),
    ],
)
def test_a_real_page_gives_valid_records(corpora, site, installation, name, count, garbled):
    pages = corpora / "pages"
    sitemap = json.loads(on_site((pages / f"{name}.sitemap.json").read_text(), site))
    site.pages = StandIns()
    listing = on_site((pages / f"{name}.html").read_text(), site)
    site[sitemap["startUrl"][0].removeprefix(site.origin)] = listing
    if name == "feds-2025":
        for path in re.findall(r'href="(?:http://[^/"]+)?(/econres/feds/[^"]+\.htm)"', listing):
            site[path] = page(head=f'<meta name="citation_pdf_url" content="{path}.pdf">')
    (installation.folder / "sitemap.json").write_text(json.dumps(sitemap))
    source = installation.run("source", "import", "sitemap.json").stdout
    if name == "scotus-slip":
        source = {
            "id": "slip-opinions",
            "sitemap": "sitemap.json",
            "date": "{date}",
            "document": "{title-href}",
            "filenames": {"pdf": "opinion_{yyyy}{mm}{dd}.pdf"},
            "metadata": {"titleInfo": [{"title": "{title}"}]},
        }
        source = json.dumps(source)
    (installation.folder / "source.yaml").write_text(source)
    (run,) = installation.json("run", "source.yaml")
    assert (run["new"], run["failed"]) == (count, 0)
    held = installation.json("records", "list")
    assert sum("garbled_text" in codes(record) for record in held) == garbled
    installation.run("export", "out", "--all")
    assert len(list(installation.folder.glob("out/**/*.pdf"))) == count
    described = list(installation.folder.glob("out/**/*.xml"))
    assert len(described) == count
    assert_valid(corpora, described)
    assert len(judged_export(installation)) == count


def test_the_journal_s_two_files_give_one_record_for_each_issue(corpora, site, installation):
    journal = corpora / "c4l"
    imported = installation.run(
        "source", "import", journal / "sitemap.json", journal / "template.json"
    )
    (installation.folder / "c4l.yaml").write_text(on_site(imported.stdout, site))
    site.pages = StandIns()
    issue = on_site((journal / "issue.html").read_text(), site)
    second = '<div class="article"><h2><a href="/articles/0">Second</a></h2></div>'
    issue = issue.replace('<div class="article"', f'{second}<div class="article"', 1)
    for number, day in ((99, "2023-05-05"), (100, "2023-08-04"), (101, "2023-11-03")):
        numbered = issue.replace("Issue 99, 2023-05-05", f"Issue {number}, {day}")
        site["/"] = numbered.replace("/articles/", f"/articles/{number}")
        (run,) = installation.json("run", "c4l.yaml")
        assert (run["new"], run["revised"], run["failed"]) == (1, 0, 0)
    assert installation.json("run", "c4l-journal", "--recheck")[0]["unchanged"] == 3
    installation.run("records", "approve", "--all")
    installation.run("export", "out")
    folder = installation.folder / "out/docs/publications/c4l"
    names = sorted(path.name for path in folder.glob("*.pdf"))
    issue_and_parts = ("", "_file2", "_file3")
    assert names == [f"c4l_2023_{n}{mark}.pdf" for n in (100, 101, 99) for mark in issue_and_parts]
    assert_valid(corpora, list(folder.glob("*.xml")))
    assert (
        "<tableOfContents>Second -- Maps &amp; Metadata" in (folder / "c4l_2023_99.xml").read_text()
    )
    with pikepdf.open(folder / "c4l_2023_99.pdf") as pdf, pdf.open_outline() as outline:
        assert len(outline.root) == 2
