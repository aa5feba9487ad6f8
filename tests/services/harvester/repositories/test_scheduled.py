"""Whole installations, from outside."""

import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from accessio.shared.records.mods import indented
from tests.support.documents import make_pdf
from tests.support.installation import Installation, eventually
from tests.support.published import mods_of
from tests.support.repositories import Repository, Source, day, files_in, oai_error
from tests.support.servers import free_port
from tests.support.site import Reply


def saved(installation, **source):
    path = installation.folder / "source.json"
    path.write_text(json.dumps({"id": "other", "robustify": False, **source}))
    return path


def listed(client, status):
    query = {"status": status, "limit": 1000}
    return client.get("/api/v1/records", params=query).raise_for_status().json()["items"]


def harvested(client, **asked):
    client.post("/api/v1/harvests/other/runs", json=asked).raise_for_status()

    def ended():
        harvest = client.get("/api/v1/harvests/other").json()
        return harvest if harvest["stage"] in ("done", "failed") else None

    return eventually(ended, 120)


def test_oai_records_wait_for_review_and_follow_their_origin(installation, site):
    repository = Repository(site, count=4)
    file = f'</title><identifier xmlns="http://purl.org/dc/elements/1.1/">{site.url("/a.pdf")}'
    repository.spoil = lambda _, text: text.replace(
        "Title 0</title>", f"Title 0{file}</identifier>"
    )
    with installation.serve() as client:
        offer = client.post("/api/v1/harvests/sample", json={"url": site.url()}).json()
        assert (offer["name"], offer["records"][0]["has_file"]) == ("Example Archive", True)
        client.post("/api/v1/sources", content=saved(installation, harvest=site.url()).read_text())
        assert client.post("/api/v1/harvests/other/runs", json={"audti": True}).status_code == 422
        assert harvested(client)["created"] == 4
        assert sorted(r["title"] for r in listed(client, "pending")) == [
            f"Title {n}" for n in range(4)
        ]
        assert client.get("/published/records/1").status_code == 404

        site["/a.pdf"] = make_pdf()
        repository.records[1:3] = [("r1", day(20), "Revised"), ("r2", day(20), None)]
        assert harvested(client)["held"] == 3
        held = {record["title"]: bool(record["sha256"]) for record in listed(client, "pending")}
        assert held == {"Title 0": True, "Revised": False, "Title 3": False}

        repository.spoil = lambda *_: Reply(oai_error("badArgument"), 400)
        assert "badArgument" in harvested(client)["error"]


def test_only_the_last_state_of_a_record_is_taken_in(installation, site):
    source = Source(site, "resourcedump", "changelist")
    source.put(**{name: mods_of(f"Dumped {name}").encode() for name in "abc"}, d=b"<other/>")
    source.dump()
    source.put(a=mods_of("Revised").encode())
    source.delete("b")
    (run,) = installation.json("run", saved(installation, harvest=site.url()), status=1)
    assert (run["new"], run["revised"], run["failed"]) == (2, 0, 1)
    assert sorted(r["title"] for r in installation.json("records", "list")) == [
        "Dumped c",
        "Revised",
    ]


def test_a_harvest_is_shared_among_workers_under_one_limit(
    tmp_path, site, postgres_url, broker_url
):
    source, lock, open_now, most = Source(site), threading.Lock(), [0], [0]
    source.put(**{f"n{n}": mods_of(f"Report {n}").encode() for n in range(900)})
    agents = set()

    def counted(seen):
        with lock:
            agents.add(seen.headers["User-Agent"])
            open_now[0] += 1
            most[0] = max(most[0], open_now[0])
        threading.Event().wait(0.01)
        with lock:
            open_now[0] -= 1
        return source.content[seen.path.removeprefix("/r/")]

    site.pages |= {f"/r/{name}": counted for name in source.content}
    cluster = {"database_url": postgres_url, "broker_url": broker_url, "host_connections": 3}
    one, two = (
        Installation(tmp_path / name, user_agent=name, **cluster) for name in ("one", "two")
    )
    with one.serve("harvester", "ingest") as client, two.serve("harvester"):
        definition = saved(one, harvest=site.url(), review=False).read_text()
        client.post("/api/v1/sources", content=definition).raise_for_status()
        assert harvested(client)["created"] == 900
        assert len(listed(client, "approved")) == 900
    assert agents == {"one", "two"} and most[0] <= 3
    assert source.fetched() == sorted(source.content)


