"""Limits on calls, tried on a server that has 1 GB of memory."""

import re
import resource
import socket

import httpx
import pytest

from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.pdfs import paragraph, pdf_of
from tests.support.site import Reply, Site
from tests.support.staff import add_account
from tests.system.guards.limits.trials import (
    MB,
    between,
    heavy,
    limit,
    padding,
    raise_reported,
)

MEMORY_MB = 1024
API = "/api/v1"
JSON = {"Content-Type": "application/json"}
# The largest body that each route takes.
BODIES = {
    f"POST {API}/records/decisions": 32_000_000,
    f"POST {API}/sources/reports/rows": 64_000_000,
    f"POST {API}/sources/reports/uploads": 64_000_000,
    f"POST {API}/webhooks/webscraper": 16_000,
    f"PUT {API}/sources/reports": 8_000_000,
    f"PUT {API}/records/1/file": 2 << 30,
    f"POST {API}/holdings": 100_000_000,
    f"POST {API}/refine": 100_000_000,
    f"PUT {API}/authorities/list": 50_000_000,
    f"POST {API}/link-documents": 500 << 20,
    "POST /inbox/": 1 << 20,
    "POST /oai": 16 << 10,
    "POST /login": 16 << 10,
}
# A figure, and the call of that size.
CALLS = {
    "items on a page": (1000, lambda n: ("GET", "/records", {"params": {"limit": n}})),
    "bulk decision": (
        1000,
        lambda n: (
            "POST",
            "/records/decisions",
            {"json": {"action": "approve", "records": [{"id": 9 + i} for i in range(n)]}},
        ),
    ),
    "idempotency key": (
        255,
        lambda n: ("POST", "/sources/reports/pause", {"headers": {"Idempotency-Key": "k" * n}}),
    ),
    "user name": (
        100,
        lambda n: ("POST", "/users", {"json": {"username": "u" * n, "role": "viewer"}}),
    ),
    "note on a decision": (
        2000,
        lambda n: (
            "POST",
            "/records/decisions",
            {"json": {"action": "approve", "records": [], "note": "n" * n}},
        ),
    ),
    "values in a JSON body": (
        250_000,
        lambda n: (
            "POST",
            "/records/decisions",
            {
                "content": b'{"note": "\\\\\\",[{\\\\", %s"action": "approve", "records": []}'
                % (b'"note": "", ' * (n - 4)),
                "headers": JSON,
            },
        ),
    ),
    "exclusion, characters": (
        1000,
        lambda n: (
            "POST",
            "/crawl-plans/check",
            {"json": {"seed_list": "example.org", "exclude": ["a" * n]}},
        ),
    ),
    "takedown's reason": (
        2000,
        lambda n: ("POST", "/takedowns", {"json": {"records": [2], "reason": "r" * n}}),
    ),
    "block list": (
        10_000,
        lambda n: (
            "PUT",
            "/link-block-list",
            {"json": {"entries": [f"example.org/{i}" for i in range(n)]}},
        ),
    ),
    "seed list": (
        16 << 20,
        lambda n: (
            "POST",
            "/crawl-plans/check",
            {"json": {"seed_list": "example.org\n#".ljust(n, "a")}},
        ),
    ),
    "exclusions": (
        200,
        lambda n: (
            "POST",
            "/crawl-plans/check",
            {"json": {"seed_list": "example.org", "exclude": ["a"] * n}},
        ),
    ),
    "repeats in an exclusion": (
        100_000,
        lambda n: (
            "PUT",
            "/crawl-plans/a",
            {"json": {"seed_list": "example.org", "exclude": [f"(?i)a{{{n}}}"]}},
        ),
    ),
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("limits"), public_url="http://localhost")
    with Site() as site:
        office = Office(site)
        office.publish("a"), office.publish("b")
        installation.run("run", office.source_file(installation.folder))
    with installation.serve() as client:
        resource.prlimit(client.server.pid, resource.RLIMIT_DATA, (MEMORY_MB << 20,) * 2)
        yield client


@pytest.mark.parametrize("name", CALLS)
def test_a_call(client, name):
    figure, call = CALLS[name]
    over, within = (
        client.request(method, API + path, **options)
        for method, path, options in (call(figure + 1), call(figure))
    )
    assert over.status_code in (413, 422)
    assert within.is_success, within.text


