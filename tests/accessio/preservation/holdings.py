"""Ways to fill, harm and compare installations."""

from contextlib import asynccontextmanager

import sqlalchemy as sa
from msgspec.structs import replace

from accessio import assembly
from accessio.running import TAKEDOWN_WORK, drain
from accessio.services.ingest.records import views
from accessio.services.ingest.review import decisions
from accessio.shared.context import Context
from tests.support.documents import make_pdf
from tests.support.office import Library


def quietly(_):
    pass


async def settle(library, *more):
    await drain(
        library.context, assembly.SERVICES, {*TAKEDOWN_WORK[1], "WriteSourceManifests", *more}
    )


async def collect(library, office):
    """Four records: revised after its approval, edited and approved, rejected, and waiting."""
    for name in "abcd":
        office.publish(name, f"Report {name} on zebrafish" if name == "a" else None)
    await library.run()
    ids = {record["title"][7]: record["id"] for record in await library.records()}
    await library.staff(decisions.approve, ids["a"], note="Zebrafish are in scope")
    await library.staff(decisions.edit, ids["b"], changes={"title": "Mended", "filename": "b.pdf"})
    await library.staff(decisions.approve, ids["b"])
    await library.staff(decisions.reject, ids["c"], note="Out of scope")
    office.site["/a.pdf"] = make_pdf(figure="corrected")
    assert (await library.run(recheck=True))["revised"] == 1
    await settle(library)
    return ids


async def everything(library):
    """All that staff can see of the records, less when each is next looked at."""
    shown = [await library.record(record["id"]) for record in await library.records()]
    every = [
        await library.read(views.version_of, record["id"], version["number"])
        for record in shown
        for version in record["versions"]
    ]
    terms = [[found["id"] for found in await library.records(q=r["title"])] for r in shown]
    return [record | {"next_check_at": None} for record in shown], every, sorted(terms)


async def rows_of(library, table):
    return await library.read(lambda connection: connection.execute(sa.select(table)).all())


async def stored(library, folder=""):
    """Without the marks of its position, and delivered copies."""
    keys = [key async for key in library.context.store.keys(folder)]
    return sorted(key for key in keys if not key.startswith(("installation/", "delivered/")))


def flip(path, at=-20):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@asynccontextmanager
async def elsewhere(library, folder, **changes):
    """Another installation; with `same_store`, this one after it has lost its database."""
    settings = library.context.settings
    store = settings.store_url or (settings.data_folder / "store").as_uri()
    places = {"database_url": None, "store_url": store if changes.pop("same_store", 0) else None}
    async with Context(replace(settings, data=str(folder), **places | changes)) as context:
        yield Library(context)
