"""Published crawls: who sees what, by date, and after a takedown."""

import base64
import gzip
import io
import zipfile
from contextlib import closing
from hashlib import sha256

import httpx
import pytest
from PIL import Image

from accessio.client import Client
from accessio.shared.db.database import Database
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.public.collections import capture_path
from accessio.shared.warc.reading import read_records
from tests.services.crawler.collecting import call, crawl, publish, quality
from tests.support.documents import make_pdf
from tests.support.installation import eventually
from tests.support.wire_site import message, redirect

ON_CAMPUS = {"X-Forwarded-For": "127.0.0.9"}
OFF_CAMPUS = {"X-Forwarded-For": "203.0.113.9"}


def seen(client, path, headers=OFF_CAMPUS):
    return httpx.get(f"{str(client.base_url).rstrip('/')}{path}", headers=headers)


def is_found(client, word):
    return "Nothing was found" not in seen(client, f"/published/search?q={word}").text


def test_access_levels_dates_and_search(installation, sites):
    (site,) = sites(1)
    site["/"], site["/moved"] = "<title>Fees</title>Mooring <a href=moved>.</a>", redirect("/a")
    site["/a"] = "<title>Berths</title>Berths"
    installation.settings["campus_networks"] = "127.0.0.0/8"
    with installation.serve() as client:
        first = crawl(client, "port", seed_list=site.url(), title="Port <b>authority")
        capture = capture_path("port", first, site.url())
        paths = ("/published/web/port/", f"/published/web/port/captures?url={site.url()}", capture)

        def standing():
            shown = [seen(client, path).status_code for path in paths]
            named = [
                "Port &lt;b&gt;" in seen(client, p).text for p in ("/published/", "/published/web/")
            ]
            assert named == [shown[0] == 200] * 2
            by_link = capture in seen(client, f"/published/find?url={site.url()}").text
            assert by_link == (shown[2] == 200)
            return [*shown, seen(client, capture, ON_CAMPUS).status_code]

        assert standing() == [404] * 4
        for order, expected in (
            ({"access": "campus"}, [200, 403, 403, 200]),
            ({"access": "description"}, [200, 403, 403, 403]),
            ({"embargo": "2999-01-01"}, [200, 403, 403, 403]),
            ({"access": "staff"}, [404] * 4),
        ):
            publish(client, "port", embargo="2020-01-01")
            assert standing() == [200] * 4
            eventually(lambda: is_found(client, "mooring"))
            publish(client, "port", **order)
            assert standing() == expected and not is_found(client, "mooring")

        publish(client, "port")
        site["/"] = "<title>Fees</title>Anchorage"
        second = crawl(client, "port", seed_list=site.url(), title="Port <b>authority")
        eventually(lambda: is_found(client, "anchorage"))
        assert not is_found(client, "mooring")
        assert "Mooring" in seen(client, capture).text
        assert "2 captures" in seen(client, paths[0]).text
        assert "Berths" in seen(client, capture_path("port", first, site.url("/moved"))).text
        absent = seen(client, capture_path("port", second, site.url("/a")))
        assert (
            absent.status_code == 404 and capture_path("port", first, site.url("/a")) in absent.text
        )

        assert client.delete("/api/v1/crawl-plans/port").is_success
        assert standing() == [404] * 4 and not is_found(client, "anchorage")


def stored_bytes(folder):
    """All that its WARCs and WACZ files hold, read as any gzip reader would."""
    packed = [path.read_bytes() for path in folder.rglob("*.warc.gz")]
    for wacz in map(zipfile.ZipFile, folder.rglob("*.wacz")):
        packed += [wacz.read(name) for name in wacz.namelist() if name.endswith(".gz")]
    assert packed and all(list(read_records(io.BytesIO(each))) for each in packed)
    return b"".join(map(gzip.decompress, packed))


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_takedown_reaches_every_crawl_and_outlasts_a_restore(
    database, installation, sites, tmp_path, request
):
    (site,) = sites(1)
    if database == "postgres":
        installation.settings["database_url"] = request.getfixturevalue("postgres_url")
    report = make_pdf()
    site["/"] = "<a href=letter>.</a><a href=report.pdf>.</a><a href=copy.pdf>.</a>Kept words"
    site["/letter"] = "<title>Letter</title>Libellous"
    site["/report.pdf"] = site["/copy.pdf"] = message(report, kind="application/pdf")
    source = {"id": "reports", "document": "{url}", "metadata": {"titleInfo": [{"title": "{t}"}]}}
    data, backup = installation.folder / "data", tmp_path / "backup"

    def statuses(crawl_id):
        urls = (site.url(path) for path in ("/", "/letter", "/report.pdf", "/copy.pdf"))
        return [seen(client, capture_path("port", crawl_id, url)).status_code for url in urls]

    def is_gone(folder):
        held = stored_bytes(folder)
        return b"Kept words" in held and b"Libellous" not in held and report not in held

    with installation.serve() as client:
        crawls = [
            crawl(client, "port", seed_list=site.url(), deliveries=["wacz"]),
            crawl(client, "port"),
        ]
        publish(client, "port")
        call(client, "POST", "/sources", source)
        with Client(str(client.base_url), installation.token()) as pusher:
            pusher.push_rows("reports", [{"url": site.url("/report.pdf"), "t": "A"}])
        (record,) = eventually(lambda: call(client, "GET", "/records")["items"])
        eventually(lambda: is_found(client, "libellous"))
        for terms, status in (
            ({"access": "staff"}, 403),
            ({"access": "campus"}, 403),
            ({"access": "public", "embargo": "2999-01-01"}, 403),
            ({"embargo": None}, 200),
        ):
            call(client, "PATCH", f"/records/{record['id']}", terms)
            assert statuses(crawls[1]) == [200, 200, status, status]
        for decision, status in (("approve", 200), ("withdraw", 403), ("approve", 200)):
            call(client, "POST", f"/records/{record['id']}/{decision}")
            assert statuses(crawls[1])[2] == status
            found = seen(client, f"/published/find?url={site.url('/report.pdf')}").text
            assert ("Archived website," in found) == (status == 200)
        installation.run("backup", backup)

        letter = call(
            client, "POST", "/capture-takedowns", {"url": site.url("/letter"), "reason": "Libel"}
        )
        assert statuses(crawls[0])[1] == 404 and not is_found(client, "libellous")
        installation.run("takedown", record["id"], "--reason", "Names")
        crawls.append(crawl(client, "port"))
        for crawl_id in crawls:
            quality(client, crawl_id)
            assert statuses(crawl_id) == [200, 404, 404, 404]
            eventually(
                lambda n=crawl_id: (
                    call(client, "GET", f"/crawls/{n}")["deliveries"]["wacz"]["status"] == "done"
                )
            )
        assert is_gone(data)
        assert not any("/letter" in index.read_text() for index in data.rglob("*.cdxj"))
        installation.run("verify")
        if database == "postgres":
            return

    for file in (*data.glob("*.sqlite*"), *data.glob("*.db*")):
        file.unlink()
    installation.run("restore", backup)
    with installation.serve() as client:
        assert [statuses(n)[1:] for n in crawls[:2]] == [[404] * 3] * 2
        eventually(lambda: is_gone(data) and statuses(crawls[2]) == [200, 404, 404, 404])
        assert not is_found(client, "libellous")
        call(client, "POST", f"/capture-takedowns/{letter['id']}/lift")
        for crawl_id in crawls:
            quality(client, crawl_id)
        installation.run("backup", backup)
        assert is_gone(backup)
        assert statuses(crawl(client, "port")) == [200, 200, 404, 404]
        assert statuses(crawls[0]) == [200, 404, 404, 404]


