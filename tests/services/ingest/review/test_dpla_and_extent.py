from functools import partial

import pytest
from msgspec.structs import replace

from accessio.services.harvester.sources.saving import save_source
from accessio.services.ingest.identity.listed import compare_drafts
from accessio.services.ingest.records import views
from accessio.services.ingest.records.searching import Search, count_matching
from accessio.services.ingest.review import decisions
from accessio.services.ingest.review.dpla import drop_unwanted_flags
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.context import Context
from accessio.shared.queue.messages.pipeline import DraftsMade, new_run_id
from accessio.shared.records.mods import check_mods
from accessio.shared.records.mods.fields import values_of
from accessio.shared.records.mods.provenance import with_provenance, without_provenance
from accessio.shared.settings import Settings
from accessio.shared.sources.source import parse_source
from tests.shared.records.test_fields import record


def arrive(tx, *titles):
    metadata = {"titleInfo": "{title}", "note": "{n}"}
    source = parse_source({"id": "series", "key": "{n}", "metadata": metadata})
    save_source(tx, source, "test")
    drafts = make_drafts(source, [{"n": f"No. {title}", "title": title} for title in titles])[0]
    # The rows name no document, and that flag would hide the others.
    drafts = [replace(draft, flags=()) for draft in drafts]
    compare_drafts(tx, [DraftsMade(drafts=drafts, run_id=new_run_id(), source_id="series")])


def flagged(connection):
    return [count_matching(connection, Search(flag=code), 100) for code in ("dpla", "any")]


@pytest.mark.anyio
async def test_the_dpla_flag_is_only_for_those_who_feed_it(
    either_database, installation, monkeypatch
):
    installation.settings["public_url"] = "https://library.example"
    monkeypatch.setenv("ACCESSIO_FEEDS_DPLA", "true")
    async with Context(Settings.load(**installation.settings)) as context:
        await context.database.write(arrive, "Wages", "")
        untitled = partial(decisions.edit, actor="desk", changes={"abstract": "Flags it anew."})
        await context.database.write(decisions.act_on_one, 2, None, untitled)
        await drop_unwanted_flags(context)
        assert await context.database.read(flagged) == [2, 2]

    monkeypatch.delenv("ACCESSIO_FEEDS_DPLA")
    async with Context(Settings.load(**installation.settings)) as context:
        await drop_unwanted_flags(context)
        await context.database.write(arrive, "Prices")
        assert await context.database.read(flagged) == [0, 1]
        held = await context.database.read(views.show_record, 1)
        assert (held["revision"], held["flags"]) == (1, [])


def test_the_extent_is_the_files_unless_one_is_stated():
    outgoing = check_mods(with_provenance(record(), [], pages=12))
    assert values_of(outgoing)["extent"] == ["12 pages"]
    assert without_provenance(outgoing, record()) == record()
    stated = record("<physicalDescription><extent>ii, 9 pages</extent></physicalDescription>")
    assert with_provenance(stated, [], pages=12) == stated
