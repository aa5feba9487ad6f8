"""Each feature is lured to a closed address in every way, and must take the bait but not dial."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from tests.support.cited import article, finished
from tests.support.installation import Installation, eventually
from tests.support.office import Item, Office
from tests.support.pdfs import citing
from tests.support.servers import free_port
from tests.support.site import Reply, Site
from tests.system.guards.canary import ALLOWED, CLOSED, canary, resolver
from tests.system.guards.isolation import require_isolation

PAGE = """
<link rel=stylesheet href={closed}/a.css><link rel=preconnect href={closed}>
<link rel=prefetch href={closed}/b><style>@import "{named}/c.css";</style>
<img src={closed}/d.png><img src={away}><object data={closed}/e></object>
<iframe src={closed}/f></iframe><iframe src={named}/g></iframe><iframe src={away}></iframe>
<script>
  for (const origin of ["{closed}", "{named}"]) {{
    new WebSocket(origin.replace("http", "ws"));
    new EventSource(origin);
    fetch(origin, {{mode: "no-cors"}}).catch(() => 0);
    navigator.sendBeacon(origin, "");
    new Worker(URL.createObjectURL(new Blob([`fetch("${{origin}}")`])));
  }}
  const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{host}"}}]}});
  peer.createDataChannel("");
  peer.setLocalDescription();
  document.write("<img src=/{feature}/scripted>");
