import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.running import finish_run
from accessio.services.harvester.runs.lifecycle import run_under_way
from accessio.services.harvester.runs.schedules import fire_rechecks, fire_schedules, next_times
from accessio.services.harvester.runs.views import find_runs
from accessio.services.harvester.sources.saving import set_paused
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.sources.source import parse_source
from tests.support.documents import make_pdf

DAY = 24 * 3600


async def triggers(library):
    return await library.read(lambda db: [run.trigger for run in db.execute(runs.select())])


async def finish(library):
    run_id = await library.read(run_under_way, "reports")
    return await finish_run(library.context, run_id, lambda _: None)


@pytest.mark.anyio
async def test_runs_never_overlap_and_missed_ones_collapse(library, office):
    office.publish("a")
    await library.watch(office.source(cron="*/15 * * * *"))
    due = await library.read(lambda db: db.execute(sources.select()).one().next_due_at)
    for now in (due - 1, due, due, due + DAY):
        await library.write(fire_schedules, now)
        assert len(await triggers(library)) == (now >= due)
    assert (await finish(library))["new"] == 1
    for _ in range(2):
        await library.write(fire_schedules, due + DAY)
    await finish(library)
    await library.write(fire_schedules, due + DAY + 1)
    await library.write(set_paused, "reports", True)
    await library.write(fire_schedules, due + 2 * DAY)
    assert await triggers(library) == ["schedule", "schedule"]


@pytest.mark.anyio
async def test_sources_that_fall_due_together_keep_their_own_schedules(library, office):
    for name, cron in {"a": "0 * * * *", "b": "0 * * * *", "c": "30 * * * *"}.items():
        await library.watch(office.source(id=name, cron=cron))
    now = (datetime.now(UTC).timestamp() // DAY + 2) * DAY
    await library.write(fire_schedules, now)
    states = await library.read(lambda db: db.execute(sources.select()).all())
    waits = {state.id: state.next_due_at - now for state in states if state.next_due_at}
    assert waits == {"a": 3600, "b": 3600, "c": 1800}
    running = await library.read(find_runs, None, "running", None, 10)
    assert sorted(run["source"] for run in running["items"]) == ["a", "b", "c"]


@pytest.mark.anyio
async def test_a_source_without_a_schedule_still_has_its_documents_rechecked(library, office):
    office.publish("a")
    await library.run()
    due = (await library.record())["next_check_at"]
    assert 0.49 * DAY < due - library.last_run["started_at"] < 1.51 * DAY
    await library.write(fire_rechecks, due - 1)
    assert await triggers(library) == ["manual"]
    await library.write(fire_rechecks, due)
    assert (await finish(library))["trigger"] == "recheck"


@given(
    st.integers(1_700_000_000, 1_900_000_000), st.sampled_from(["America/New_York", "Europe/Oslo"])
)
def test_a_daily_schedule_keeps_its_local_hour(now, zone):
    source = parse_source({"id": "daily", "cron": "0 22 * * *", "timezone": zone})
    times = [time.timestamp() for time in next_times(source, now, 3)]
    local = [datetime.fromtimestamp(time, ZoneInfo(zone)) for time in times]
    assert [time.hour for time in local] == [22] * 3 and now < times[0] <= now + DAY + 3600
    assert (local[2].date() - local[0].date()).days == 2


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("recheck", "seen_at_once", "hours"),
    [
        ("always", True, 24),
        ("always for a week, then never", True, 24),
        ("every 0 minutes", True, 24),
        ("hourly", False, 1),
        ("every 6 hours for 2 weeks, then yearly", False, 6),
        ("never", False, None),
        ("never for a week, then daily", False, 7 * 24),
        ("every 999999 years", False, 100 * 365 * 24),
    ],
)
async def test_a_source_sets_its_rhythm_of_rechecks(library, office, recheck, seen_at_once, hours):
    await library.watch(office.source(recheck=recheck))
    office.publish("a")
    assert await library.run() == {"new": 1}
    office.site["/a.pdf"] = make_pdf("corrected")
    assert await library.run() == {"revised" if seen_at_once else "unchanged": 1}
    due = (await library.record())["next_check_at"]
    assert due is None if hours is None else 0.4 < (due - time.time()) / 3600 / hours <= 1.5
