import json
import os
import socket
import subprocess
import uuid
from contextlib import contextmanager

import httpx
import pytest
from rdflib import RDF, Graph, Namespace, URIRef

from accessio.shared.api.linked_data import JSON_LD, LDP, NOTIFY_CONTEXTS, read_graph
from tests.support.cited import API, archive, article, serve_publicly, upload, when
from tests.support.installation import eventually
from tests.support.pdfs import citing
from tests.support.servers import free_port
from tests.support.site import Reply, Site
from tests.support.tools import node_tool, python_tool

AS = Namespace("https://www.w3.org/ns/activitystreams#")
AS_JSON_LD = {"Content-Type": JSON_LD}


def ldn_tools():
    return python_tool("ldn", "coarnotify==1.0.1.4", "flask==3.1.2", "py-ldnlib==0.1.3")


@contextmanager
def running(command, port, **options):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as peer:
        try:
            eventually(listens, 240)
            yield f"http://127.0.0.1:{port}"
        finally:
            peer.terminate()


@pytest.fixture(scope="module")
def coar(tmp_path_factory):
    """coarnotify's validating inbox, and a function that gives what it has accepted."""
    folder, port = tmp_path_factory.mktemp("coar"), free_port()
    (folder / "inbox.cfg").write_text(
        f'STORE_DIR="{folder}"\nHOST="127.0.0.1"\nPORT={port}\nDEBUG=False\n'
    )
    command = [ldn_tools() / "python", "-m", "coarnotify.test.server.inbox"]
    environment = os.environ | {"COARNOTIFY_SETTINGS": str(folder / "inbox.cfg")}
    with running(command, port, env=environment) as origin:
        yield (
            f"{origin}/inbox",
            lambda: [
                json.loads(text) for path in folder.glob("*.json") if (text := path.read_text())
            ],
        )


def deliveries(client, document_id, status="delivered", count=1):
    def settled():
        items = client.get(f"{API}/link-deliveries", params={"document_id": document_id}).json()[
            "items"
        ]
        return items if [item["status"] for item in items] == [status] * count else None

    return eventually(settled)


def posted(site):
    return [json.loads(seen.body) for seen in site.requests if seen.method == "POST"]


def offer(pdf_url, inbox):
    return {
        "@context": NOTIFY_CONTEXTS,
        "id": uuid.uuid4().urn,
        "type": ["Offer", "coar-notify:ReviewAction"],
        "origin": {"id": "https://repository.example/", "type": "Service", "inbox": inbox},
        "object": {
            "id": "https://repository.example/papers/7",
            "ietf:item": {"id": pdf_url, "mediaType": "application/pdf"},
        },
    }


@pytest.mark.parametrize(
    "advert",
    [
        Reply("", headers={"Link": f'</style.css>; rel=preload, </inbox>; rel="other {LDP}inbox"'}),
        Reply(f"<> <{LDP}inbox> </inbox> .", headers={"Content-Type": "text/turtle"}),
        Reply(
            json.dumps({"@context": NOTIFY_CONTEXTS[0], "id": "", "inbox": "/inbox"}),
            headers=AS_JSON_LD,
        ),
        f'<link rel="{LDP}inbox" href="/inbox">',
    ],
    ids=["header", "turtle", "json-ld", "html"],
)
def test_the_inbox_is_discovered_and_told(service, site, advert):
    site["/paper"], site["/inbox"], site["/a"] = advert, Reply(status=202), article("ants")
    archived = archive(service, site.url("/a"), notify=[site.url("/paper")])
    (delivery,) = deliveries(service, archived["document_id"])
    (note,) = posted(site)
    assert note["target"]["inbox"] == delivery["inbox"] == site.url("/inbox")
    assert isinstance(note["@context"], dict)  # so that reading it fetches nothing
    graph = Graph().parse(data=json.dumps(note), format="json-ld")
    assert (URIRef(note["id"]), RDF.type, AS.Announce) in graph
    assert (URIRef(site.url("/a")), None, URIRef(archived["snapshot"]["url"])) in graph


def test_deliveries_are_retried_under_one_id_and_a_correction_is_news(service, site):
    answers = [Reply(status=503), Reply(status=201, headers={"Location": "/inbox/1"})]
    site["/inbox"] = lambda seen: answers.pop(0) if answers else Reply(status=201)
    site["/b"] = article("bats")
    document = upload(service, citing(site.url("/a")), inbox=site.url("/inbox?token=shared-secret"))
    (delivery,) = deliveries(service, document["id"])
    assert [note["id"] for note in posted(site)] == [delivery["activity_id"]] * 2
    assert "503" in delivery["attempts"][0]["outcome"] and delivery["location"] == site.url(
        "/inbox/1"
    )
    assert "shared-secret" not in json.dumps([delivery, posted(site)])

    service.patch(f"{API}/links/{document['links'][0]['id']}", json={"url": site.url("/b")})
    deliveries(service, document["id"], count=2)
    assert posted(site)[-1]["id"] != delivery["activity_id"]
    assert posted(site)[-1]["context"]["cites"][0]["@id"] == site.url("/b")


