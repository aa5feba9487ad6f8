from playwright.sync_api import expect

from tests.support.staff import PASSWORD, check, logged_in, visitor


def log_in(page, username, password):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_a_colleague_is_invited_chooses_a_password_and_is_switched_off(browser, client):
    with logged_in(browser, client) as admin, visitor(browser, client) as page:
        admin.goto("/accounts")
        admin.get_by_label("User name").fill("Serials Desk")
        admin.get_by_role("button", name="Add and make a link").click()
        link = admin.get_by_label("One-time link").input_value()
        check(admin, "accounts")

        page.goto(link)
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Your account is ready")
        assert page.goto("/accounts").status == 403
        check(page, "forbidden")
        assert page.goto(link).status == 404

        page.goto("/password")
        page.get_by_role("button", name="Log out").click()
        page.goto("/password")
        log_in(page, "serials desk", "not the password")
        expect(page.get_by_role("alert")).to_contain_text("wrong")
        check(page, "login-error")
        log_in(page, " SERIALS desk", PASSWORD)
        expect(page.get_by_role("heading", level=1)).to_have_text("Your account")
        check(page, "password")

        admin.get_by_role("button", name="Switch off serials desk").click()
        expect(admin.get_by_role("status")).to_contain_text("switched off")
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_have_text("Log in")


def test_a_token_is_shown_once_and_keeps_to_its_scope(browser, client):
    with logged_in(browser, client) as page:
        page.goto("/accounts/tokens")
        page.get_by_label("Who or what").fill("Repository")
        page.get_by_role("button", name="Make the token").click()
        token = page.get_by_label("Token", exact=True).input_value()
        check(page, "tokens")
        bearer = {"Authorization": f"Bearer {token}"}
        assert client.get("/api/v1/me", headers=bearer).json()["scopes"] == ["read"]
        assert client.get("/api/v1/users", headers=bearer).status_code == 403
        page.goto("/accounts/tokens")
        assert token not in page.content()
        page.get_by_role("button", name="Revoke Repository").click()
        expect(page.get_by_role("status")).to_contain_text("revoked")
        assert "Repository" not in client.get("/api/v1/tokens").text
