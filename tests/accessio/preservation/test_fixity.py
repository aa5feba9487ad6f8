import gzip
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.preservation import verifying
from accessio.services.ingest.alerts.tables import alerts
from accessio.services.ingest.preservation import audits, inventory, scheduled_audits
from accessio.services.ingest.review import decisions
from accessio.shared.db.tables.links import snapshots
from accessio.shared.db.tables.sources import sources
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.manifests import sealing
from accessio.shared.records.captures import document_key
from tests.accessio.preservation.holdings import collect, flip, quietly, rows_of, settle, stored

pytestmark = pytest.mark.anyio


async def faults(library):
    done = await verifying.audit(library.context, quietly)
    await done.keep(library.context)
    return {found.file.key: found.problem for found in done.faults}


@given(st.text(), st.data())
def test_any_changed_byte_of_a_manifest_is_noticed(title, data):
    text = bytearray(sealing.encode({"title": title}))
    assert sealing.decode(bytes(text), "key")["title"] == title
    text[data.draw(st.integers(0, len(text) - 1))] ^= data.draw(st.integers(1, 255))
    assert sealing.decode(bytes(text), "key") is None


async def test_every_file_is_named_when_damaged_and_when_missing(library, office):
    await collect(library, office)
    root = library.context.store.root
    latest = {manifest_keys.manifest_key(r["id"], r["revision"]) for r in await library.records()}
    assert await faults(library) == {}

    keys = await stored(library)
    for key in keys:
        flip(root / key)
    assert await faults(library) == dict.fromkeys(keys, "damaged")

    for key in keys:
        (root / key).unlink()
    needed = latest | {key for key in keys if key.startswith(("documents/", "manifests/s"))}
    assert await faults(library) == dict.fromkeys(needed, "missing")


async def test_a_manifest_that_is_still_to_be_written_is_no_fault(library, office):
    office.publish("a")
    await library.run()
    await library.staff(decisions.approve)
    assert await faults(library) == {}


async def test_a_warc_is_judged_by_its_own_checksums_and_then_by_its_noted_digest(library):
    row = dict.fromkeys(("url", "final_url", "title", "media_type", "health"), "")
    row |= dict.fromkeys(("taken_at", "missing_parts", "failures", "checked_at"), 0)
    keys = [f"snapshots/2024/01/{name}.warc.gz" for name in ("early", "late")]
    for key in keys:
        await library.context.store.put(key, gzip.compress(b"WARC/1.1 " * 99))
        own = {"url_hash": key, "warc_key": key, "sketch": [], "next_check_at": 0}
        await library.write(lambda tx, own=own: tx.execute(snapshots.insert(), row | own))
    flip(library.context.store.root / keys[0])
    assert await faults(library) == {keys[0]: "damaged"}
    # The time in a gzip header is under no checksum.
    flip(library.context.store.root / keys[1], at=5)
    assert await faults(library) == dict.fromkeys(keys, "damaged")


async def test_the_scheduled_audit_goes_in_slices_alerts_and_recovers(
    either_database, library, office, monkeypatch
):
    monkeypatch.setattr(inventory, "PAGE", 2)
    monkeypatch.setattr(scheduled_audits, "SLICE_SECONDS", 0)
    await collect(library, office)
    await scheduled_audits.start_when_due(library.context)
    assert not await library.read(scheduled_audits.under_way)

    key = document_key((await library.record())["sha256"])
    flip(library.context.store.root / key)
    long_ago = sources.update().values(created_at=time.time() - 8 * scheduled_audits.DAY)
    await library.write(lambda tx: tx.execute(long_ago))
    await scheduled_audits.start_when_due(library.context)
    await settle(library, "AuditFiles", "SetAlert")
    last = await library.read(audits.last_audit)
    assert (last["files"], last["faults"]) == (len(await stored(library)), 1)
    (alert,) = await rows_of(library, alerts)
    assert f"{key} is damaged (a file of record 1)" in alert.detail
    assert await library.read(scheduled_audits.next_audit_at) > time.time()

    flip(library.context.store.root / key)
    await library.write(scheduled_audits.start_audit)
    await settle(library, "AuditFiles", "SetAlert")
    assert await library.read(audits.known_faults, "", 9) == []
    (alert,) = await rows_of(library, alerts)
    assert alert.resolved_at or alert.quiet_since


async def test_the_next_audit_is_always_a_date(library, monkeypatch):
    monkeypatch.setenv("ACCESSIO_AUDIT_DAYS", "999999999")
    assert datetime.fromtimestamp(await library.read(scheduled_audits.next_audit_at), UTC)
