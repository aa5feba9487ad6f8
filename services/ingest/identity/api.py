"""The REST route that ends a source's quarantine, which users know as a hold."""

from typing import Literal

from fastapi import APIRouter

from accessio.services.ingest.identity.quarantine import end_quarantine
from accessio.shared.api.access import Reviewer
from accessio.shared.api.web import API, Count, Ctx

router = APIRouter(prefix=API, tags=["sources"])


@router.post("/sources/{source_id}/hold/{decision}")
async def resolve_hold(
    context: Ctx, _: Reviewer, source_id: str, decision: Literal["accept", "discard"]
) -> Count:
    """Make versions of the changes that are on hold, or pass over them."""
    accept = decision == "accept"
    return Count(count=await context.database.write(end_quarantine, source_id, accept))
