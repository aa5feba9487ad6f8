"""A backup is a folder: the tables as one SQLite file, the store's files, and `backup.json`."""

import asyncio
import fcntl
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio import __version__
from accessio.preservation import copying, succession, verifying
from accessio.preservation.completing import complete_store, taken_down_keys
from accessio.preservation.rebuilding import Rebuilt, catch_up
from accessio.preservation.recovery import level_store, recovering, require_same_installation
from accessio.preservation.verifying import Advance, Audit
from accessio.services.ingest.exports.delivery import deliver_all
from accessio.services.ingest.preservation import audits
from accessio.services.ingest.preservation.scheduled_audits import AuditSettings
from accessio.services.ingest.records import manifests
from accessio.shared.context import Context
from accessio.shared.db.database import freeze
from accessio.shared.db.numbering import last_number, skip_numbers
from accessio.shared.db.tables.crawls import crawls
from accessio.shared.db.tables.dumps import package_files
from accessio.shared.db.tables.installation import backups
from accessio.shared.db.tables.preservation import noted_digests
from accessio.shared.db.tables.records import records
from accessio.shared.errors import AccessioError, BadInput, Conflict, NotFound
from accessio.shared.installation.marks import Mark, is_mark, marks_in
from accessio.shared.installation.position import drop_marks_before, read_state, set_state
from accessio.shared.installation.refusals import OLDER_STORE, Interruption
from accessio.shared.installation.unmarked import has_any
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.manifests.tables import superseded_keys
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import inspection
from accessio.shared.settings import Settings
from accessio.shared.sources import queries
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.crawl_keys import crawl_named
from accessio.shared.storage.file_store import FileStore, sync
from accessio.shared.storage.store import Store
from accessio.shared.text.w3c_time import DAY

FORMAT = 2
LABEL = "backup.json"
# The rest of a store is made again (dumps, delivered copies), or is the library's own.
CONTENT_FOLDERS = ("documents", "snapshots", "crawls")
MOST_TRIES = 3
MOST_DAYS_UNREAD = 30
# For the records that were lost with the store. Citations and catalogues still have their numbers.
NUMBERS_LEFT_UNUSED = 100_000

_MARKER = ".accessio-backup"
_RESTORE_IT = "To have it back, run `accessio restore` on an empty database."


class Label(Struct):
    """Written last, and replaced in one step: until then the earlier backup stands."""

    format: int
    accessio: str
    made_at: float
    database: str
    sha256: str
    rows: int
    files: int
    bytes: int
    # Format 1 has none of these.
    installation: str | None = None
    position: int = 0
    receipt: str | None = None  # its row in the table `backups`
    # When all of its files were last read back. Neither is set while any is at fault.
    audited_at: float | None = None
    sound_at: float | None = None  # the end of this update


async def back_up(context: Context, folder: Path, advance: Advance) -> tuple[Label, Audit]:
    """Make the backup, or bring it up to date. The audit is of the backup's own files."""
    with _reserved(context, folder):
        await _require_successor(context, folder)
        receipt = secrets.token_hex(16)
        await context.database.write(_leave_receipt, receipt)
        faults: object = None
        audited_at, sound_at = _last_audit(context, folder)
        for _ in range(MOST_TRIES):
            database = folder / f"database-{secrets.token_hex(4)}.sqlite"
            async with Context(_settings(database, folder)) as copy:
                made_at = time.time()
                rows = await _copy_installation(context, copy, advance)
                if sound_at and await copy.database.read(_has_rewritten_files, folder):
                    audited_at = sound_at = None
                done = await _checked(copy, context.store, advance, sound_at)
                needless = await _needless(copy, done)
                state = await copy.database.read(read_state)
            # A takedown, or the end of a crawl, may have deleted files that those tables name.
            before, faults = faults, {f.file.key for f in done.faults if f.problem == "missing"}
            if not faults or faults == before:
                break
        totals = (sha256_of(database), rows, done.end.files, done.end.bytes)
        label = Label(
            FORMAT, __version__, made_at, database.name, *totals, state.id, state.position, receipt
        )
        if not done.faults:
            label.audited_at, label.sound_at = audited_at or made_at, _time_on_disk(folder)
        _write_label(folder, label)
        await each_at_once(copy.store.delete, needless)
    await context.database.write(audits.note_digests, done.kept)
    return label, done


