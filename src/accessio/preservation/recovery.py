"""A restore or rebuild, which keeps everything else out from its first step until its last."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import Connection

from accessio.preservation.completing import complete_store
from accessio.running import TAKEDOWN_WORK, drain, write_manifests
from accessio.shared.context import Context
from accessio.shared.errors import Conflict
from accessio.shared.installation import marks, refusals, unmarked
from accessio.shared.installation.position import read_state, set_state


@asynccontextmanager
async def recovering(context: Context) -> AsyncIterator[None]:
    """The block sets the interruption. Only its end without an error lifts that."""
    state = await context.database.read(read_state)
    is_moved = state.interruption == refusals.Interruption.MOVED
    if is_moved or (await marks.marks_in(context.store)).moved:
        raise Conflict(refusals.MOVED)
    context.installation.recovering = True
    try:
        yield
        await level_store(context)
        await context.database.write(lambda tx: set_state(tx, interruption=None))
    finally:
        context.installation.recovering = False


async def level_store(context: Context) -> None:
    """Carry out the takedowns again, write what is lacking, and give both one position."""
    await complete_store(context)
    await drain(context, *TAKEDOWN_WORK)
    await write_manifests(context)
    await context.installation.advance({})
    await context.database.write(context.installation.confirm)


async def require_same_installation(context: Context, tables: Context) -> None:
    """That the store of `context` is empty, or of the installation whose `tables` these are."""
    state, latest = (
        await tables.database.read(read_state),
        (await marks.marks_in(context.store)).latest,
    )
    if latest and (latest.installation == state.id or state.stored_position is not None):
        is_foreign = latest.installation != state.id
    else:
        is_foreign = await unmarked.is_foreign(tables.database, context.store)
    if is_foreign:
        raise Conflict("The store holds another installation's files. Name an empty one.")


async def take_identity(context: Context) -> None:
    """The database becomes the store's, at no lower position."""
    found = await marks.marks_in(context.store)
    folder = await marks.delivery_folder(context.store, found.all)
    if not found.latest and await unmarked.has_any(context.store, "manifests/sources"):
        folder = ""  # as in format 1

    def take(tx: Connection) -> None:
        state = read_state(tx)
        if folder is not None and (found.latest or unmarked.is_empty(tx)):
            set_state(tx, delivery_folder=folder)
        if found.latest:
            position = max(state.position, found.latest.position)
            set_state(tx, id=found.latest.installation, position=position)

    await context.database.write(take)
