"""The page into which a dead link is pasted."""

from fastapi import Response

from accessio.services.publisher.finding.finders import copies_of
from accessio.services.publisher.web import READ, page, page_router
from accessio.shared.api.web import Ctx
from accessio.shared.db.database import storable
from accessio.shared.public.address_keys import LONGEST_PASTED, readings, words_in
from accessio.shared.public.links import ROOT

router = page_router()


@router.api_route(ROOT + "/find", methods=READ)
async def find_copy(context: Ctx, url: str = "") -> Response:
    """It never asks the address itself."""
    pasted = storable(url[:LONGEST_PASTED]).strip()
    copies = await context.database.read(copies_of, pasted) if pasted else []
    address = next(iter(readings(pasted)), "")
    values = {"pasted": pasted, "copies": copies, "address": address, "words": words_in(address)}
    return page(context, "find.html", values, status=404 if pasted and not copies else 200)
