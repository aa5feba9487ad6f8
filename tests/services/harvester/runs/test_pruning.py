import time

import pytest

from accessio.services.harvester.runs.pruning import prune_runs
from accessio.services.ingest.records.run_log import prune_log
from accessio.shared.db.tables.records import quarantines
from accessio.shared.db.tables.sources import runs
from tests.support.site import Reply

DAY = 24 * 3600


@pytest.mark.anyio
async def test_only_old_runs_in_which_nothing_happened_are_forgotten(
    library, office, site, monkeypatch
):
    async def run():
        await library.run()
        return library.last_run["id"]

    async def left_after(days):
        then = time.time() + days * DAY
        with monkeypatch.context() as clock:
            clock.setattr(time, "time", lambda: then)
            await library.write(prune_log)
            await prune_runs(library.context)
        return await library.read(lambda db: {row.id for row in db.execute(runs.select())})

    office.publish("a")
    eventful, quiet, held, pushed, *latest = [await run() for _ in range(6)]
    site["/"] = Reply("Gone", 404)
    failed = [await run() for _ in range(3)]
    hold = {"source_id": "reports", "kind": "vanished", "run_id": held, "since": 0, "reason": ""}
    await library.write(lambda tx: tx.execute(quarantines.insert(), hold))
    as_pushed = runs.update().filter_by(id=pushed).values(trigger="webhook")
    await library.write(lambda tx: tx.execute(as_pushed))

    kept = {eventful, held, pushed, *latest, *failed}
    assert await left_after(6) == kept | {quiet}
    assert await left_after(8) == kept
