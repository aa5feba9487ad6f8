"""Routers for public pages."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from accessio.shared.api.notices import is_from_browser
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.public.pages import public_page

READ = ["GET", "HEAD"]
_HEADINGS = {403: "Not open to the public", 404: "Not found", 410: "Withdrawn"}
_OUT_OF_ORDER = "This cannot be shown just now. Please try again later."


def page_router(
    package: str = "accessio.shared.public", error_template: str = "public/error.html"
) -> APIRouter:
    """A person gets an error as a page. A program gets it as everywhere else."""

    def error_page(request: Request, error: AccessioError) -> Response:
        status, settings = error.http_status, request.app.state.context.settings
        values = {
            "heading": _HEADINGS.get(status) or HTTPStatus(status).phrase,
            "message": str(error) if isinstance(error, BadInput) else _OUT_OF_ORDER,
            "error": error,
        }
        return public_page(settings, package, error_template, values, status=status)

    class PageRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Any]:
            handle = super().get_route_handler()

            async def answer(request: Request) -> Response:
                try:
                    return await handle(request)
                except AccessioError as error:
                    if not is_from_browser(request):
                        raise
                    return error_page(request, error)

            return answer

    return APIRouter(include_in_schema=False, route_class=PageRoute)