@pytest.mark.parametrize("route", BODIES)
def test_a_body_is_judged_before_it_is_sent(client, route):
    def status(size):
        kind = "ld+json" if "inbox" in route else "json"
        kind = "x-www-form-urlencoded" if "login" in route else kind
        kind = "multipart/form-data; boundary=b" if "refine" in route else f"application/{kind}"
        head = (
            f"{route} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
            f"Authorization: {client.headers['Authorization']}\r\n"
            f"Content-Type: {kind}\r\nContent-Length: {size}\r\n\r\n"
        )
        with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as connection:
            connection.sendall(head.encode())
            return int(connection.makefile("rb").readline().split()[1])

    assert (status(BODIES[route]), status(BODIES[route] + 1)) == (100, 413)


def sent_whole(route, start, filler=b" ", kind="application/json", end=b""):
    marks = [heavy] if BODIES[route] > 32_000_000 else []
    return pytest.param(route, start, filler, kind, end, id=route, marks=marks)


FORM, PART = "application/x-www-form-urlencoded", b"--b\r\nContent-Disposition: form-data; name="
LONG_LINE = b"a" * 9995 + b".pdf\n"
PDF = pdf_of("")
# A comment fills the file, and the pointer to its table of objects is repeated at the end.
LARGE_PDF = {
    "start": PDF,
    "filler": b"%" * 999 + b"\n",
    "end": b"\n" + PDF[PDF.rindex(b"startxref") :],
}


@pytest.mark.parametrize(
    ("route", "start", "filler", "kind", "end"),
    [
        sent_whole(f"POST {API}/records/decisions", b'{"action": "approve", "records": []}'),
        sent_whole(f"POST {API}/sources/reports/rows", b"[{}]"),
        sent_whole(f"POST {API}/sources/reports/uploads", b'[{"a": "b"}]'),
        sent_whole(f"POST {API}/webhooks/webscraper", b"scrapingjob_id=1&sitemap_id=1", kind=FORM),
        sent_whole(f"PUT {API}/sources/reports", b"id: reports\n#", "é".encode()),
        sent_whole(f"PUT {API}/records/1/file", **LARGE_PDF),
        sent_whole(f"POST {API}/holdings", b"", LONG_LINE),
        sent_whole(
            f"POST {API}/refine",
            PART
            + b'history\r\n\r\n[{"op": "core/blank-down", "columnName": "a"}]\r\n'
            + PART
            + b"rows; filename=a\r\n\r\na\n",
            LONG_LINE,
            "multipart/form-data; boundary=b",
            b"\r\n--b--",
        ),
        sent_whole(f"PUT {API}/authorities/list", b"Name,Note\n", b"Ann," + LONG_LINE),
        sent_whole(f"POST {API}/link-documents", **LARGE_PDF),
        sent_whole("POST /inbox/", b'{"@id": "urn:a"}', kind="application/ld+json"),
        sent_whole("POST /oai", b"verb=Identify", b"&", FORM),
    ],
)
def test_a_body_is_counted_as_it_comes(client, route, start, filler, kind, end):
    def answer(size):
        headers = {"Content-Type": kind}
        if "multipart" in kind:
            headers["Content-Length"] = str(size)
        body = padding(size, start, end, filler)
        return client.request(*route.split(), content=body, headers=headers)

    within = answer(BODIES[route])
    assert within.is_success, within.text
    assert answer(BODIES[route] + 1).status_code == 413


@pytest.fixture(scope="module")
def staff(client):
    cookies = {"accessio_session": add_account(client, "staff", "administrator")}
    with httpx.Client(base_url=client.base_url, cookies=cookies, timeout=60) as staff:
        yield staff


