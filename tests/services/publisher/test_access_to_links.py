"""The snapshots that a record cites, and the notifications of them, for each level of access."""

import httpx

from tests.support.cited import article, serve_publicly
from tests.support.installation import eventually
from tests.support.office import Office
from tests.support.pdfs import citing
from tests.support.site import Reply

SERVICES = ("harvester", "transformer", "renderer", "ingest", "linkrobust")
LEVELS = {
    "description": {"access": "description"},
    "campus": {"access": "campus"},
    "staff": {"access": "staff"},
    "embargo": {"embargo": "2999-01-01"},
    "public": {"access": "public"},
}


def test_only_an_open_record_shows_its_snapshots_and_is_announced(installation, site):
    office, site["/inbox"] = Office(site), Reply("", 400)
    for name in LEVELS:
        site[f"/cited/{name}"] = article(name)
        office.publish(name, name, body=citing(site.url(f"/cited/{name}")))
    installation.settings["ldn_inboxes"] = site.url("/inbox")

    def announced():
        bodies = [seen.body.decode() for seen in site.requests if seen.path == "/inbox"]
        return [name for body in bodies for name in LEVELS if f"/cited/{name}" in body]

    def shown(client):
        ways = ("timegate", "timemap", "2027", "2027.warc.gz")
        return [
            name
            for name in LEVELS
            for way in ways
            if client.get(f"/memento/{way}/{site.url(f'/cited/{name}')}").status_code < 400
        ]

    with (
        serve_publicly(installation, *SERVICES) as staff,
        httpx.Client(base_url=staff.base_url) as outside,
    ):
        staff.post("/api/v1/sources", json=office.source(robustify=True)).raise_for_status()
        staff.post("/api/v1/sources/reports/runs").raise_for_status()
        eventually(lambda: len(shown(staff)) == 4 * len(LEVELS))
        assert shown(outside) == []
        ids = {r["title"]: r["id"] for r in staff.get("/api/v1/records").json()["items"]}
        for name, terms in LEVELS.items():
            staff.patch(f"/api/v1/records/{ids[name]}", json=terms).raise_for_status()
            staff.post(f"/api/v1/records/{ids[name]}/approve").raise_for_status()
        assert shown(outside) == ["public"] * 4
        assert eventually(announced) == ["public"]

        def delivery():
            return staff.get("/api/v1/link-deliveries").json()["items"][0]

        eventually(lambda: delivery()["status"] == "failed")
        staff.patch(f"/api/v1/records/{ids['public']}", json={"access": "staff"}).raise_for_status()
        assert shown(outside) == []
        staff.post(f"/api/v1/link-deliveries/{delivery()['id']}/retry").raise_for_status()
        eventually(lambda: "no longer public" in str(delivery()["attempts"]))
        assert announced() == ["public"]
