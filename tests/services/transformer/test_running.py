"""The transformer's handlers, through whole runs of the command."""

import json

from tests.support.documents import make_pdf


def sitemap(site):
    link = {"id": "paper", "type": "SelectorLink", "selector": "a", "multiple": True}
    return {"startUrl": [site.url()], "selectors": [link | {"parentSelectors": ["_root"]}]}


def written(installation, **keys):
    path = installation.folder / "papers.json"
    path.write_text(
        json.dumps({"id": "papers", "document": "{paper-href}", "robustify": False} | keys)
    )
    return path


def test_a_record_is_filled_from_its_pdf_once(installation, site):
    site["/"] = '<a href="1.pdf">PDF</a>'
    site["/1.pdf"] = make_pdf("Report 7 of May 5, 2023")
    path = written(
        installation,
        sitemap=sitemap(site),
        date="{pdf.first_page}",
        filenames="report_{isodate}",
        metadata={"titleInfo": r"{pdf.first_page | regex('Report \d+')}"},
    )
    assert installation.json("run", path)[-1]["new"] == 1
    assert installation.json("run", path, "--recheck")[-1]["unchanged"] == 1
    [record] = installation.json("records", "list")
    assert (record["title"], record["date"], record["flags"]) == ("Report 7", "2023-05-05", [])
    assert (record["filename"], record["version"]) == ("report_2023-05-05.pdf", 1)


def test_a_runaway_regex_fails_its_run_and_is_named(installation, site):
    site["/"] = f'<a href="1.pdf">{"a" * 80}!</a>' * 50
    metadata = {"titleInfo": "{paper | regex('^(a|aa)+$')}"}
    done = installation.run(
        "run", written(installation, sitemap=sitemap(site), metadata=metadata), status=1
    )
    assert "'^(a|aa)+$' takes too long" in done.stdout + done.stderr
