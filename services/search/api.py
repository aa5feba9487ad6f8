"""The REST route by which staff search."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from accessio.answers import SearchHit
from accessio.services.search.answers import Question, search
from accessio.services.search.entries import Facet
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx, Limit, Page
from accessio.shared.errors import BadInput
from accessio.shared.records.access import Audience

router = APIRouter(prefix=API, tags=["search"])


class SearchResults(Page[SearchHit]):
    total: int
    facets: dict[str, dict[str, int]]
    waiting: int = Field(description="Records that are not in the index yet.")
    unread: int = Field(description="Records with a file or scanned page that was not read.")


async def _filters(
    source: str = "", year: str = "", name: str = "", subject: str = "", language: str = ""
) -> dict[Facet, str]:
    given = zip(Facet, (source, year, name, subject, language), strict=True)
    return {facet: value for facet, value in given if value}


Filters = Annotated[dict[Facet, str], Depends(_filters)]


@router.get("/search")
async def search_records(
    context: Ctx,
    _: Reader,
    filters: Filters,
    q: Annotated[str, Query(description='Words, "a phrase", this OR that, -without')] = "",
    after: str = "",
    limit: Limit = 10,
) -> SearchResults:
    offset = offset_in(after or "0")
    if offset is None:
        raise BadInput("`after` takes the `next` of the page before")
    answer = await search(context, Question(q, Audience.STAFF, filters, offset, limit))
    return SearchResults(
        items=[SearchHit(**hit.plain()) for hit in answer.hits],
        next=str(offset + limit) if offset + limit < answer.total else None,
        total=answer.total,
        facets={facet.value: counts for facet, counts in answer.facets.items()},
        waiting=answer.waiting,
        unread=answer.unread,
    )


def offset_in(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None