def test_a_takedown_from_before_the_upgrade_closes_a_capture_and_deletes_nothing(
    installation, settings, sites
):
    (site,) = sites(1)
    site["/report.pdf"] = message(report := make_pdf(), kind="application/pdf")
    old = {
        "record_id": 1,
        "at": 1,
        "actor": "",
        "reason": "",
        "files": [sha256(report).hexdigest()],
    }
    with installation.serve("crawler") as client:
        with closing(Database(settings)) as database, database.writing() as tx:
            tx.execute(takedowns.insert(), old)
        crawl_id = crawl(client, "port", seed_list=site.url("/report.pdf"))
        publish(client, "port")
        assert (
            seen(client, capture_path("port", crawl_id, site.url("/report.pdf"))).status_code == 404
        )
    assert report in stored_bytes(installation.folder / "data")


def test_backups_keep_up_with_a_takedown_that_was_lifted(installation, sites, tmp_path):
    (site,) = sites(1)
    site["/"], site["/letter"] = "<a href=letter>.</a>Kept words", "Libellous"
    data, nightly, older = installation.folder / "data", tmp_path / "nightly", tmp_path / "older"
    with installation.serve() as client:
        crawl_id = crawl(client, "port", seed_list=site.url())
        publish(client, "port")
        eventually(lambda: is_found(client, "libellous"))
        installation.run("backup", nightly), installation.run("backup", older)
        order = {"url": site.url("/letter"), "reason": "Libel"}
        number = call(client, "POST", "/capture-takedowns", order)["id"]
        quality(client, crawl_id)
        call(client, "POST", f"/capture-takedowns/{number}/lift")
        installation.run("verify")  # it notes the digest of the WARC as it is now
        installation.run("backup", nightly)
        assert b"Libellous" not in stored_bytes(nightly)

    for file in data.glob("*.db*"):
        file.unlink()
    installation.run("restore", older)
    with installation.serve() as client:
        eventually(lambda: b"Libellous" not in stored_bytes(data), 10)
        assert not is_found(client, "libellous")


def test_a_closed_picture_and_a_withdrawn_edition_show_in_no_crawl(installation, sites):
    (site,) = sites(1)
    Image.new("RGB", (400, 400), "teal").save(chart := io.BytesIO(), "PNG")
    site["/"] = "<img src=chart.png><a href=report.pdf>.</a>"
    site["/chart.png"] = message(chart.getvalue(), kind="image/png")
    site["/report.pdf"] = message(report := make_pdf(), kind="application/pdf")

    def added(name, content):
        started = client.post(f"/api/v1/additions/files?name={name}", content=content).json()
        record = eventually(
            lambda: call(client, "GET", f"/additions/{started['run_id']}")["record"]
        )
        call(client, "POST", f"/records/{record['id']}/approve")
        return f"/records/{record['id']}"

    def capture(path):
        return seen(client, capture_path("port", crawl_id, site.url(path)))

    with installation.serve() as client:
        crawl_id = crawl(client, "port", seed_list=site.url())
        publish(client, "port")
        picture, inlined = added("chart.png", chart.getvalue()), base64.b64encode(chart.getvalue())
        assert inlined in capture("/").content
        call(client, "PATCH", picture, {"access": "staff"})
        assert capture("/").is_success and inlined not in capture("/").content

        record = added("report.pdf", report)
        assert capture("/report.pdf").status_code == 200
        held = call(client, "GET", record)
        redacted = {"content": make_pdf("redacted"), "params": {"revision": held["revision"]}}
        assert client.put(f"/api/v1{record}/file", **redacted).is_success
        call(client, "POST", f"{record}/withdraw"), call(client, "POST", f"{record}/approve")
        assert capture("/report.pdf").status_code == 403
