"""From a listing to its records, through the command line."""

import itertools
import json
import time

from tests.support.documents import make_pdf
from tests.support.office_files import make_docx
from tests.support.site import Reply


def test_a_corrected_file_behind_a_cookie_and_a_signature_is_one_record(installation, site):
    visits, files = itertools.count(), {"/View.ashx": make_pdf(), "/m.docx": make_docx("Carried")}

    def listing(_):
        signed = f"Expires={int(time.time()) + 60}&Signature={next(visits)}"
        row = f'<a class=a href="View.ashx?n=年报7&{signed}">June</a>'
        row += "<a class=m href=m.docx>Minutes</a>"
        headers = {"Content-Type": "text/html; charset=gb2312", "Set-Cookie": "visit=1"}
        return Reply(row.encode("gb2312"), headers=headers)

    def guarded(seen):
        path, _, query = seen.path.partition("?")
        if seen.headers["Cookie"] != "visit=1" or query[:14] not in ("", "n=%C4%EA%B1%A8"):
            return Reply("", 403)
        return Reply(files[path], headers={"Content-Disposition": "inline; filename=june"})

    site["/"], site["/View.ashx"], site["/m.docx"] = listing, guarded, guarded
    selectors = [
        {"id": name, "type": "SelectorLink", "selector": f".{name}", "parentSelectors": ["_root"]}
        for name in "am"
    ]
    source = {
        "id": "council",
        "sitemap": {"_id": "council", "startUrl": [site.url()], "selectors": selectors},
        "document": "{a-href}",
        "files": [{"url": "{m-href}", "label": "{m}"}],
        "metadata": {"titleInfo": "{a}"},
    }
    (installation.folder / "council.yaml").write_text(json.dumps(source))

    def run():
        (done,) = installation.json("run", "council.yaml", "--recheck")
        return done["new"], done["revised"], done["failed"]

    assert [run(), run()] == [(1, 0, 0), (0, 0, 0)]
    files["/View.ashx"] = make_pdf("4.3")
    assert run() == (0, 1, 0)
    (record,) = installation.json("records", "list")
    assert record["filename"] == "june.pdf"
    assert [file["filename"].rpartition(".")[2] for file in record["files"]] == ["pdf", "docx"]
