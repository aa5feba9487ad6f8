"""A page of holdings costs the same however many there are."""

from contextlib import closing

from accessio.services.ingest.holdings import matching, views
from accessio.shared.db.database import Database


def test_pages_are_read_from_an_index(settings):
    names = [f"report-{number:04}.pdf" for number in range(3000)]
    with closing(Database(settings)) as database, database.writing() as tx:
        matching.add_holdings(tx, reversed(names), None)
        thousands_of_steps = []
        tx.connection.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
        first = views.find_holdings(tx, None, "", None, 20)
        second = views.find_holdings(tx, None, "", first["next"], 20)
    assert [one["value"] for one in first["items"] + second["items"]] == names[:40]
    assert len(thousands_of_steps) < 3