async def restore(context: Context, folder: Path, advance: Advance) -> tuple[int, Rebuilt, Audit]:
    """Into an empty database. What the store has kept since the backup is brought back too."""
    database = context.database
    async with opened(folder) as backup, recovering(context):
        # What an unfinished restore or rebuild put into an empty database is no loss.
        begun = (await database.read(read_state)).interruption
        if begun not in (Interruption.RESTORE, Interruption.REBUILD):
            await database.read(copying.require_empty)
        await require_same_installation(context, backup)
        await database.write(lambda tx: set_state(tx, interruption=Interruption.RESTORE))
        is_store_lost = not await has_any(context.store, manifest_keys.FOLDER)
        with backup.database.reading() as origin, database.writing() as tx:
            copying.clear_tables(tx)
            rows = copying.copy_tables(origin, tx)
            set_state(tx, interruption=Interruption.RESTORE)
            if is_store_lost:
                skip_numbers(tx, records, last_number(origin, records) + NUMBERS_LEFT_UNUSED)
            deliver_all(tx)
        await _copy_absent(backup.store, context.store, await _keys(backup.store, [""]), advance)
        rebuilt = await catch_up(context, lambda _: None)
        rebuilt.is_store_lost = is_store_lost
        await level_store(context)
        done = await verifying.audit(context, advance)
        await verifying.mend(context, done, backup.store)
    await done.keep(context)
    return rows, rebuilt, done


async def repair(context: Context, done: Audit, folder: Path | None) -> None:
    """Mend an audit's faults. A store that was lost, or is older, is taken on again."""
    state = await context.database.read(read_state)
    is_behind = await context.installation.refusal() == OLDER_STORE
    if folder:
        label = read_label(folder)
        if label.installation not in (None, state.id):
            raise Conflict(f"{folder} is a backup of another installation.")
        if is_behind and label.position > state.position:
            raise Conflict(f"The backup in {folder} is newer than the database. {_RESTORE_IT}")
    await verifying.mend(context, done, files_of(folder) if folder else None)
    if is_behind:
        async with recovering(context):
            pass
    elif done.repaired:
        await complete_store(context)


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator[Context]:
    """The backup as an installation. Its tables are a scratch copy, upgraded if they are old."""
    label = read_label(folder)
    with TemporaryDirectory() as scratch:
        database, original = Path(scratch, "database"), folder / Path(label.database).name
        if not original.is_file() or sha256_of(shutil.copyfile(original, database)) != label.sha256:
            raise AccessioError(
                f"{original} is missing or damaged. Use another backup, or `accessio rebuild` "
                f"on a copy of {folder / 'store'}."
            )
        async with Context(_settings(database, folder)) as backup:
            yield backup


def files_of(folder: Path) -> Store:
    read_label(folder)
    return FileStore(folder.absolute() / "store")


def read_label(folder: Path) -> Label:
    try:
        label = msgspec.json.decode((folder / LABEL).read_bytes())
        if label["format"] > FORMAT:
            raise BadInput(
                f"{folder} was made by a newer Accessio than this one. Upgrade Accessio."
            )
        return msgspec.convert(label, Label)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"{folder} is not a finished backup: it has no {LABEL}") from None
    except (ValueError, LookupError, TypeError):
        raise BadInput(f"{folder / LABEL} is damaged") from None


