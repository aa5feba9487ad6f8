"""Who may call what. A new route needs `read` to look and `admin` to change, unless listed here."""

import re

import httpx
import pytest

from accessio import assembly
from accessio.server import monitoring, routes
from tests.support.installation import Installation
from tests.support.site import Site
from tests.support.staff import add_account
from tests.system.guards.holdings import HELD, SECRET, stock

OPEN = """
    GET /healthz /readyz /openapi.json
    GET /published/* /.well-known/resourcesync /oai /robots.txt /sitemap*.xml /memento/* /ldn
    GET /ark:* /replay/*
    POST /oai
    OPTIONS /inbox/
    GET /login /login/campus* /welcome /static/*
    POST /login /welcome /api/v1/sessions /api/v1/account-links/*
"""
# Below /api/v1, except for the inbox.
NEEDS = {
    "push": "POST /sources/*/rows /sources/*/uploads* /webhooks/webscraper /inbox /inbox/",
    "push review": "POST /link-documents /links",
    "read": """
        POST /crawl-plans/check
        PUT /me/password
        DELETE /sessions/current
    """,
    "review": """
        POST /records/* /name-matches /alerts/*/dismiss /messages/retry /harvests/*/runs
        POST /sources/*/pause /sources/*/resume /sources/*/runs /sources/*/hold/*
        POST /link-documents/* /links/* /link-deliveries/*
        PATCH /records/* /link-documents/* /links/*
        POST /destinations/*/batches /sources/*/dismissed-doubts
        DELETE /sources/*/dismissed-doubts
        GET /destinations/*/files.zip
        POST /batches*
        POST /additions/*
        PUT /records/*/file
        DELETE /name-matches/* /links/*
    """,
    "admin": """
        GET /users /tokens /subscriptions /notices /account-log /takedowns /pages/*
        GET /capture-takedowns
    """,
}
ADMINISTRATORS_PAGES = """
    GET /accounts /accounts/tokens /alerts/recipients /alerts/log /exchange/new /add-source*
    GET /crawls/takedowns
    GET /crawls/new /crawls/lists/*/edit /sources/*/edit* /sources/*/mend /sources/*/history
    GET /exchange/new-destination /exchange/destinations/*/edit /accounts/log
"""
GRANTS = {
    "read": "read",
    "review": "read review",
    "push": "push",
    "admin": "read review push admin",
}
ROLES = {"viewer": "read", "reviewer": "review", "administrator": "admin"}


def listed(listing, method, path):
    method = "GET" if method == "HEAD" else method
    return any(
        re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), path)
        for line in listing.strip().splitlines()
        for pattern in line.split()[1:]
        if line.split()[0] == method
    )


def needs(method, path):
    for scopes, listing in NEEDS.items():
        if listed(listing, method, path.removeprefix("/api/v1")):
            return set(scopes.split())
    return {"read" if method in ("GET", "HEAD") else "admin"}


def routes_of(router):
    for route in router.routes:
        if included := getattr(route, "original_router", None):
            yield from routes_of(included)
        else:
            yield from ((method, route.path, route) for method in route.methods)


ROUTES = [
    found
    for router in (monitoring.router, *routes.routers(assembly.SERVICES))
    for found in routes_of(router)
]
CLOSED = [(method, path, route) for method, path, route in ROUTES if not listed(OPEN, method, path)]
PAGES = [(method, path) for method, path, route in CLOSED if hasattr(route, "needs_login")]
CALLS = [(method, path) for method, path, _ in CLOSED if (method, path) not in PAGES]


def filled(path, missing=False):
    held = {} if missing else HELD
    return re.sub(r"\{(\w+)[^}]*\}", lambda m: held.get(m[1], "999" if missing else "1"), path)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Site() as site, Installation(tmp_path_factory.mktemp("routes")).serve() as client:
        stock(client, site)
        client.site = site
        yield client


@pytest.fixture
def visitor(client):
    with httpx.Client(base_url=client.base_url, timeout=60) as visitor:
        yield visitor


def test_the_walk_has_every_described_route(visitor):
    described = visitor.get("/openapi.json").json()["paths"]
    walked = {(method, path.replace(":path", "")) for method, path, _ in ROUTES}
    assert {(m.upper(), path) for path in described for m in described[path]} <= walked
    assert len(CALLS) > 100 and len(PAGES) > 80


