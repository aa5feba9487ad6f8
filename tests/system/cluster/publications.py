"""Numbered publications, and a source that takes them as pushed rows."""

import io
import random
from contextlib import closing

import pikepdf

from accessio.services.harvester.sources.saving import save_source
from accessio.shared.db.database import Database
from accessio.shared.settings import Settings
from accessio.shared.sources.source import parse_source
from tests.support.installation import eventually

SOURCE = {
    "id": "reports",
    "document": "{url}",
    "filenames": {"pdf": "report_{number}.pdf"},
    "s3_path": "/library/reports/",
    "metadata": {"titleInfo": [{"title": "{title}"}]},
    "robustify": False,
}


def add_source(installation, **keys):
    settings = Settings.load(**installation.settings)
    with closing(Database(settings)) as database, database.writing() as tx:
        save_source(tx, parse_source(SOURCE | keys), "test")


def document(number, size=1000):
    """The same bytes each time: a line of text, and a picture of `size` bytes."""
    pdf, name = pikepdf.new(), pikepdf.Name
    picture = pdf.make_stream(
        random.Random(number).randbytes(size), Subtype=name.Image, Width=100, Height=size // 100,
        BitsPerComponent=8, ColorSpace=name.DeviceGray,
    )  # fmt: skip
    font = {"/Type": name.Font, "/Subtype": name.Type1, "/BaseFont": name.Helvetica}
    page = pdf.add_blank_page()
    page.Resources = pikepdf.Dictionary(Font={"/F": font}, XObject={"/I": picture})
    page.Contents = pdf.make_stream(b"/I Do BT /F 12 Tf 72 700 Td (Report %d) Tj ET" % number)
    pdf.save(saved := io.BytesIO(), static_id=True, compress_streams=False)
    return saved.getvalue()


def publish(site, count):
    for number in range(count):
        site[f"/{number}.pdf"] = document(number)


def row(origin, number):
    return {"number": str(number), "title": f"Report {number}", "url": f"{origin}/{number}.pdf"}


def finished_run(client, answer):
    """The run that a 202 answer names, once it has ended, with the reasons in its log."""
    assert answer.status_code == 202, answer.text
    path = f"/api/v1/runs/{answer.json()['run_id']}"
    eventually(lambda: client.get(path).json().get("status") in ("done", "failed"), 120)
    log = client.get(f"{path}/log").json()["items"]
    return client.get(path).json() | {"reasons": " ".join(entry["reason"] for entry in log)}