def test_a_refused_delivery_is_logged_and_can_be_sent_again(service, site):
    with Site("127.0.0.2") as canary:
        private = archive(service, site.url("/a"), inbox=[canary.url("/inbox")])
        (refused,) = deliveries(service, private["document_id"], "failed")
        assert "private network" in refused["attempts"][0]["outcome"] and not canary.requests
    document_id = archive(service, site.url("/a"), inbox=[site.url("/inbox")])["document_id"]
    (failed,) = deliveries(service, document_id, "failed")
    site["/inbox"] = Reply(status=201)
    service.post(f"{API}/link-deliveries/{failed['id']}/retry")
    assert len(deliveries(service, document_id)[0]["attempts"]) == 2


@pytest.mark.parametrize(("path", "kind"), [("/paper.pdf", "Announce"), ("/a", "Reject")])
def test_an_offer_is_answered_once_and_coarnotify_accepts_the_answer(
    service, site, coar, path, kind
):
    inbox, accepted = coar
    site["/paper.pdf"], site["/a"] = citing(site.url("/a")), article("offers")
    sent = offer(site.url(path), inbox)
    called = f"{str(service.base_url).rstrip('/')}/inbox/?token=registered"
    sent["target"] = {**sent.get("target", {}), "inbox": called}
    first, again = (service.post("/inbox/", json=sent, headers=AS_JSON_LD) for _ in range(2))
    assert (first.status_code, first.headers["location"]) == (201, again.headers["location"])
    (answer,) = eventually(lambda: [n for n in accepted() if n["inReplyTo"] == sent["id"]])
    assert (answer["type"], answer["@context"]) == (kind, list(NOTIFY_CONTEXTS))
    assert answer["origin"]["inbox"] == called
    assert "registered" not in service.get("/api/v1/link-deliveries").text
    if kind == "Reject":
        assert "not a PDF" in answer["summary"]
    else:
        assert "offers" in httpx.get(answer["context"]["cites"][0]["memento"]["@id"]).text


READ_INBOX = """
import json, sys, ldnlib
origin, token, wanted = sys.argv[1:]
client, auth = ldnlib.Consumer(), {"headers": {"Authorization": "Bearer " + token}}
inbox = client.discover(origin + "/ldn")
assert wanted in client.notifications(inbox, **auth)
print(json.dumps(client.notification(wanted, **auth)))
"""


def test_an_independent_client_reads_the_inbox(service):
    note = {"@id": uuid.uuid4().urn, str(AS.summary): "Hello"}
    location = service.post("/inbox/", json=note, headers=AS_JSON_LD).headers["location"]
    origin = str(service.base_url).rstrip("/")
    # Only this note is read: the client would fetch the contexts that offers name.
    command = [ldn_tools() / "python", "-c", READ_INBOX, origin, service.installation.token("read")]
    assert "Hello" in subprocess.check_output([*command, location], text=True)
    turtle = service.get(location, headers={"Accept": "text/turtle"})
    assert str(Graph().parse(data=turtle.text).value(URIRef(note["@id"]), AS.summary)) == "Hello"


def test_the_inbox_refuses_strangers_and_faulty_notes(service):
    inbox = str(service.base_url.join("/inbox/"))
    assert (
        httpx.post(inbox, json={}, headers=AS_JSON_LD).status_code
        == httpx.get(inbox).status_code
        == 401
    )
    assert httpx.options(inbox).headers["accept-post"] == JSON_LD
    assert service.post(inbox, content="<a> <b> <c> .").status_code == 415
    for body in ("{", '"text"', "[" * 5000 + "]" * 5000, json.dumps(offer("not an address", None))):
        assert service.post(inbox, content=body, headers=AS_JSON_LD).status_code == 422
    assert service.post(inbox, content=b" " * (2 << 20), headers=AS_JSON_LD).status_code == 413


def test_reading_json_ld_fetches_no_context(site):
    remote = site.url("/context")
    scoped = {"@import": remote, "p": {"@id": "urn:p", "@context": [remote]}}
    document = {"@context": [remote, {"@context": remote}, scoped], "@id": "urn:a", "p": "b"}
    assert len(read_graph(json.dumps(document).encode(), JSON_LD, site.url())) == 1
    assert site.requests == []


