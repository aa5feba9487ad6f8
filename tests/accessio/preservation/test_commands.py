import zipfile

import bagit
import pytest

from accessio.shared.records.captures import document_key
from tests.accessio.preservation.holdings import flip
from tests.support.documents import make_pdf
from tests.support.installation import Installation, eventually
from tests.support.servers import free_port

DUMP = "/published/resourcedump.xml"


def test_from_a_flipped_byte_to_a_rebuilt_database(installation, office, tmp_path):
    office.publish("a", "Élan, 100% ünïcode")
    office.publish("b")
    source = office.source_file(tmp_path, review=False, filenames={"pdf": "{title}.pdf"})
    installation.run("run", source)
    records, data = installation.json("records", "list"), installation.folder / "data"
    installation.run("export", "bag", "--bagit")
    bag = bagit.Bag(str(installation.folder / "bag"))
    assert bag.validate() and len(list(bag.payload_files())) == 4
    assert installation.json("backup", "backup")[-1]["faults"] == 0

    key = document_key(records[0]["sha256"])
    flip(data / "store" / key)
    assert f"{key} is damaged (a file of record 1)" in installation.run("verify", status=1).stdout
    assert installation.json("verify", "--repair", "backup")[0]["repaired"]

    for path in data.glob("accessio.db*"):
        path.unlink()
    assert "accessio rebuild" in installation.run("run", source, status=2).stderr
    assert installation.json("rebuild")[0]["records"] == 2
    assert installation.json("records", "list") == records

    other = Installation(tmp_path / "other")
    assert "holds no installation" in other.run("verify", status=2).stderr
    assert other.json("restore", installation.folder / "backup")[-1]["faults"] == 0
    (entry,) = other.json("takedown", 1, "--reason", "By order", "--yes")
    assert entry["purged_at"] and not (other.folder / "data/store" / key).exists()
    other.run("takedown", 1, 2, "--lift", status=2)
    assert not other.json("takedown", "--list")[0]["lifted_at"]


@pytest.mark.parametrize("command", ["deliver", "parked list", "rebuild", "takedown --list"])
def test_a_mistyped_folder_is_not_taken_for_an_empty_installation(installation, command):
    assert "holds no" in installation.run(*command.split(), status=2).stderr
    assert not (installation.folder / "data").exists()


def test_a_served_takedown_reaches_dumps_deliveries_and_snapshots(installation, office, tmp_path):
    installation.settings["delivery_url"] = (tmp_path / "delivered").as_uri()
    office.site["/cited"] = "<title>Cited</title><p>" + "A page that only one report cites. " * 30
    office.publish("a", "On zebrafish", body=make_pdf(figure=f"in {office.site.url('/cited')} 4"))
    office.publish("b")
    store = installation.folder / "data" / "store"

    with installation.serve() as client:
        client.post("/api/v1/sources", json=office.source(review=False, robustify=True))
        client.post("/api/v1/sources/reports/runs")
        eventually(lambda: len(list(tmp_path.glob("delivered/docs/reports/*"))) == 4)
        eventually(lambda: client.get("/api/v1/links?health=unchanged").json()["items"])
        eventually(lambda: all(client.get(f"/published/records/{n}.html").is_success for n in "12"))
        client.get(DUMP).raise_for_status()
        assert "zebrafish" in traces(tmp_path)

        plan = client.put("/api/v1/crawl-plans/site", json={"seed_list": office.site.url("/cited")})
        plan.raise_for_status()
        client.post("/api/v1/crawl-plans/site/crawls").raise_for_status()
        eventually(lambda: client.get("/api/v1/crawls/1").json()["status"] == "finished")
        assert installation.json("backup", "backup")[-1]["faults"] == 0
        (warc,) = store.glob("crawls/*/warcs/*")
        warc.unlink()
        flip(dump := next(store.glob("dumps/*")))
        client.post("/api/v1/fixity/audits").raise_for_status()
        faults = eventually(lambda: client.get("/api/v1/fixity/faults").json()["items"])
        assert [store / fault["key"] for fault in faults] == [warc, dump]
        flip(dump)

        (record,) = client.get("/api/v1/records?q=zebrafish").json()["items"]
        order = {"records": [record["id"]], "reason": "By order"}
        reviewer = {"Authorization": f"Bearer {installation.token('review')}"}
        assert client.post("/api/v1/takedowns", json=order, headers=reviewer).status_code == 403
        assert client.post("/api/v1/takedowns", json=order).status_code == 202
        eventually(lambda: client.get("/api/v1/takedowns").json()["items"][0]["purged_at"])
        eventually(lambda: not any(store.glob("snapshots/*/*/*")) and not dump.exists())
        eventually(lambda: len(list(tmp_path.glob("delivered/docs/reports/*"))) == 2)
        client.get(DUMP).raise_for_status()
        assert "zebrafish" not in traces(tmp_path)
        assert client.get(f"/api/v1/records/{record['id']}/file").status_code == 404


def traces(folder):
    """The text of all delivered and stored files, unpacked."""
    texts = []
    for path in (*folder.glob("delivered/**/*.xml"), *folder.glob("*/data/store/[md]*/**/*.*")):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as dump:
                texts += map(dump.read, dump.namelist())
        else:
            texts.append(path.read_bytes())
    return b"".join(texts).decode(errors="replace")


def test_the_doctor_names_faults_with_hints_and_no_secret(installation):
    closed = f"127.0.0.1:{free_port()}"
    installation.settings |= {
        "database_url": f"postgresql://staff:hunter2@{closed}/accessio",
        "broker_url": f"amqp://staff:hunter2@{closed}/",
        "store_url": (installation.folder / "store").as_uri(),
        "smtp_ur": "smtp://mail",
    }
    results = {result["check"]: result for result in installation.json("doctor", status=1)}
    failed = {name for name, result in results.items() if result["status"] == "failed"}
    assert failed == {"database", "broker"}
    assert results["store"]["status"] == results["browser"]["status"] == "ok"
    assert "Did you mean ACCESSIO_SMTP_URL?" in results["settings"]["message"]
    assert "ACCESSIO_BROKER_URL" in results["broker"]["hint"]
    assert "hunter2" not in repr(results)
