"""What the publisher's routes have in common."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from accessio.services.publisher.addresses import EVERYTHING, Addresses
from accessio.shared.api.web import Ctx
from accessio.shared.context import Context
from accessio.shared.public import routing
from accessio.shared.public.pages import public_page
from accessio.shared.public.routing import READ as READ

PACKAGE = "accessio.services.publisher"
HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}


async def _addresses(request: Request, context: Ctx) -> Addresses:
    return Addresses(context.settings.public_url or str(request.base_url), context.settings)


Here = Annotated[Addresses, Depends(_addresses)]


def page_router() -> APIRouter:
    """Its page for errors also shows tombstones."""
    return routing.page_router(PACKAGE, "error.html")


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
