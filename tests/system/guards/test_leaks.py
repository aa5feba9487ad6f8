"""What must reach no reader, and what only a reviewer may publish."""
# ruff: noqa: E501

import base64
import json

import pytest

from accessio.shared.sources.address_secrets import masked, secrets_in, unmasked
from tests.support.cited import archive, article, serve_publicly, when
from tests.support.documents import make_pdf
from tests.support.installation import eventually
from tests.support.office import Office
from tests.support.operator import files_under
from tests.support.pdfs import citing
from tests.support.repositories import Repository
from tests.support.site import Reply

KEY, PASSWORD = "key-0123456789", "pass-0123456789"
ANONYMOUS = {"Authorization": ""}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize(("text", "shown"), [
    ("https://bob:pw@host.example/oai?api_key=abc&set=x", "https://********@host.example/oai?api_key=********&set=x"),
    ("{link}?API-Key=abc", "{link}?API-Key=********"),
    ("<url>https://a.example/?x=1&amp;token=abc</url>", "<url>https://a.example/?x=1&amp;token=********</url>"),
    ("{link}?key=0123456789abcdef0", "{link}?key=********"),
    ('value + "&access_token=abc"', 'value + "&access_token=********"'),
    ("{link}?key=title&token={token}", None),
    ("{link|regex:[?&]token=(\\w+)}", None),
    ("https://social.example/@library", None),
])  # fmt: skip
def test_secrets_are_told_from_the_rest_of_an_address(text, shown):
    assert masked(text) == masked(masked(text)) == (shown or text)
    assert unmasked(masked(text), dict(secrets_in(text))) == text


def test_secrets_in_addresses_are_sent_and_never_shown(either_database, installation, site):
    def with_key(answer):
        return lambda seen: answer(seen) if f"api_key={KEY}" in seen.path else Reply("No", 403)

    office, repository = Office(site), Repository(site, count=1)
    office.publish("a", body=with_key(lambda _: make_pdf(figure="a")))
    site["/oai"], site["/h.pdf"] = with_key(site.pages["/oai"]), with_key(lambda _: make_pdf())
    echo = (
        f'<identifier xmlns="http://purl.org/dc/elements/1.1/">{site.url("/h.pdf")}?api_key={KEY}'
    )
    repository.spoil = lambda _, text: text.replace("</title>", f"</title>{echo}</identifier>")
    keyed = f"{{title-href}}?api_key={KEY}"
    metadata = {"titleInfo": [{"title": "{title}"}], "location": [{"url": keyed}]}
    harvest = site.url(f"/oai?api_key={KEY}").replace("//", f"//bob:{PASSWORD}@")
    for source in (
        office.source(document=keyed, metadata=metadata),
        {"id": "h", "harvest": harvest},
    ):
        (file := installation.folder / "source.json").write_text(
            json.dumps(source | {"review": False})
        )
        assert installation.json("run", file)[0]["new"] == 1
    log_in = "Basic " + base64.b64encode(f"bob:{PASSWORD}".encode()).decode()
    assert log_in in {seen.headers["Authorization"] for seen in site.requests}

    said = [installation.run(*words, "--json").stdout for words in (
        ("source", "list"), ("source", "show", "h"), ("source", "check", "reports"), ("source", "check", "h"),
        ("records", "list"), ("records", "show", 1), ("records", "show", 2),
    )]  # fmt: skip
    with installation.serve() as client:
        eventually(lambda: client.get("/published/records/2").is_success)
        paths = [
            "sources",
            "sources/h/file",
            "harvests/h",
            "records/1",
            "records/2",
            "link-documents",
        ]
        paths += [f"runs/{run['id']}/log" for run in client.get("/api/v1/runs").json()["items"]]
        said += [client.get(f"/api/v1/{path}").raise_for_status().text for path in paths]
        said += [client.get(f"/published/records/{number}.xml").text for number in (1, 2)]
        for name in ("reports", "h"):
            shown = client.get(f"/api/v1/sources/{name}").json()["definition"] | {"name": "Edited"}
            moved = json.loads(json.dumps(shown).replace("127.0.0.1", "127.0.0.2"))
            assert "site has changed" in client.put(f"/api/v1/sources/{name}", json=moved).text
            client.put(f"/api/v1/sources/{name}", json=shown).raise_for_status()
    for name in ("reports", "h"):
        assert installation.json("run", name, "--recheck")[0]["failed"] == 0
    said += map(repr, files_under(installation.folder / "data/store").values())
    assert not [text for text in said if KEY in text or PASSWORD in text]
    assert all(record["sha256"] for record in installation.json("records", "list"))


