import json

from tests.services.harvester.scraping.walks import many, sitemap


def test_rows_of_a_sitemap_and_of_a_source_file(installation, site):
    site["/"] = "<li>Café<li>Two"
    text = json.dumps(sitemap(site.url(), many("title", "Text", "li")), indent=1)
    (installation.folder / "map.txt").write_text(text, "utf-16", newline="\r\n")
    (installation.folder / "source.yaml").write_text("id: papers\nsitemap: map.txt\n")

    assert installation.json("scrape", "map.txt") == [{"title": "Café"}, {"title": "Two"}]
    assert installation.run("scrape", "source.yaml").stdout == "title: Café\n\ntitle: Two\n\n"


def test_failures_name_the_file_and_the_selector(installation, site):
    site["/"] = "<p>Moved"
    path = installation.folder / "map.json"

    path.write_text(json.dumps(sitemap(site.url(), many("title", "Text", "li"))))
    done = installation.run("scrape", "map.json", "--json", status=1)
    assert (
        f"map.json: {site.url()}: the page has nothing where the source looks for “title”"
        in done.stderr
    )
    assert done.stdout == ""

    path.write_text(json.dumps(sitemap(site.url(), many("title", "Text", "li", "row"))))
    assert (
        "map.json: sitemap: selector 'title'" in installation.run("scrape", path, status=2).stderr
    )

    path.write_text('{"startUrl": [],\n"selectors": [}')
    assert "not valid JSON (line 2" in installation.run("scrape", path, status=2).stderr
