"""Every open route and outlet, for each level of access."""

import hashlib
import io
import re
import zipfile

import httpx
import pytest

from accessio.services.publisher.service import SERVICE
from accessio.shared.public.arks import ark_of
from accessio.shared.public.settings import PublicSettings
from accessio.shared.records.mods.restrictions import restriction_in
from accessio.shared.serials.membership import serial_key
from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.published import mods_of
from tests.support.site import Reply
from tests.system.guards.test_routes import OPEN, ROUTES, listed

TITLE, TABLE = "Harbour dues", b"port,calls\nNorth,1204\n"
ARK = ark_of(PublicSettings(ark_naan="99999"), 1).removeprefix("ark:")
NAMED = {"source_id": "reports", "serial_id": serial_key("reports", "")}
ENDINGS = (
    *("", ".html", ".dc.xml", ".ttl", ".jsonld", ".ris", ".linkset.json", ".pdf"),
    *("/files/1.pdf", "/files/2.csv", "/copies/1.pdf", "/thumbnail.jpg"),
)
# For each of the publisher's routes, the addresses that are asked for.
WALK = {
    "/.well-known/resourcesync": [""],
    "/published/.well-known/resourcesync": [""],
    "/robots.txt": [""],
    "/sitemap.xml": [""],
    "/sitemap-{part}.xml": ["1"],
    "/published/": [""],
    "/oai": [
        f"?verb={verb}&metadataPrefix={prefix}"
        for verb in ("ListRecords", "GetRecord&identifier=oai:accessio.invalid:1")
        for prefix in ("mods", "oai_dc")
    ],
    "/published/records/{name:path}": [
        f"1{version}{ending}"
        for version in ("", "/versions/1", "/versions/2")
        for ending in ENDINGS
    ],
    "/published/timegate/{name:path}": ["1.html", "1.pdf"],
    "/published/timemap/{name:path}": ["1.html", "1.pdf"],
    "/ark:{name:path}": [ARK, f"{ARK}?info", f"{ARK}.v1?info"],
    "/published/harvesters": [""],
    "/published/sources/{source_id}/": [""],
    "/published/serials/{serial_id}": [""],
    "/published/find": ["?url=SITE/a.pdf", "?url=SITE/table.csv"],
    "/published/register/{name}": ["gone", "gone.atom", "changed", "changed.atom"],
    "/published/{name}.xml": ["resourcelist", "changelist", "resourcedump", "changedump"],
    "/published/sources/{source_id}/{name}.xml": ["resourcelist", "resourcedump", "changedump"],
    "/published/dumps/{name}": [],  # every one that was ever listed
}
# Open routes of other services. Snapshots follow `is_published`; the rest hold no record.
ELSEWHERE = (
    r"/memento/.*|/ldn|/inbox/|/login.*|/welcome|/static/.*|/healthz|/readyz"
    r"|/api/v1/(sessions|account-links).*"
    r"|/published/search|/published/web/.*|/replay/.*"  # tested with their services
)


def test_no_open_route_is_left_out():
    opened = {path for method, path, _ in ROUTES if listed(OPEN, method, path)}
    own = {route.path for router in SERVICE.routers() for route in router.routes}
    assert own - {"/api/v1/publishing"} == set(WALK)
    assert {path for path in opened if not re.fullmatch(ELSEWHERE, path)} == set(WALK)


class Visitor:
    def __init__(self, client, site):
        self.client, self.site, self.dumps = client, site.url().rstrip("/"), set()

    def everything(self):
        """Older dumps come first, before anything else could have had them rebuilt."""
        seen = [self._unpacked(url) for url in self.dumps]
        for route, values in WALK.items():
            for value in values:
                path = route.replace(":path", "").format(part=value, name=value, **NAMED)
                query = value.replace("SITE", self.site) * value.startswith("?")
                seen.append(self.client.get(path + query).content)
                self.dumps |= set(re.findall(r"http[^<]+\.zip", seen[-1].decode("latin-1")))
        return b"".join(seen + [self._unpacked(url) for url in self.dumps])

    def _unpacked(self, url):
        with zipfile.ZipFile(io.BytesIO(self.client.get(url).content)) as package:
            return b"".join(map(package.read, package.namelist()))