def csrf_of(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


def raise_refusal(answer):
    raise_reported(answer.is_error and answer.text)


@pytest.mark.parametrize(("n", "outcome"), limit(16 << 10, r"at once \(16 KB\)"))
def test_the_login_form(n, outcome, client):
    with outcome:
        with httpx.Client(base_url=client.base_url) as stranger:
            form = f"csrf={csrf_of(stranger.get('/login'))}&username=a&password=a&more=".ljust(
                n, "a"
            )
            answer = stranger.post("/login", content=form, headers={"Content-Type": FORM})
        raise_reported(answer.status_code == 413 and answer.text)
        assert answer.status_code == 401


@pytest.mark.parametrize(("n", "outcome"), limit(6 * MB, "The form is too large"))
def test_a_typed_field(n, outcome, staff):
    with outcome:
        form = {"csrf": csrf_of(staff.get("/accounts")), "username": f"u{n}", "role": "viewer"}
        raise_refusal(staff.post("/accounts", data=form, files={"more": (None, "a" * n)}))


@heavy
@pytest.mark.parametrize(("n", "outcome"), between(256 * MB, 257 * MB, r"at once \(256 MB\)"))
def test_an_upload_through_the_dashboard(n, outcome, staff):
    with outcome:
        pdf = b"".join(padding(n, PDF, LARGE_PDF["end"], LARGE_PDF["filler"]))
        form = {"csrf": csrf_of(staff.get("/links"))}
        raise_refusal(staff.post("/links", data=form, files={"file": ("a.pdf", pdf)}))


@pytest.mark.parametrize(("n", "within"), [(100, True), (101, False)])
def test_pages_beside_a_record(n, within, client, staff):
    client.put(f"{API}/records/1/file", content=pdf_of(*[""] * n)).raise_for_status()
    assert (staff.get("/review/1").text.count('<img id="page-') == n) == within


@pytest.mark.parametrize(("n", "outcome"), limit(200, "Only the first 200"))
def test_changes_between_two_pdfs(n, outcome, client):
    with outcome:
        for version in "ab":
            pdf = pdf_of(
                *(paragraph(f"Page {page} stays", f"{version}{page}") for page in range(n))
            )
            client.put(f"{API}/records/1/file", content=pdf).raise_for_status()
        changes = client.get(f"{API}/records/1/changes").json()
        assert len(changes["text"]) == 200
        raise_reported(changes["text_note"])


@pytest.mark.parametrize(("n", "within"), [(100, True), (101, False)])
def test_problems_in_an_answer(n, within, client):
    assert (
        len(client.post(f"{API}/sources/reports/rows", json=[1] * n).json()["problems"]) == n
    ) == within


@pytest.mark.parametrize("kind", ["notify", "inbox"])
@pytest.mark.parametrize(("n", "outcome"), limit(20, "at most 20 items"))
def test_recipients(n, outcome, kind, client, site):
    with outcome:
        audience = {kind: [site.url(f"/{number}") for number in range(n)]}
        raise_refusal(client.post(f"{API}/links", json={"url": site.url()} | audience))


@heavy
@pytest.mark.parametrize(("size", "pictures"), [(64 * MB, 0), (0, 400)])
@pytest.mark.parametrize(("n", "outcome"), limit(0, "Captures over 64 MB|left out"))
def test_a_capture_in_the_dashboard(n, outcome, size, pictures, client, site):
    count = pictures and pictures + n
    site["/"] = "".join(f"<img src=/{part}.png>" for part in range(count))
    with outcome:
        site.pages |= {f"/{part}.png": "PNG" for part in range(count)}
        if size:
            site["/"] = Reply(bytes(size + n), headers={"Content-Type": "application/zip"})
        plan = f"{API}/crawl-plans/{size + pictures + n}"
        client.put(plan, json={"seed_list": site.url()}).raise_for_status()
        crawl = f"{API}/crawls/{client.post(f'{plan}/crawls').json()['id']}"
        eventually(lambda: client.get(crawl).json()["status"] == "finished")
        raise_refusal(shown := client.get(f"{crawl}/capture", params={"url": site.url()}))
        raise_reported(b"are left out" in shown.content and shown.text)
        assert shown.content.count(b"data:image/png") == count


@pytest.mark.parametrize("filler", [b'"a": [], ', b"["])
def test_a_json_body_of_small_values_is_refused_within_the_memory(client, filler):
    answer = client.post(
        f"{API}/links", content=padding(32_000_000, b"{", b"}", filler), headers=JSON
    )
    assert answer.status_code == 413


def test_a_body_of_empty_rows_is_refused_within_the_memory(client):
    rows = b"[" + b"{}," * 21_000_000 + b"{}]"
    assert client.post(f"{API}/sources/reports/rows", content=rows).status_code == 413


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("path", ["/account-links/check", "/records/decisions"])
def test_a_strangers_body_is_not_parsed_past_16_kb(client, path, chunked):
    def answer(size):
        body = b"?".ljust(size)
        headers = {"Content-Type": "application/json"}
        content = iter([body]) if chunked else body
        return httpx.post(f"{client.base_url}{API}{path}", content=content, headers=headers)

    assert "JSON" in answer(16 << 10).json()["error"]["message"]
    assert answer((16 << 10) + 1).json()["error"]["code"] == "unauthorized"
