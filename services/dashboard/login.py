"""The pages that answer without a log-in."""

from fastapi import Response

from accessio.services.dashboard.client import Refused
from accessio.services.dashboard.visits import Staff, Visit, page_router
from accessio.shared.api.access import SESSION_COOKIE
from accessio.shared.errors import AccessioError, BadInput

router = page_router(public=True)


def signed_in(visit: Visit, session: dict[str, str], path: str, notice: str = "") -> Response:
    response = visit.redirect(path, notice)
    visit.set_cookie(response, SESSION_COOKIE, session["token"])
    return response


def chosen_password(visit: Visit) -> str:
    if visit.verbatim("password") != visit.verbatim("again"):
        raise BadInput("The two passwords differ. Type the same one twice.")
    return visit.verbatim("password")


@router.get("/login")
async def login_page(visit: Staff) -> Response:
    return await visit.page("accounts/login.html")


@router.post("/login")
async def log_in(visit: Staff) -> Response:
    login = {"username": visit.text("username"), "password": visit.verbatim("password")}
    try:
        session = await visit.accounts.post("/sessions", login)
    except Refused as error:
        return await visit.page("accounts/login.html", error)
    return signed_in(visit, session, visit.query.get("next", "/"))


@router.get("/welcome")
async def welcome_page(visit: Staff) -> Response:
    return await _welcome(visit)


@router.post("/welcome")
async def use_link(visit: Staff) -> Response:
    try:
        use = {"link": visit.query.get("link", ""), "username": visit.text("username")}
        session = await visit.accounts.post(
            "/account-links/use", use | {"password": chosen_password(visit)}
        )
    except AccessioError as error:
        return await _welcome(visit, error)
    return signed_in(visit, session, "/", "Welcome. Your account is ready.")


async def _welcome(visit: Visit, error: AccessioError | None = None) -> Response:
    holder = await visit.accounts.post(
        "/account-links/check", {"link": visit.query.get("link", "")}
    )
    return await visit.page("accounts/welcome.html", error, username=holder["username"])
