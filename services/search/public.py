"""The public's search page."""

from collections.abc import Iterator
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from accessio.services.search.answers import Hit, Question, search
from accessio.services.search.api import Filters, offset_in
from accessio.services.search.entries import Audience
from accessio.shared.api.web import Ctx
from accessio.shared.public.pages import public_page
from accessio.shared.sources.saved import names_by_id

router = APIRouter(include_in_schema=False)

HITS = 10


@router.api_route("/published/search", methods=["GET", "HEAD"])
async def search_page(context: Ctx, filters: Filters, q: str = "", after: str = "") -> Response:
    settings, offset = context.settings, offset_in(after) or 0
    answer = await search(context, Question(q, Audience.PUBLIC, filters, offset, HITS))

    def address(**changes: object) -> str:
        values = {"q": q, **{facet.value: value for facet, value in filters.items()}, **changes}
        return "search?" + urlencode({name: value for name, value in values.items() if value})

    values = {
        "sources": await context.database.read(names_by_id) if answer.total else {},
        "q": q,
        "filters": filters,
        "answer": answer,
        "offset": offset,
        "step": HITS,
        "address": address,
        "pieces": _pieces,
    }
    return public_page(settings, "accessio.services.search", "search.html", values)


def _pieces(hit: Hit) -> Iterator[tuple[str, str]]:
    """Of the snippet: each stretch of plain text, and the match that follows it."""
    at = 0
    for start, end in hit.marks:
        yield hit.snippet[at:start], hit.snippet[start:end]
        at = end
    yield hit.snippet[at:], ""