def test_a_push_token_publishes_nothing(installation, site):
    site["/page"], site["/paper.pdf"] = article("tides"), citing(site.url("/page"))
    push = bearer(installation.token("push"))
    offer = {
        "@context": ["https://www.w3.org/ns/activitystreams", "https://coar-notify.net"],
        "id": "urn:uuid:1",
        "type": "Offer",
        "origin": {"id": site.url(), "inbox": site.url("/inbox")},
        "object": {"id": site.url("/paper"), "ietf:item": {"id": site.url("/paper.pdf")}},
    }
    with serve_publicly(installation) as client:
        address = {"url": site.url("/page"), "published": True}
        assert client.post("/api/v1/links", json=address, headers=push).status_code == 403
        upload = "/api/v1/link-documents?published=true"
        assert client.post(upload, content=make_pdf(), headers=push).status_code == 403
        linked_data = push | {"Content-Type": "application/ld+json"}
        client.post("/inbox/", content=json.dumps(offer), headers=linked_data).raise_for_status()
        eventually(lambda: client.get("/api/v1/link-documents/1").json().get("status") == "done")
        (link,) = client.get("/api/v1/link-documents/1").json()["links"]
        assert client.get(link["snapshot"]["path"], headers=ANONYMOUS).status_code == 404


def test_a_corrected_links_old_snapshot_is_no_longer_public(either_database, installation, site):
    site["/wrong"], site["/right"] = article("moss"), article("tides")
    with installation.serve() as client:
        wrong = archive(client, site.url("/wrong"), published=True)
        assert client.get(wrong["snapshot"]["path"], headers=ANONYMOUS).status_code == 200
        client.patch(f"/api/v1/links/{wrong['id']}", json={"url": site.url("/right")})
        (right,) = when(client, 1, lambda document: document["status"] == "done")["links"]
        assert client.get(wrong["snapshot"]["path"], headers=ANONYMOUS).status_code == 404
        assert client.get(right["snapshot"]["path"], headers=ANONYMOUS).status_code == 200


@pytest.mark.parametrize("change", [{"disabled": True}, {"role": "viewer"}], ids=str)
def test_tokens_stop_with_the_account_that_made_them(either_database, installation, change):
    for name in ("head", "leaver"):
        words = ("user", "add", name, "--role", "administrator", "--password-stdin")
        installation.run(*words, input="a long pass phrase\n")
    with installation.serve() as client:
        log_in = {"username": "leaver", "password": "a long pass phrase"}
        maker = bearer(client.post("/api/v1/sessions", json=log_in).json()["token"])
        made = []
        for name in ("own", "made by own"):
            new = client.post(
                "/api/v1/tokens", json={"name": name, "scopes": ["admin"]}, headers=maker
            )
            made.append(maker := bearer(new.json()["token"]))
        assert "own, made by own" in client.patch("/api/v1/users/2", json=change).json()["note"]
        for token in made:
            eventually(lambda t=token: client.get("/api/v1/me", headers=t).status_code == 401, 3)
        listed = client.get("/api/v1/tokens").json()["items"]
    assert [(t["made_by"], t["suspended"]) for t in listed[1:]] == [("leaver", True), ("own", True)]


def test_delivered_files_lie_apart_from_the_rest_of_the_store(installation, site, tmp_path):
    installation.settings["store_url"] = (store := tmp_path / "store").as_uri()
    (office := Office(site)).publish("a"), office.publish("b", date="May 6, 2023")
    installation.run("run", office.source_file(installation.folder, s3_path="/"))
    installation.run("records", "approve", 1)
    delivered = sorted(map(str, files_under(store / "delivered")))
    assert delivered == ["report_20230505.pdf", "report_20230505.xml"]
    assert not [path for path in store.iterdir() if path.is_file()]
