import time
from datetime import UTC, datetime

import pytest

from accessio.services.harvester.runs.lifecycle import open_pushed_runs
from accessio.shared.db.tables.sources import runs
from accessio.shared.queue.messages.pipeline import RowsReceived, new_run_id
from accessio.shared.sources.cron import cron_times
from tests.accessio.preservation.holdings import rows_of
from tests.support.documents import make_pdf
from tests.support.operator import KILLED

HOUR = 3600


@pytest.mark.parametrize("offset", [2 * HOUR, -2 * HOUR, 400 * 24 * HOUR])
def test_runs_after_one_under_a_wrong_clock_see_revisions(operator, office, offset):
    item = office.publish("a")
    file = office.source_file(operator.folder, cron="0 * * * *")
    operator.run("run", file)
    office.publish("b")
    operator.clock_offset = offset
    operator.run("source", "pause", "reports"), operator.run("source", "resume", "reports")
    operator.run("run", file, "--recheck")
    operator.run("run", file, status=KILLED, killed_at=3)
    operator.clock_offset = 0
    item.title, office.site["/b.pdf"] = "Corrected", make_pdf(figure="corrected")
    (run,) = operator.json("run", file, "--recheck")
    assert sum(each["revised"] for each in (run, *run["earlier_runs"])) == 2
    assert operator.json("source", "list")[0]["last_run"]["id"] == run["id"]
    assert operator.query("SELECT next_due_at FROM sources")[0][0] <= time.time() + HOUR
    assert operator.query("SELECT max(next_check_at) FROM records")[0][0] < time.time() + 37 * HOUR


@pytest.mark.anyio
async def test_pushed_rows_are_ordered_by_the_queue_and_not_by_their_senders_clock(library):
    def pushed(number, offset):
        run_id = new_run_id(time.time() + offset)
        return RowsReceived(run_id=run_id, source_id="reports", queue_number=number)

    for batch in (
        [pushed(1, HOUR)],
        [pushed(5, -HOUR), pushed(4, 0)],
        [pushed(2, 0), pushed(3, 0)],
    ):
        await library.write(open_pushed_runs, batch)
    opened = sorted(await rows_of(library, runs), key=lambda run: run.sequence)
    assert [run.arrival for run in opened] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("minute", [0, 10, 29, 45])
def test_a_schedule_saved_in_the_repeated_hour_is_next_due_in_the_future(minute):
    second_pass = datetime(2026, 11, 1, 6, minute, tzinfo=UTC).timestamp()
    (due,) = cron_times("30 1 * * *", "America/New_York", second_pass, 1)
    assert due.astimezone(UTC) == datetime(2026, 11, 2, 6, 30, tzinfo=UTC)