</script>
"""


class Bait:
    def __init__(self, site, feature):
        self.site, self.feature = site, feature
        port = urlsplit(site.origin).port
        self.closed, named = f"http://{CLOSED}:{port}", f"http://closed.internal:{port}"
        away, self.page = site.url(f"/{feature}/away"), site.url(f"/{feature}/page")
        changing = f"http://changing-{feature}.internal:{port}/{feature}/changing"
        self.urls = [f"{self.closed}/{feature}", f"{named}/{feature}", away, changing]
        self.redirect("away", f"{self.closed}/{feature}")
        self.redirect("changing", f"/{feature}/again")
        parts = {"closed": self.closed, "named": named, "away": away, "host": f"{CLOSED}:{port}"}
        links = "".join(f"<li><a href={url}>Report</a>" for url in self.urls)
        site[f"/{feature}/page"] = article(feature) + links + PAGE.format(feature=feature, **parts)

    def redirect(self, name, to):
        headers = {"Location": to, "Connection": "close"}
        self.site[f"/{self.feature}/{name}"] = Reply("", 307, headers)

    def taken(self, *more):
        """Shows that the feature came as far as the trap."""
        wanted = {f"/{self.feature}/{name}" for name in ("away", "changing", *more)}
        return wanted <= {path.partition("?")[0] for path in self.site.paths()}

    def source(self, urls, **keys):
        source = Office(self.site).source(id=self.feature, **keys)
        source["sitemap"]["startUrl"] = urls
        return source


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    require_isolation()
    with resolver():
        yield Installation(tmp_path_factory.mktemp("canary"), allow_networks=f"{ALLOWED}/32")


@pytest.fixture(scope="module")
def client(installation):
    port = free_port()
    installation.settings["public_url"] = f"http://{ALLOWED}:{port}"
    with installation.serve(port=port) as client:
        yield client


@pytest.fixture
def bait(installation, request):
    with Site() as site, canary(urlsplit(site.origin).port) as met:
        made = Bait(site, request.node.name.removeprefix("test_").replace("_", "-"))
        made.met = met
        yield made
    assert met == []


def test_canary(bait):
    port = urlsplit(bait.closed).port
    assert [socket.gethostbyname("changing-once.internal") for _ in "12"] == [ALLOWED, CLOSED]
    socket.create_connection(("closed.internal", port)).close()
    eventually(lambda: bait.met).clear()


def test_scrape(installation, bait):
    path = installation.folder / "sitemap.json"
    path.write_text(json.dumps(bait.source([*bait.urls, bait.page])["sitemap"]))
    installation.run("scrape", path, "--browser", "always", status=1)
    assert bait.taken("scripted")


def test_render(installation, bait):
    results = installation.json("render", *bait.urls, bait.page, "--out", "prints", status=1)
    assert [result["url"] for result in results if "file" in result] == [bait.page]
    assert bait.taken("scripted")


def test_run(client, bait):
    office = Office(bait.site)
    office.items = [Item(url, "Report") for url in bait.urls]
    client.put("/api/v1/sources/run", json=office.source(id="run")).raise_for_status()
    run = f"/api/v1/runs/{client.post('/api/v1/sources/run/runs').json()['run_id']}"
    eventually(lambda: client.get(run).json().get("status", "running") != "running")
    assert client.get(run).json()["failed"] == 4 and bait.taken()


def test_preview(client, bait):
    for url in bait.urls:
        for source in (bait.source([url]), {"id": "a", "feed": url}, {"id": "a", "api": url}):
            answer = client.post("/api/v1/sources/preview", json={"source": source})
            assert "changing" in url or "private network" in answer.text
    assert bait.taken()


def test_suggest(client, bait):
    for url in bait.urls:
        assert client.post("/api/v1/pages", json={"url": url}).status_code == 502
    for scripts in (False, True):
        client.post("/api/v1/pages", json={"url": bait.page, "scripts": scripts}).raise_for_status()
    assert bait.taken("scripted")


def test_robustify(installation, bait):
    (installation.folder / "paper.pdf").write_bytes(citing(*bait.urls, bait.page))
    alone = Installation(
        installation.folder / "robustify", allow_networks=ALLOWED, snapshot_browser="always"
    )
    alone.run("robustify", installation.folder / "paper.pdf", "--out", "robust")
    assert bait.taken("scripted"), bait.site.paths()


def test_ldn_sending(client, bait):
    bait.site["/advert"] = Reply(
        headers={"Link": f'<{bait.closed}>; rel="http://www.w3.org/ns/ldp#inbox"'}
    )
    context = json.dumps({"@context": [bait.closed, {"@import": bait.closed}], "@id": ""})
    bait.site["/context"] = Reply(context, headers={"Content-Type": "application/ld+json"})
    notify = [*bait.urls[:3], bait.site.url("/advert"), bait.site.url("/context")]
    given = {"url": bait.closed, "notify": notify, "inbox": bait.urls}
    finished(client, client.post("/api/v1/links", json=given))

    def tried():
        deliveries = client.get("/api/v1/link-deliveries").json()["items"]
        return sum(bool(delivery["attempts"]) for delivery in deliveries) == 9

    eventually(tried)
    assert bait.taken() and {"/advert", "/context"} <= set(bait.site.paths())


def test_ldn_inbox(client, bait):
    for number, url in enumerate(bait.urls):
        offer = {
            "@context": ["https://www.w3.org/ns/activitystreams", url, {"@import": url}],
            "id": f"urn:example:{number}",
            "type": "Offer",
            "origin": {"id": bait.site.url(), "type": "Service", "inbox": bait.closed},
            "object": {"id": url, "ietf:item": {"id": url, "mediaType": "application/pdf"}},
        }
        kept = client.post("/inbox/", json=offer, headers={"Content-Type": "application/ld+json"})
        read = client.get(
            urlsplit(kept.headers["location"]).path, headers={"Accept": "text/turtle"}
        )
        assert read.is_success
    eventually(bait.taken)
    documents = "/api/v1/link-documents"
    eventually(
        lambda: all(
            d["status"] in ("done", "failed") for d in client.get(documents).json()["items"]
        )
    )


def test_harvest(installation, client, bait):
    bait.site["/list.xml"] = (
        f'<!DOCTYPE urlset SYSTEM "{bait.closed}/a.dtd">'
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
        'xmlns:rs="http://www.openarchives.org/rs/terms/"><rs:md capability="resourcelist"/>'
        + "".join(f"<url><loc>{url}</loc></url>" for url in bait.urls)
        + "</urlset>"
    )
    [result] = installation.json("harvest", bait.site.url("/list.xml"), "--out", "m", status=1)
    assert result["failed"] == 4 and bait.taken()
    for url in bait.urls[:3]:
        assert "private network" in client.post("/api/v1/harvests/sample", json={"url": url}).text


def test_crawl(installation, bait):
    bait.site["/robots.txt"] = f"Sitemap: {bait.closed}/sitemap.xml"
    (installation.folder / "seeds.txt").write_text("\n".join([*bait.urls, bait.page]))
    installation.run("crawl", "seeds.txt", "--out", "crawl", "--browser", bait.page, status=1)
    assert bait.taken("scripted")
    for url in bait.urls[:3]:
        installation.run("warcs", "outbackcdx", "crawl", url, status=1)


def test_alert_webhooks(client, bait):
    for url in bait.urls:
        made = client.post("/api/v1/subscriptions", json={"kind": "webhook", "address": url})
        subscription = f"/api/v1/subscriptions/{made.raise_for_status().json()['id']}"
        client.post(f"{subscription}/test")
        client.delete(subscription)
    assert bait.taken()


def test_authorities(client, bait):
    for url in bait.urls:
        given = {"loc": False, "reconciliation_url": url}
        assert client.put("/api/v1/authorities/services", json=given).is_error
    assert bait.taken()
