"""Clears away the pages that were kept for pointing at."""

from accessio.services.harvester.suggest.pages import drop_old_pages
from accessio.shared.context import Context


async def drop_pages(context: Context) -> None:
    await drop_old_pages(context.store)
