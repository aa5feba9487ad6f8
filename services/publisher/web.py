"""What the publisher's routes have in common."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from accessio.services.publisher.addresses import EVERYTHING, Addresses
from accessio.shared.api.notices import is_from_browser
from accessio.shared.api.web import Ctx
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.public.pages import public_page

PACKAGE = "accessio.services.publisher"
READ = ["GET", "HEAD"]
HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}
_HEADINGS = {403: "Not open to the public", 404: "Not found", 410: "Withdrawn"}
_OUT_OF_ORDER = "This cannot be shown just now. Please try again later."


async def _addresses(request: Request, context: Ctx) -> Addresses:
    return Addresses(context.settings.public_url or str(request.base_url), context.settings)


Here = Annotated[Addresses, Depends(_addresses)]


class _PageRoute(APIRoute):
    """A person gets an error as a page. A program gets it as everywhere else."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                return await handle(request)
            except AccessioError as error:
                if not is_from_browser(request):
                    raise
                status = error.http_status
                values = {
                    "heading": _HEADINGS.get(status) or HTTPStatus(status).phrase,
                    "message": str(error) if isinstance(error, BadInput) else _OUT_OF_ORDER,
                    "error": error,
                }
                return page(request.app.state.context, "error.html", values, status=status)

        return answer


def page_router() -> APIRouter:
    return APIRouter(include_in_schema=False, route_class=_PageRoute)


def page(
    context: Context,
    template: str,
    values: Mapping[str, Any],
    headers: Mapping[str, str] | None = None,
    status: int = 200,
) -> Response:
    return public_page(context.settings, PACKAGE, template, values, status=status, headers=headers)


def discovery(here: Addresses) -> str:
    """A `Link`, by which a harvester finds the lists from any page or file."""
    return f'<{here.document(EVERYTHING, "capabilitylist")}>; rel="resourcesync"'