@pytest.mark.parametrize("token", [None, "acc_unknown"])
def test_a_stranger_gets_only_what_is_open(visitor, token):
    if token:
        visitor.headers["Authorization"] = f"Bearer {token}"
        visitor.cookies["accessio_session"] = "ses_unknown"
    answers = {(m, path): visitor.request(m, filled(path)) for m, path, _ in ROUTES}
    assert [call for call in CALLS if answers[call].status_code != 401] == []
    assert [
        p for p in PAGES if not answers[p].headers.get("location", "").startswith("/login")
    ] == []
    assert [route for route, answer in answers.items() if answer.is_server_error] == []


def test_open_routes_show_only_what_is_approved(client, visitor):
    for suffix in ("", ".xml", ".html", ".pdf", ".dc.xml", ".jsonld", ".ttl"):
        assert visitor.get(f"/published/records/1{suffix}").status_code == 200
        assert visitor.get(f"/published/records/2{suffix}").status_code == 404
    for path in ("/published/resourcelist.xml", "/published/changelist.xml", "/sitemap.xml"):
        assert set(re.findall(r"records/(\d+)", visitor.get(path).text)) == {"1"}
    assert visitor.get("/oai?verb=ListRecords&metadataPrefix=mods").text.count("<header") == 1
    for form in ("timegate", "timemap", "20200101000000", "20200101000000.warc.gz"):
        path = f"/memento/{form}/{client.site.url('/cited')}"
        assert (client.get(path).is_error, visitor.get(path).status_code) == (False, 404)


@pytest.mark.parametrize("caller", [*GRANTS, *ROLES])
def test_each_scope_and_role_may_call_just_its_own(client, visitor, caller):
    if caller in ROLES:
        token = add_account(client, caller, caller)
    else:
        token = client.post("/api/v1/tokens", json={"name": "walk", "scopes": [caller]})
        token = token.json()["token"]
    visitor.headers["Authorization"] = f"Bearer {token}"
    granted, wrong = set(GRANTS[ROLES.get(caller, caller)].split()), {}
    for method, path in sorted(CALLS, key=lambda call: "sessions" in call[1]):
        allowed = bool(needs(method, path) & granted)
        # An allowed change is aimed at nothing, so that the holdings stay as they are.
        status = visitor.request(method, filled(path, allowed and method != "GET")).status_code
        if status >= 500 or status == 401 or (status == 403) == allowed:
            wrong[method, path] = status
    assert wrong == {}


def test_no_route_or_page_shows_a_secret(client, visitor):
    visitor.cookies["accessio_session"] = add_account(client, "curious", "administrator")
    secrets = (SECRET, "scrypt$", client.headers["Authorization"].split()[1])
    assert any(seen.headers["X-Key"] == SECRET for seen in client.site.requests)
    for path in {path for method, path, _ in ROUTES if method == "GET"}:
        text = visitor.get(filled(path)).text
        assert not any(secret in text for secret in secrets), path


def test_a_session_cookie_changes_nothing_through_the_api(client, visitor):
    visitor.cookies["accessio_session"] = add_account(client, "cookie", "administrator")
    changes = [(method, path) for method, path in CALLS if method not in ("GET", "HEAD")]
    assert {visitor.request(m, filled(path)).status_code for m, path in changes} == {401}


@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_just_its_own_pages(client, visitor, role):
    visitor.cookies["accessio_session"] = add_account(client, f"{role} at a desk", role)
    form = {"csrf": re.search(r'name="csrf" value="(\w+)"', visitor.get("/password").text)[1]}
    form, wrong = form | {"action": "approve"}, {}
    for method, path in sorted(PAGES, key=lambda page: page[1] == "/logout"):
        if method == "GET":
            status = visitor.get(filled(path)).status_code
            barred = role != "administrator" and listed(ADMINISTRATORS_PAGES, method, path)
            barred |= role == "viewer" and path == "/batches/new"
            right = status < 500 and (status == 403) == barred
        else:
            assert visitor.post(filled(path)).status_code == 403, f"{path} takes a forged form"
            status = visitor.post(filled(path, missing=role != "viewer"), data=form).status_code
            right = status < 500 and (status >= 400 or role != "viewer" or path == "/logout")
        if not right:
            wrong[method, path] = status
    assert wrong == {}