def test_a_record_is_robustified_after_its_run_and_announced_once_approved(
    installation, site, either_database
):
    site["/feed.xml"] = (
        f"<rss version='2.0'><channel><item><title>Report</title><link>{site.url('/r.pdf')}</link>"
        "<pubDate>Tue, 05 May 2020 00:00:00 GMT</pubDate></item></channel></rss>"
    )
    site["/r.pdf"], site["/a"], site["/inbox"] = (
        citing(site.url("/a")),
        article("rye"),
        Reply(status=201),
    )
    for name, robustify in (("with", True), ("without", False)):
        source = {"id": name, "feed": site.url("/feed.xml"), "document": "{link}", "s3_path": name}
        source |= {"metadata": {"titleInfo": "{title}"}, "robustify": robustify}
        (installation.folder / "source.json").write_text(json.dumps(source))
        installation.run("run", "source.json")
    assert "/a" not in site.paths()

    installation.settings["ldn_inboxes"] = site.url("/inbox")
    with serve_publicly(installation, "linkrobust", "ingest") as client:
        (listed,) = eventually(lambda: client.get(f"{API}/link-documents").json()["items"])
        snapshot = when(client, listed["id"], lambda d: d["status"] == "done")["links"][0][
            "snapshot"
        ]
        assert httpx.get(snapshot["url"]).status_code == 404 and not posted(site)
        installation.run("records", "approve", listed["record_id"])
        assert "rye" in httpx.get(snapshot["url"]).text
        deliveries(client, listed["id"])
    assert posted(site)[0]["context"]["id"] == site.url("/r.pdf")


@pytest.mark.skipif(not os.environ.get("SLOW_PEERS"), reason="set SLOW_PEERS=1 to run it")
@pytest.mark.timeout(900)
def test_community_solid_server_accepts_a_notification(service, site, tmp_path):
    solid, port = node_tool("solid", "@solid/community-server@7.2.0"), free_port()
    # It has no option for the interface, and would otherwise be open on all of them.
    (tmp_path / "loopback.js").write_text(
        "const {prototype} = require('net').Server, {listen} = prototype;"
        "prototype.listen = function (port) { return listen.call(this, port, '127.0.0.1') };"
    )
    command = ["node", "-r", tmp_path / "loopback.js", solid / ".bin/community-solid-server"]
    options = ["-p", str(port), "-b", f"http://127.0.0.1:{port}/", "-l", "warn"]
    with (
        running([*command, *options], port, cwd=tmp_path) as origin,
        httpx.Client(timeout=120) as client,
    ):
        turtle = {"Content-Type": "text/turtle"}
        client.put(f"{origin}/inbox/", headers=turtle).raise_for_status()
        advert = {"Link": f'<{origin}/inbox/>; rel="{LDP}inbox"'}
        client.put(f"{origin}/paper", headers=turtle | advert).raise_for_status()
        site["/a"] = article("solids")
        archived = archive(service, site.url("/a"), notify=[f"{origin}/paper"])
        (delivery,) = deliveries(service, archived["document_id"])
        assert (
            delivery["location"] in client.get(f"{origin}/inbox/", headers={"Accept": JSON_LD}).text
        )
        # To give Turtle, it must have understood the JSON-LD.
        kept = Graph().parse(
            data=client.get(delivery["location"], headers={"Accept": "text/turtle"}).text
        )
        assert (URIRef(delivery["activity_id"]), RDF.type, AS.Announce) in kept


def test_a_correction_that_is_undone_is_news_too(service, site):
    site["/a"], site["/b"], site["/inbox"] = article("ants"), article("bats"), Reply(status=201)
    cited = archive(service, site.url("/a"), inbox=[site.url("/inbox")])
    deliveries(service, cited["document_id"])
    for count, path in ((2, "/b"), (3, "/a")):
        service.patch(f"{API}/links/{cited['id']}", json={"url": site.url(path)})
        deliveries(service, cited["document_id"], count=count)
    assert posted(site)[-1]["context"]["cites"][0]["@id"] == site.url("/a")


def test_no_link_is_added_to_a_document_that_was_not_read(service, site):
    site["/inbox"] = Reply(status=201)
    sent = offer(site.url("/lost.pdf"), site.url("/inbox"))
    service.post("/inbox/", json=sent, headers=AS_JSON_LD)
    eventually(lambda: posted(site))
    document = service.get(f"{API}/link-documents").json()["items"][0]
    added = service.post(f"{API}/link-documents/{document['id']}/links", json={"url": site.url()})
    assert (document["status"], added.status_code) == ("failed", 409)


def test_an_old_notification_is_not_sent_after_a_newer_one(service, site):
    site["/b"] = article("bats")
    link = archive(service, site.url("/a"), inbox=[site.url("/inbox")])
    (old,) = deliveries(service, link["document_id"], "failed")
    service.patch(f"{API}/links/{link['id']}", json={"url": site.url("/b")})
    new, _ = deliveries(service, link["document_id"], "failed", 2)
    service.post(f"{API}/link-deliveries/{old['id']}/retry")
    _, old = deliveries(service, link["document_id"], "failed", 2)
    assert posted(site)[-1]["id"] == new["activity_id"]
    assert "newer" in old["attempts"][-1]["outcome"]


def test_a_token_in_the_called_address_is_not_shown_to_readers(service):
    token = service.headers["Authorization"].split()[1]
    note = {"@context": NOTIFY_CONTEXTS, "target": {"inbox": f"/inbox/?token={token}"}}
    posted_to = service.post("/inbox/", params={"token": token}, json=note, headers=AS_JSON_LD)
    kept = service.get(posted_to.headers["location"]).json()
    assert kept["target"]["inbox"] == "/inbox/?token=********"
