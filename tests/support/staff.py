"""A member of staff at the dashboard, in Chromium."""

import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from accessio.shared.browser import find_chromium
from tests.support.tools import node_tool

PASSWORD = "shelf mark ledger"
DESKTOP, TABLET = {"width": 1360, "height": 860}, {"width": 768, "height": 1024}
# Pages as they pass `check` are saved here, when the variable names a folder.
SCREENSHOTS = os.environ.get("SCREENSHOTS")
PATIENCE = 60_000

expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


@contextmanager
def visitor(browser, client):
    """A page that fails the test if it breaks, is refused by its policy, or calls another host."""
    origin = str(client.base_url).rstrip("/")
    context = browser.new_context(base_url=origin, viewport=DESKTOP, locale="en-US")
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "dialog",
        lambda d: d.accept() if d.type == "confirm" else (faults.append(d.message), d.accept()),
    )
    page.on(
        "console",
        lambda m: (
            "Content Security" in m.text
            and "/copy" not in m.location["url"]
            and faults.append(m.text)
        ),
    )
    page.on("response", lambda r: r.status == 500 and faults.append(f"500 from {r.url}"))
    context.route(
        lambda url: not url.startswith(origin),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    try:
        yield page
    finally:
        context.close()
    assert not faults, faults


def add_account(client, username, role):
    """Returns a session's token."""
    path = client.post("/api/v1/users", json={"username": username, "role": role}).json()["path"]
    use = {"link": path.partition("=")[2], "password": PASSWORD}
    return client.post("/api/v1/account-links/use", json=use).json()["token"]


@contextmanager
def logged_in(browser, client, role="administrator", username=None):
    """The page of a new account. `client` is what `installation.serve()` yields."""
    count = len(client.get("/api/v1/users").json()["items"])
    token = add_account(client, username or f"{role} {count + 1}", role)
    with visitor(browser, client) as page:
        cookie = {"name": "accessio_session", "value": token, "httpOnly": True}
        page.context.add_cookies([cookie | {"url": str(client.base_url)}])
        yield page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, label, name, text):
    page.get_by_label(label).set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


def check(page, name):
    """No serious fault by axe-core, and no sideways scrolling at a tablet's width."""
    page.wait_for_load_state()
    _save(page, name)
    page.evaluate((node_tool("axe", "axe-core@4.10.3") / "axe-core/axe.min.js").read_text())
    options = {"iframes": False, "preload": False, "resultTypes": ["violations"]}
    found = page.evaluate("options => axe.run(options).then(r => r.violations)", options)
    serious = [
        (fault["id"], [node["html"][:200] for node in fault["nodes"][:3]])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]
    assert not serious, f"{name}: {serious}"
    page.set_viewport_size(TABLET)
    _save(page, f"{name}-tablet")
    assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"], name
    page.set_viewport_size(DESKTOP)


def _save(page, name):
    if SCREENSHOTS:
        page.screenshot(path=Path(SCREENSHOTS, f"{name}.png"), full_page=True, caret="initial")
