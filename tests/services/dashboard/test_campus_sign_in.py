"""Signing in at the campus, in Chromium, against a real provider."""

import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.identity_provider import SECRET, identity_provider
from tests.support.installation import Installation
from tests.support.servers import free_port
from tests.support.staff import PASSWORD, add_account, check, press

HEADS, CATALOGUERS = "cn=library heads,ou=groups", "cataloguers"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("campus"), free_port()
    origin, people = f"http://127.0.0.1:{port}", folder / "people.json"
    with identity_provider(people, f"{origin}/login/campus/return") as issuer:
        installation = Installation(
            folder,
            public_url=origin,
            oidc_issuer=issuer,
            oidc_client_id="accessio",
            oidc_client_secret=SECRET,
            oidc_administrators=f"systems; {HEADS}",
            oidc_reviewers=CATALOGUERS,
        )
        with installation.serve(port=port) as client:
            client.people, client.installation = people, installation
            add_account(client, "emergency", "administrator")
            yield client


@contextmanager
def at_the_campus(browser, client, person, path="/login", **claims):
    client.people.write_text(json.dumps({person: claims}))
    with browser.new_context(base_url=str(client.base_url)) as context:
        page = context.new_page()
        page.goto(path)
        page.get_by_role("link", name="Log in with your campus account").click()
        page.get_by_label("Id").fill(person)
        press(page, "Go")
        page.wait_for_url(f"{client.base_url}/**")
        yield page


def logged(client, subject):
    entries = client.get("/api/v1/account-log", params={"subject": subject}).json()["items"]
    return [entry["action"] for entry in reversed(entries)]


def test_groups_set_the_role_at_each_sign_in(browser, client):
    def head(*groups, path="/login"):
        return at_the_campus(browser, client, "p1", path, preferred_username="Head", groups=groups)

    with head(CATALOGUERS, HEADS, path="/accounts?from=mail") as first:
        assert first.url.endswith("/accounts?from=mail")
        expect(first.get_by_role("row").filter(has_text="head")).to_contain_text("Campus")
        check(first, "accounts-campus")
        [cookie] = (c for c in first.context.cookies() if c["name"] == "accessio_session")
        own = {"Authorization": f"Bearer {cookie['value']}"}
        token = client.post("/api/v1/tokens", json={"name": "loader"}, headers=own).json()["token"]
        user = f"/api/v1/users/{client.get('/api/v1/me', headers=own).json()['user_id']}"
        assert client.post(f"{user}/link").status_code == 409
        assert client.patch(user, json={"role": "viewer"}).status_code == 409
        first.goto("/accounts/log")
        expect(first.get_by_role("row").filter(has_text="loader")).to_contain_text("By head")
        check(first, "account-log")

        with head("students") as page:
            expect(page.get_by_role("alert")).to_contain_text("none of the groups")
            check(page, "login-campus")
        first.reload()
        assert "/login" in first.url
        assert client.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).is_error

    with head(CATALOGUERS) as page:
        assert page.request.get("/api/v1/me").json()["scopes"] == ["read", "review"]
        page.goto("/password")
        expect(page.get_by_label("Current password")).to_have_count(0)
        press(page, "Log out")
    client.patch(user, json={"disabled": True}).raise_for_status()
    with head(HEADS) as page:
        expect(page.get_by_role("alert")).to_contain_text("switched off")
    assert logged(client, "head") == [
        *("added", "signed_in", "role_changed", "refused", "role_changed", "signed_in"),
        *("signed_out", "switched_off", "refused"),
    ]


def test_a_campus_name_never_opens_a_local_account(browser, client):
    with at_the_campus(
        browser, client, "p2", preferred_username="emergency", groups="systems"
    ) as page:
        assert page.request.get("/api/v1/me").json()["name"] == "emergency (campus)"
    assert "only administrator" in client.patch("/api/v1/users/1", json={"disabled": True}).text
    with at_the_campus(browser, client, "") as page:
        expect(page.get_by_role("alert")).to_contain_text("did not sign you in")
        for name, password in (
            (PASSWORD, "mixed up"),
            ("emergency", "wrong"),
            ("emergency", PASSWORD),
        ):
            page.get_by_label("User name").fill(name)
            page.get_by_label("Password").fill(password)
            press(page, "Log in")
        assert page.request.get("/api/v1/me").json()["name"] == "emergency"
    assert logged(client, "emergency")[-2:] == ["refused", "signed_in"]
    assert PASSWORD not in client.installation.run("user", "log", "--json").stdout
    assert "begin again" in client.get("/login/campus/return?code=old&state=old").text