def test_each_outlet_shows_what_access_allows(site, tmp_path):
    office, delivered = Office(site), tmp_path / "delivered"
    office.publish("a", TITLE)
    site["/table.csv"] = Reply(TABLE, headers={"Content-Type": "text/csv"})
    files = [{"url": site.url("/table.csv"), "label": "Table"}]
    source = office.source(review=False, frequency="monthly", files=files)
    settings = {"campus_networks": "127.0.0.0/8", "delivery_url": delivered.as_uri()}
    settings |= {"public_register": "true", "ark_naan": "99999"}
    installation, pdf = Installation(tmp_path, **settings), site.pages["/a.pdf"]
    services = ("harvester", "transformer", "renderer", "ingest", "publisher")
    with (
        installation.serve(*services) as staff,
        httpx.Client(base_url=staff.base_url, timeout=60) as campus,
        httpx.Client(base_url=staff.base_url, headers={"X-Forwarded-For": "192.0.2.1"}) as outside,
    ):
        visitor = Visitor(outside, site)

        def expect(description, files, on_campus):
            if files:
                eventually(lambda: "2.csv" in outside.get("/published/resourcelist.xml").text)
            elif description:
                eventually(lambda: outside.get("/published/records/1").is_success)
            seen = visitor.everything()
            assert (TITLE.encode() in seen, pdf in seen, TABLE in seen) == (
                description,
                files,
                files,
            )
            assert (campus.get("/published/records/1/files/2.csv").content == TABLE) == on_campus
            assert (b"\xff\xd8\xff\xe0" in seen) == files, "a thumbnail"
            wanted = [".csv", ".pdf"] * files + [".xml"] * description
            eventually(lambda: sorted(p.suffix for p in delivered.rglob("report_*")) == wanted)

        def set_for_record(**terms):
            staff.patch("/api/v1/records/1", json=terms).raise_for_status()

        staff.post("/api/v1/sources", json=source).raise_for_status()
        staff.post("/api/v1/sources/reports/runs").raise_for_status()
        expect(True, True, True)
        table = outside.get("/published/records/1/files/2.csv")
        assert table.headers["Content-Disposition"].startswith("attachment")
        assert "sandbox" in table.headers["Content-Security-Policy"]
        for form in ("1", "1.html"):
            said = outside.get(f"/published/records/{form}").text
            assert site.url("/table.csv") in said and hashlib.sha256(TABLE).hexdigest() in said

        set_for_record(access="campus")
        expect(True, False, True)
        assert campus.get("/published/records/1.pdf").headers["Cache-Control"].startswith("private")
        set_for_record(access="description")
        expect(True, False, False)
        set_for_record(access="public", embargo="2999-01-01")
        expect(True, False, False)
        set_for_record(access=None, embargo="2001-01-01")
        expect(True, True, True)
        staff.put("/api/v1/sources/reports", json=source | {"access": "staff"}).raise_for_status()
        expect(False, False, False)
        set_for_record(access="public")
        expect(True, True, True)

        set_for_record(title="A revision that waits")
        packed = staff.get("/api/v1/records/files.zip?status=approved").content
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            assert TITLE.encode() in archive.read("docs/reports/report_20230505.xml")
            assert archive.read("docs/reports/report_20230505_file2.csv") == TABLE
        staff.post("/api/v1/records/1/withdraw").raise_for_status()
        expect(False, False, False)


@pytest.mark.parametrize(
    ("note", "restricts"),
    [
        ("Open access", False),
        ("There are no restrictions on access.", False),
        ("info:eu-repo/semantics/openAccess", False),
        ("Open access from 2030", True),
        ("Not open to the public", True),
        ("Embargoed until 2030-01-01", True),
    ],
)
def test_a_note_restricts_unless_it_says_open(note, restricts):
    mods = mods_of("A", f'<accessCondition type="restriction on access">{note}</accessCondition>')
    assert restriction_in(mods) == (note if restricts else None)
