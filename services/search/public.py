"""The public's search page."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from accessio.services.search.answers import Question, search
from accessio.services.search.api import Filters, offset_in
from accessio.shared.api.web import Ctx
from accessio.shared.public.campus import is_on_campus
from accessio.shared.public.pages import public_page
from accessio.shared.records.access import Audience
from accessio.shared.records.browsing import with_thumbnails
from accessio.shared.records.mods.choices import LANGUAGES
from accessio.shared.search.marks import marked_pieces
from accessio.shared.sources.saved import names_by_id

router = APIRouter(include_in_schema=False)

HITS = 10


@router.api_route("/published/search", methods=["GET", "HEAD"])
async def search_page(
    request: Request, context: Ctx, filters: Filters, q: str = "", after: str = ""
) -> Response:
    settings, offset = context.settings, offset_in(after) or 0
    on_campus = is_on_campus(request, settings)
    audience = Audience.CAMPUS if on_campus else Audience.PUBLIC
    answer = await search(context, Question(q, audience, filters, offset, HITS))

    def address(**changes: object) -> str:
        values = {"q": q, **{facet.value: value for facet, value in filters.items()}, **changes}
        return "search?" + urlencode({name: value for name, value in values.items() if value})

    values = {
        "sources": await context.database.read(names_by_id) if answer.total else {},
        "pictured": await context.database.read(
            with_thumbnails, [h.id for h in answer.hits if h.id]
        ),
        "languages": LANGUAGES,
        "q": q,
        "filters": filters,
        "answer": answer,
        "offset": offset,
        "step": HITS,
        "address": address,
        "pieces": marked_pieces,
    }
    # Or a cache could pass on what only the campus may read.
    headers = {"Cache-Control": "private, no-store"} if on_campus else {}
    return public_page(settings, "accessio.services.search", "search.html", values, headers=headers)
