"""One alert for each problem, one on recovery, and none without cause."""

import asyncio
import json
import time

import pytest
import sqlalchemy as sa

from accessio.services.harvester.sources.saving import set_paused
from accessio.services.ingest.alerts import health, register, views
from accessio.services.ingest.alerts.work_checks import WorkWatch
from accessio.services.ingest.identity.quarantine import end_quarantine
from accessio.services.ingest.preservation.takedowns import take_down
from accessio.shared.context import Context
from accessio.shared.db.tables.records import records, versions
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.alerts import SetAlert
from accessio.shared.queue.messages.pipeline import WriteManifest
from accessio.shared.queue.table import messages
from tests.support.journal import DAY, HOUR, Issue

pytestmark = pytest.mark.anyio

EMPTY = "Weekly Reports finds no publications"


async def test_replicas_tell_once_of_a_failure_and_once_of_its_end(
    either_database, settings, library, journal, mailbox
):
    await library.subscribe("desk@example.org")
    journal.publish(1, 2, 3)
    assert await library.run_and_look() == []
    async with Context(settings) as replica:

        async def run_and_look_together():
            await library.run()
            writers = [library.write, replica.database.write] * 3
            await asyncio.gather(*(w(health.examine, "reports", time.time()) for w in writers))
            await library.deliver()

        journal.is_down = True
        await run_and_look_together()
        journal.is_down, issues, journal.issues = False, journal.issues, []
        await run_and_look_together()
        assert mailbox.subjects == [EMPTY]
        assert "404" in mailbox.mails[0].get_content()
        journal.issues = issues
        await run_and_look_together()
    assert mailbox.subjects == [EMPTY, f"Resolved: {EMPTY}"]
    (shown,) = await library.read(views.health_views, "reports", time.time())
    assert (sum(shown["arrivals"]), shown["alerts"]) == (3, [])


async def test_a_frequent_source_has_a_second_chance(library, journal):
    await library.watch(journal.source(cron="*/15 * * * *"))
    journal.publish(1)
    seen = []
    for journal.is_down in (False, True, False, True, True):
        seen.append(await library.run_and_look("schedule"))
    assert seen == [[], [], [], [], [EMPTY]]


async def test_a_source_that_comes_and_goes_does_not_flood(library, journal):
    journal.publish(1)
    for journal.is_down in (True, False) * 5:
        await library.run_and_look()
    assert len(await library.alerts()) == 3
    assert await library.look() == [EMPTY]
    await library.write(register.resolve_quiet, time.time() + 7 * HOUR)
    assert await library.look() == []


async def test_a_field_gone_blank_is_one_alert_though_it_also_holds_the_source(
    either_database, library, journal
):
    journal.publish(*range(1, 13))
    await library.run_and_look()
    journal.hidden = {"note", "unused"}
    assert await library.run_and_look() == []
    journal.hidden.add("authors")
    assert await library.run_and_look() == ["Weekly Reports: a field has gone blank"]
    assert "now empty: authors." in (await library.alerts())[0]["detail"]
    journal.hidden.remove("authors")
    assert await library.run_and_look() == []
    assert len(await library.alerts()) == 1


@pytest.mark.parametrize(
    ("note", "is_used"),
    [("{Un-used | upper}", True), ("{note | default(row.unused)}", True), ("Left unused", False)],
)
async def test_a_blank_column_counts_if_a_placeholder_names_it(library, journal, note, is_used):
    await library.watch(journal.source(metadata={"titleInfo": "{title}", "note": note}))
    journal.publish(1, 2)
    await library.run_and_look()
    journal.hidden = {"unused"}
    assert bool(await library.run_and_look()) is is_used


async def test_a_field_gone_blank_in_pushed_rows(library):
    await library.push([Issue(n) for n in range(1, 12)])
    await library.push([Issue(12, authors="")])
    assert await library.look() == []
    await library.push([Issue(13, authors=""), Issue(14, authors="")])
    assert await library.look() == ["Weekly Reports: a field has gone blank"]
    await library.push([Issue(15)])
    assert await library.look() == []


