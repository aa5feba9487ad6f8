"""The transformer turns rows and a template into drafts with MODS."""

from accessio.services.transformer import brought, handlers
from accessio.shared.queue.messages.bringing import ItemsFound
from accessio.shared.queue.messages.pipeline import RefillDraft, RemakeDrafts, RowsFound
from accessio.shared.service import Handler, Routers, Service


def _routers() -> Routers:
    from accessio.services.transformer.refine.api import router as refine

    return [refine]


SERVICE = Service(
    routers=_routers,
    handlers=[
        Handler(RowsFound, handlers.transform, batch=200, concurrency=2),
        Handler(RemakeDrafts, handlers.remake_drafts),
        Handler(ItemsFound, brought.draft_items, batch=10, concurrency=2),
        Handler(RefillDraft, handlers.refill_drafts, batch=50, concurrency=2),
    ],
)
