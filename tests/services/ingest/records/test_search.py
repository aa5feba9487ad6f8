"""Whether the index or the table answers a search, it finds the same records in the same order."""

import random

import pytest

from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.records.views import find_records
from accessio.services.ingest.review import decisions
from accessio.shared.db.tables.records import records
from accessio.shared.errors import BadInput
from tests.support.office import codes

pytestmark = pytest.mark.anyio


def is_match(record, search):
    date = record["date"] or ""
    return (
        search.status in (None, record["status"])
        and search.source in (None, record["source"])
        and search.flag in (None, *codes(record), *["any"] * len(record["flags"]))
        and set((search.q or "").split()) <= set(record["title"].split())
        and (search.date_from or "") <= date
        and (not search.date_to or "" < date[:4] <= search.date_to)
    )


def in_pages_of_two(connection, search):
    page = find_records(connection, search, None, 2)
    items = page["items"]
    while page["next"]:
        page = find_records(connection, search, page["next"], 2)
        items += page["items"]
    return items


async def test_every_mix_of_filters(library, office):
    chance = random.Random(4)
    for number in range(40):
        title = f"n{number} {chance.choice(['red', 'red', 'blue'])} {chance.choice('xyz')}"
        date = chance.choice(["", "May 5, 2021", "June 2022", "May 5, 2023", "May 6, 2023"])
        office.publish(f"n{number}", title + chance.choice(["", "", " CafÃ©"]), date)
    await library.run()
    await library.watch(office.source(id="other"))
    for record_id in chance.sample(range(1, 41), 24):
        await library.staff(chance.choice([decisions.approve] * 5 + [decisions.reject]), record_id)
    moved = records.update().where(records.c.id % 3 == 0).values(source_id="other")
    await library.write(lambda tx: tx.execute(moved))
    everything, found = await library.records(), 0
    for _ in range(200):
        search = Search(
            chance.choice([None, None, "pending", "approved", "rejected"]),
            chance.choice([None, "reports", "other"]),
            chance.choice([None, None, None, "any", "garbled_text"]),
            chance.choice([None, "red", "red x", "blue", "n7"]),
            chance.choice([None, None, "2022"]),
            chance.choice([None, None, "2022"]),
            chance.choice(["newest", "oldest", "date", "date"]),
        )
        expected = [record for record in everything if is_match(record, search)]
        if search.order == "date":
            expected.sort(key=lambda record: record["date"] or "")
        if search.order != "oldest":
            expected.reverse()
        assert await library.read(in_pages_of_two, search) == expected, search
        found += len(expected) > 2
    assert found > 30


async def test_a_misspelt_flag_is_not_an_empty_list(library):
    assert await library.records(flag="garbled_text") == []
    with pytest.raises(BadInput, match=r"no flag 'garbled'\. Did you mean 'garbled_text'"):
        await library.records(flag="garbled")


async def test_a_file_name_is_found_as_it_is_pasted(library, office):
    office.publish("a"), office.publish("b", date="May 6, 2023")
    await library.run()
    for pasted in ("report_20230506.pdf", "REPORT_20230506.PDF", "report_20230506"):
        assert [record["title"] for record in await library.records(q=pasted)] == ["Report b"]