async def test_a_hold_lasts_until_staff_decide(library, journal):
    journal.publish(*range(1, 13))
    await library.run_and_look()
    for issue in journal.issues:
        issue.title = f"Sign in to read {issue.number}"
    assert await library.run_and_look() == ["Weekly Reports is on hold"]
    await library.write(end_quarantine, "reports", False)
    assert await library.look() == []


async def test_a_gap_is_told_once_until_it_is_filled(library, journal):
    journal.publish(1, 2, 3, 4)
    await library.run_and_look()
    journal.publish(7)
    missing = ["Weekly Reports: numbers 5 to 6 are missing"]
    assert await library.run_and_look() == missing
    journal.publish(5, 8)
    assert await library.run_and_look() == missing
    journal.publish(6)
    assert await library.run_and_look() == []
    assert len(await library.alerts()) == 1


async def test_a_takedown_leaves_no_gap(library, journal):
    journal.publish(*range(1, 7))
    await library.run_and_look()
    await library.write(take_down, [4], "staff", "Published by mistake")
    assert await library.look(later=7 * HOUR) == []


async def test_silence_counts_only_as_far_as_we_have_listened(either_database, library, journal):
    journal.publish(*range(1, 7))
    assert await library.run_and_look() == []
    assert await library.look(later=60 * DAY) == []

    def age(tx):
        for table in (records, versions):
            tx.execute(table.update().values(created_at=table.c.created_at - 20 * DAY))
        tx.execute(health.source_health.update().values(read_at=0, last_arrival_at=None))

    await library.write(age)
    await library.write(set_paused, "reports", True)
    assert await library.run_and_look() == []
    await library.write(set_paused, "reports", False)
    await library.run()
    assert await library.look(later=7 * HOUR) == ["Weekly Reports is overdue"]
    await library.write(set_paused, "reports", True)
    assert await library.look() == []
    await library.write(set_paused, "reports", False)
    assert await library.look(later=14 * HOUR) == ["Weekly Reports is overdue"]
    assert "about every 7 days" in (await library.alerts())[0]["detail"]
    journal.publish(7)
    assert await library.run_and_look() == []


async def test_parked_and_stalled_work(either_database, library):
    watch, now = WorkWatch(), time.time()

    async def look(later, watch=watch):
        if await library.read(watch.has_news, now + later):
            await library.write(watch.enter, now + later)
        return sorted(alert["kind"] for alert in await library.alerts("open"))

    async def change(statement):
        await library.write(lambda tx: tx.execute(statement))

    await change(messages.delete())
    await library.write(outbox.send, [WriteManifest(record_id=1), WriteManifest(record_id=2)])
    # As after a night with the machine switched off.
    await change(messages.update().values(due_at=now - DAY + messages.c.id))
    assert await look(0) == []
    first = sa.select(sa.func.min(messages.c.id)).scalar_subquery()
    await change(messages.delete().where(messages.c.id == first))
    assert await look(1000) == []
    assert await look(2000) == ["stalled"]
    assert await look(2001, WorkWatch()) == ["stalled"]
    await change(messages.update().values(due_at=None, error="The disk said no."))
    assert await look(2002) == ["parked"]
    await change(messages.delete())
    assert await look(2003) == []
    assert len(await library.alerts()) == 2


async def test_other_services_raise_and_clear_in_any_order(either_database, library):
    damaged = {"key": "fixity", "title": "A file is damaged"}
    for report, expected in [
        (SetAlert(**damaged, at=1), 1),
        (SetAlert(**damaged, at=2), 1),
        (SetAlert(key="fixity", at=4), 0),
        (SetAlert(**damaged, at=3), 0),
    ]:
        await library.context.poster.post(report)
        await library.deliver()
        assert len(await library.alerts("open")) == expected
    assert len(await library.alerts()) == 1


def test_the_command_finds_a_problem_without_a_server(installation, journal, tmp_path):
    (path := tmp_path / "reports.json").write_text(json.dumps(journal.source()))
    installation.run("run", path, status=1)
    assert [alert["title"] for alert in installation.json("alerts", status=1)] == [EMPTY]