@contextmanager
def _reserved(context: Context, folder: Path) -> Iterator[None]:
    """For one backup at a time. Afterwards only the tables that the label names are left."""
    store = context.store
    if isinstance(store, FileStore) and folder.resolve().is_relative_to(store.root.resolve()):
        raise BadInput(f"{folder} is inside the store. Name a folder on another disk.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = folder / _MARKER
    ours = marker.exists() or (folder / LABEL).exists()
    if not ours and any(path.name != "lost+found" for path in folder.iterdir()):
        raise BadInput(f"{folder} holds other files. Name a new folder, or an earlier backup.")
    # The tables hold the secrets of sources. Some disks have no such permissions.
    with suppress(PermissionError):
        folder.chmod(0o700)
    with marker.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another backup to {folder} is under way") from None
        try:
            yield
        finally:
            current = read_label(folder).database if (folder / LABEL).exists() else None
            for path in folder.glob("database-*.sqlite*"):
                if path.name != current:
                    path.unlink()


def _settings(database: Path, folder: Path) -> Settings:
    url = sa.URL.create("sqlite", database=str(database.absolute())).render_as_string()
    return Settings(database_url=url, store_url=(folder.absolute() / "store").as_uri())


def _last_audit(context: Context, folder: Path) -> tuple[float | None, float | None]:
    """The label's `audited_at` and `sound_at`, unless all files are due to be read again."""
    if (folder / LABEL).exists():
        label, days = read_label(folder), context.settings.of(AuditSettings).audit_days
        # A little less, or a weekly backup would read them only every other week.
        if 0 <= time.time() - (label.audited_at or 0) < 0.9 * min(days, MOST_DAYS_UNREAD) * DAY:
            return label.audited_at, label.sound_at
    return None, None


def _has_rewritten_files(connection: Connection, folder: Path) -> bool:
    """Since the earlier backup, whose copies are then outdated: a takedown writes over WARCs."""
    noted, earlier = sa.select(*noted_digests.c["key", "sha256"]), read_label(folder).database
    url = sa.URL.create(
        "sqlite",
        database=(folder.absolute() / earlier).as_uri(),
        query={"uri": "true", "mode": "ro", "immutable": "1"},
    )
    try:
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as old:
            before = dict[str, str](old.execute(noted).all())
    except sa.exc.DatabaseError:
        return True
    return any(before.get(key, sha256) != sha256 for key, sha256 in connection.execute(noted))


def _time_on_disk(folder: Path) -> float:
    """By the clock that dates its files, which may be a file server's."""
    (folder / _MARKER).touch()
    return (folder / _MARKER).stat().st_mtime


def _leave_receipt(tx: Connection, receipt: str) -> None:
    tx.execute(backups.insert().values(id=receipt, made_at=time.time()))


async def _require_successor(context: Context, folder: Path) -> None:
    """Or a nightly backup would replace the last good one on the night after a loss."""
    state, copies = await context.database.read(read_state), FileStore(folder.absolute() / "store")
    if not (folder / LABEL).exists():
        latest = (await marks_in(copies)).latest
        is_successor = latest is None or latest.installation == state.id
    elif receipt := read_label(folder).receipt:
        has_receipt = sa.select(backups.c.id).filter_by(id=receipt)
        is_successor = bool(await context.database.read(lambda db: db.scalar(has_receipt)))
    else:
        async with opened(folder) as earlier:
            with earlier.database.reading() as old, context.database.writing() as tx:
                is_successor = succession.take_over(old, tx)
    if not is_successor:
        raise Conflict(
            f"The backup in {folder} has what this installation lacks: its database is new, "
            f"rebuilt or older. The backup is left as it is. {_RESTORE_IT} "
            "To go on without it, name a new folder."
        )


async def _copy_installation(context: Context, copy: Context, advance: Advance) -> int:
    """Returns the number of rows."""
    # Manifests are written after their rows, and all other files before theirs.
    described = await _keys(context.store, [manifest_keys.FOLDER])
    rows = await asyncio.to_thread(_copy_tables, context, copy)
    state = await copy.database.read(read_state)
    mark = Mark(state.position, state.id)
    await copy.store.put_many(mark.file(state.delivery_folder))
    await drop_marks_before(copy.store, mark)
    for keys in (await _keys(context.store, CONTENT_FOLDERS), described):
        await _copy_absent(context.store, copy.store, keys, advance)
    return rows


def _copy_tables(context: Context, copy: Context) -> int:
    with context.database.reading() as origin, copy.database.writing() as tx:
        freeze(origin)
        rows = copying.copy_tables(origin, tx)
        tx.execute(package_files.delete())
        inspection.release_all(tx)
    return rows


async def _keys(store: Store, folders: Sequence[str]) -> list[str]:
    return [key for folder in folders async for key in store.keys(folder) if not is_mark(key)]


async def _copy_absent(origin: Store, target: Store, keys: Sequence[str], advance: Advance) -> None:
    """A stored file never changes, so one that is there already need not be sent."""

    async def copy(key: str) -> None:
        with suppress(NotFound):
            await copying.copy_file(origin, target, key)
        advance(1)

    folders = {key.partition("/")[0] if "/" in key else "" for key in keys}
    there = set(await _keys(target, sorted(folders)))
    absent = [key for key in keys if key not in there]
    advance(len(keys) - len(absent))
    await each_at_once(copy, absent, copying.FILES_AT_A_TIME)


async def _checked(
    copy: Context, originals: Store, advance: Advance, sound_at: float | None
) -> Audit:
    done = await verifying.audit(copy, advance, sound_at)
    for position, seen in enumerate(done.kept):
        # With no digest to go by, a copy from an earlier backup is held against its original.
        if audits.is_first_sight(seen):
            original = await originals.sha256(seen.file.key)
            if original not in (None, seen.sha256):
                done.kept[position] = seen._replace(problem="damaged")
    await verifying.mend(copy, done, originals)
    await copy.database.write(audits.note_digests, done.kept)
    states = await copy.database.read(queries.source_states)
    await copy.store.put_many(await manifests.source_changes(copy, states))
    return done


async def _needless(copy: Context, done: Audit) -> list[str]:
    """What was taken down, and what a sound file in the backup has taken the place of."""
    needless = await copy.database.read(taken_down_keys)
    if not done.faults:
        described = await _keys(copy.store, [manifest_keys.FOLDER])
        needless += await copy.database.read(superseded_keys, described)
        finished = sa.select(crawls.c.name).filter_by(status="finished")
        names = await copy.database.read(lambda connection: set(connection.scalars(finished)))
        needless += [
            k for k in await _keys(copy.store, ["crawls/pieces"]) if crawl_named(k) in names
        ]
    return needless


def _write_label(folder: Path, label: Label) -> None:
    partial = folder / f".{LABEL}.part"
    partial.write_bytes(msgspec.json.format(msgspec.json.encode(label)) + b"\n")
    sync([folder / label.database, partial])
    partial.replace(folder / LABEL)
    sync([folder])