def test_a_second_installation_ends_identical_to_a_busy_first(
    tmp_path, site, postgres_url, harvest
):
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    first = Installation(tmp_path / "first", database_url=postgres_url, public_url=origin)
    second = Installation(tmp_path / "second")
    pdfs = [make_pdf(figure=str(n)) for n in range(4)]
    numbers, enough = itertools.count(), threading.Event()
    # Three writers of records, and two publishers that race for their changes.
    with first.serve(port=port) as client, first.serve("ingest", "publisher") as other:
        template = {"key": "{id}", "metadata": {"titleInfo": [{"title": "{title}"}]}}
        client.post(
            "/api/v1/sources", content=saved(first, **template).read_text()
        ).raise_for_status()

        def add(count):
            rows = [{"id": n, "title": f"Report {n}"} for n in itertools.islice(numbers, count)]
            client.post("/api/v1/sources/other/rows", json=rows).raise_for_status()

        def write(seed):
            choose, api = random.Random(seed), (client, other)[seed % 2]
            while not enough.wait(0.05):
                record, action = f"/api/v1/records/{choose.randint(1, 40)}", choose.random()
                if action < 0.05:
                    add(3)
                elif action < 0.15:
                    api.put(f"{record}/file", content=choose.choice(pdfs))
                elif action < 0.5:
                    api.patch(record, json={"title": f"Revised {choose.random()}"})
                assert (
                    api.post(
                        f"{record}/{'reject' if action > 0.8 else 'approve'}", json={}
                    ).status_code
                    < 500
                )

        add(30)
        eventually(lambda: len(listed(client, "pending")) == 30)
        first.run("records", "approve", "--all")
        definition = saved(second, harvest=origin, review=False)

        def mirror_each_way():
            for way in ("lists", "dumps"):
                harvest.folder = tmp_path / way
                harvest(origin, dumps=way == "dumps")
            second.run("run", definition, status=None)

        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(write, seed) for seed in range(3)]
            try:
                for _ in range(2):
                    mirror_each_way()
            finally:
                enough.set()
            for writer in writers:
                writer.result()
        eventually(lambda: not client.get("/api/v1/queues").json()["items"])
        mirror_each_way()

        expected, public = {}, []
        for record in (r for status in ("approved", "pending") for r in listed(client, status)):
            path = f"published/records/{record['id']}"
            for name in (path, f"{path}.pdf"):
                if (answer := client.get(f"/{name}")).is_success:
                    expected[name] = answer.content
            public += [path] * (path in expected)
        changes = client.get("/published/changelist.xml").text
    assert all(f'change="{change}"' in changes for change in ("created", "updated", "deleted"))
    assert files_in(tmp_path / "lists") == files_in(tmp_path / "dumps") == expected
    second.run("export", tmp_path / "export")
    exported = files_in(tmp_path / "export")
    assert sum(name.endswith(".xml") for name in exported) == len(public)
    for path in public:
        name = f"other/{path.rpartition('/')[2]}"
        assert exported[f"{name}.xml"].decode() == indented(expected[path].decode())
        assert exported.get(f"{name}.pdf") == expected.get(f"{path}.pdf")


def test_an_address_that_cannot_be_fetched_fails_the_run_and_parks_nothing(installation):
    source = saved(installation, harvest="http://127.0.0.1:99999/")
    assert "not an http or https address" in installation.json("run", source, status=1)[0]["error"]
    assert installation.json("parked", "list") == []
