"""One request for a page: who asks, their form, their API, and the ways to answer."""

import base64
import hmac
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlencode

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from accessio.services.dashboard.client import Api
from accessio.services.dashboard.extension import SECTIONS, Place
from accessio.services.dashboard.templating import templates
from accessio.shared.api.access import SESSION_COOKIE, Forbidden, NotSignedIn
from accessio.shared.api.tokens import Scope, digest
from accessio.shared.errors import AccessioError, BadInput, NotFound, TooLarge

NOTICE_COOKIE = "accessio_notice"
NO_PAGE = "There is no page at this address."
LARGEST_FORM = 257 << 20
LARGEST_PUBLIC_FORM = 16 << 10
LARGEST_FIELD = 6 << 20

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "frame-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ERROR_HEADINGS = {403: "You cannot do that", 404: "Not found", 409: "Someone was quicker"}


class Notice(msgspec.Struct):
    """Shown once, on the next page."""

    text: str
    undo: str = ""  # the decisions that its button takes back


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.query = request.query_params
        self.form = FormData()
        self._refused = False
        self.user: dict[str, Any] | None = None
        # Before the log-in, the cookie holds a random value for the form's token to depend on.
        self._secret = request.cookies.get(SESSION_COOKIE, "")
        if not (self._secret.isascii() and self._secret.replace("-", "_").isidentifier()):
            self._secret = f"visitor_{secrets.token_urlsafe(24)}"
        self.api = Api.of_installation(request, self._secret)
        self.accounts = Api.in_process(request, self._secret)

    @property
    def csrf(self) -> str:
        return digest(f"form {self._secret}")

    def may(self, scope: Scope) -> bool:
        return self.user is not None and scope in self.user["scopes"]

    def require(self, scope: Scope) -> None:
        """For a page with nothing but a form. The API checks every change again."""
        if not self.may(scope):
            raise Forbidden(scope)

    def text(self, name: str) -> str:
        """A field of the posted form, trimmed."""
        return self.verbatim(name).strip()

    def verbatim(self, name: str) -> str:
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def texts(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def shown(self, name: str, value: object) -> object:
        """What a field shows: after a refusal what was typed, so that nothing is lost."""
        return self.verbatim(name) if self._refused and name in self.form else value

    def file(self, name: str) -> UploadFile:
        upload = self.form.get(name)
        if not isinstance(upload, UploadFile) or not upload.filename:
            raise BadInput("Choose a file first.")
        return upload

    async def chunks(self, name: str) -> AsyncIterator[bytes]:
        """An uploaded file, as the `content` of an API call."""
        while chunk := await self.file(name).read(1 << 20):
            yield chunk

    def here(self, **changes: object) -> str:
        """This page's address with some parameters changed. None removes one."""
        return address(self.request.url.path, {**self.query, **changes})

    def fragment(self, template: str, /, **values: Any) -> Markup:
        ui = templates.get_template("ui.html").make_module({"visit": self})
        return Markup(templates.get_template(template).render(values, visit=self, ui=ui))

    async def page(
        self, template: str, /, error: AccessioError | None = None, **values: Any
    ) -> Response:
        """With `error`, the page shows it at the top and takes its status."""
        if error and error.http_status == 401 and self.user:
            raise error
        self._refused = error is not None
        html = self.fragment(
            template,
            navigation=await self._navigation(),
            notice=self._notice(),
            error=error and _in_plain_words(error),
            **values,
        )
        response = HTMLResponse(
            html.encode(errors="replace"), error.http_status if error else 200, HEADERS
        )
        if NOTICE_COOKIE in self.request.cookies:
            response.delete_cookie(NOTICE_COOKIE)
        if self._secret != self.request.cookies.get(SESSION_COOKIE):
            self.set_cookie(response, SESSION_COOKIE, self._secret)
        return response

    async def panels(self, place: Place, subject: Any) -> list[Markup]:
        drawn = []
        for panel in (panel for section in SECTIONS for panel in section.panels):
            if panel.place == place:
                try:
                    drawn.append(await panel.draw(self, subject))
                except AccessioError as error:
                    note = Markup('<p class="muted">Part of this page is missing. {}</p>')
                    drawn.append(note.format(str(error)))
        return [html for html in drawn if html]

    def redirect(self, path: str, notice: str = "", undo: str = "") -> Response:
        """To a page of the dashboard, and never to another site."""
        is_local = path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
        response = RedirectResponse(path if is_local else "/", 303, HEADERS)
        if notice:
            packed = base64.urlsafe_b64encode(msgspec.json.encode(Notice(notice[:300], undo)))
            self.set_cookie(response, NOTICE_COOKIE, packed.decode())
        return response

    def set_cookie(self, response: Response, name: str, value: str) -> None:
        public = self.request.app.state.context.settings.public_url or ""
        url = self.request.url
        secure = url.scheme == "https" or public.startswith(f"https://{url.hostname}")
        response.set_cookie(name, value, httponly=True, samesite="lax", secure=secure)

    def _notice(self) -> Notice | None:
        with suppress(ValueError, msgspec.DecodeError):
            packed = base64.urlsafe_b64decode(self.request.cookies.get(NOTICE_COOKIE, ""))
            return msgspec.json.decode(packed, type=Notice)
        return None

    async def _navigation(self) -> list[dict[str, Any]]:
        shown = []
        for entry in (entry for section in SECTIONS for entry in section.entries):
            if self.may(entry.scope):
                count = 0
                with suppress(AccessioError):
                    count = await entry.count(self) if entry.count else 0
                own = tuple(f"{path}/" for path in (entry.path, *entry.also_covers))
                current = f"{self.request.url.path}/".startswith(own)
                shown.append(
                    {"label": entry.label, "path": entry.path, "count": count, "current": current}
                )
        return shown

    async def read_form(self) -> None:
        """Take the posted form, if it came from one of our own pages."""
        request = self.request
        limit = LARGEST_FORM if self.user else LARGEST_PUBLIC_FORM
        if (
            "transfer-encoding" in request.headers
            or int(request.headers.get("content-length", 0)) > limit
        ):
            most = "256 MB" if self.user else "16 KB"
            raise TooLarge(f"That is more than the dashboard takes at once ({most}).")
        self.form = await request.form(max_files=4, max_fields=2000, max_part_size=LARGEST_FIELD)
        from_here = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        if not (from_here and hmac.compare_digest(digest(self.text("csrf")), digest(self.csrf))):
            raise StaleForm(
                "This form is out of date, and nothing was changed. Open the page again."
            )


class StaleForm(BadInput):
    code = "stale_form"
    http_status = 403


def address(path: str, query: Mapping[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def _in_plain_words(error: AccessioError) -> str:
    if error.code == Forbidden.code:
        return "Your account's role does not allow this. An administrator can change your role."
    return str(error)


class _PageRoute(APIRoute):
    """Checks the log-in and the form's token before any page, and answers errors with a page."""

    needs_login = True

    def get_route_handler(self) -> Callable[[Request], Any]:
        handler: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def answer(request: Request) -> Response:
            visit = request.state.visit = Visit(request)
            try:
                if self.needs_login:
                    visit.user = await visit.accounts.get("/me")
                if request.method not in ("GET", "HEAD"):
                    await visit.read_form()
                return await handler(request)
            except RequestValidationError:
                return await error_page(visit, NotFound(NO_PAGE))
            except HTTPException as error:
                return await error_page(visit, BadInput(f"The form cannot be read: {error.detail}"))
            except AccessioError as error:
                if error.code != NotSignedIn.code:
                    return await error_page(visit, error)
                wanted = visit.here() if request.method == "GET" else None
                return visit.redirect(
                    address("/login", {"next": None if wanted == "/" else wanted})
                )
            finally:
                await visit.form.close()

        return answer


class _PublicRoute(_PageRoute):
    needs_login = False


async def error_page(visit: Visit, error: AccessioError) -> Response:
    heading = _ERROR_HEADINGS.get(error.http_status, "That did not work")
    return await visit.page("error.html", error, heading=heading)


async def unknown_address(request: Request) -> Response:
    visit = Visit(request)
    with suppress(AccessioError):
        visit.user = await visit.accounts.get("/me")
    return await error_page(visit, NotFound(NO_PAGE))


def page_router(*, public: bool = False) -> APIRouter:
    return APIRouter(route_class=_PublicRoute if public else _PageRoute, include_in_schema=False)


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


Staff = Annotated[Visit, Depends(_visit)]
