"""Moves an embedded installation to another database, another store or both."""

from collections.abc import Callable

from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.cli.session import prepare
from accessio.preservation import copying
from accessio.services.ingest.exports.delivery import deliver_all
from accessio.services.ingest.exports.tables import deliveries
from accessio.shared.context import Context
from accessio.shared.errors import Conflict
from accessio.shared.installation import refusals
from accessio.shared.installation.marks import MOVED_KEY, Mark, marks_in
from accessio.shared.installation.position import read_state, set_state
from accessio.shared.installation.refusals import Interruption
from accessio.shared.settings import Settings
from accessio.shared.storage.store import Store


async def move(settings: Settings, advance: Callable[[], object]) -> tuple[int, int]:
    """Returns the numbers of files and rows. The old places close before the new ones open."""
    async with Context(Settings(data=settings.data)) as old, Context(settings) as new:
        has_left = (await marks_in(old.store)).moved
        is_moved = (await old.database.read(read_state)).interruption == Interruption.MOVED
        if (has_left and not settings.store_url) or (is_moved and not settings.database_url):
            raise Conflict(refusals.MOVED)
        moves_store = (
            bool(settings.store_url) and not has_left and not _is_same(old.store, new.store)
        )
        if not is_moved:
            async with Context(replace(settings, database_url=None)) as between:
                await prepare(between if has_left else old)
        old.installation.recovering = new.installation.recovering = True
        if settings.database_url:
            await new.database.read(copying.require_empty)
        new.database.engine.dispose()
        with copying.sole_use(old.database) as origin:
            files = await _move_files(origin, old.store, new.store, advance) if moves_store else 0
            if not settings.database_url:
                origin.info["sent"] = set()
                deliver_all(origin)
                origin.commit()
                return files, 0
            return files, _move_tables(origin, new)


async def _move_files(
    origin: Connection, old: Store, new: Store, advance: Callable[[], object]
) -> int:
    state = read_state(origin)
    if any(mark.installation != state.id for mark in (await marks_in(new)).all):
        raise Conflict(refusals.FOREIGN_STORE)
    files = await copying.copy_files(old, new, advance)
    if not origin.execute(deliveries.select().limit(1)).first():
        set_state(origin, delivery_folder="delivered")
    await new.put_many(Mark(state.position, state.id).file(read_state(origin).delivery_folder))
    origin.commit()
    await old.put(MOVED_KEY, b"")
    return files


def _move_tables(origin: Connection, new: Context) -> int:
    with new.database.writing() as tx:
        rows = copying.copy_tables(origin, tx)
        set_state(tx, interruption=None)
        deliver_all(tx)
        set_state(origin, interruption=Interruption.MOVED)
        origin.commit()
    return rows


def _is_same(one: Store, other: Store) -> bool:
    return one.spool_folder.resolve() == other.spool_folder.resolve()
