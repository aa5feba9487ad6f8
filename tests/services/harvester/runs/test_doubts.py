import json

import pytest

from accessio.services.harvester.runs.doubts import doubts_of_sources
from accessio.services.harvester.scraping.doubts import doubts_of_page, doubts_of_records
from accessio.services.harvester.scraping.outline import elements_of
from accessio.shared.context import Context
from accessio.shared.html.parsing import parse_html
from accessio.shared.sources.runs import NOT_ON_THE_PAGE, suggests_redesign
from tests.support.sample_publisher import Publisher, cards

SITE = "http://127.0.0.1"
LIST = '<ul><li><a href="/1.pdf">Wages</a><li><a href="/2.pdf">Housing in towns</a></ul>'


@pytest.mark.parametrize(
    ("more", "taken", "expected"),
    [
        ('<aside><a href="/plan.pdf">Our plan</a></aside>', 2, None),
        ("", 1, "1 document that no record takes, such as “Housing in towns”"),
        ('<a rel="next" href="?p=2">›</a>', 2, "further pages"),
        ("<button>Load more</button>", 2, "behind “Load more”"),
        ("<button disabled>Load more</button>", 2, None),
    ],
)
def test_a_page_is_compared_with_its_rows(more, taken, expected):
    addresses = [f"{SITE}/{n + 1}.pdf" for n in range(taken)]
    doubts = doubts_of_page(elements_of(parse_html(LIST + more)), SITE, addresses, False)
    assert [expected in doubt for doubt in doubts] == ([True] if expected else [])


def test_one_file_behind_many_records_and_a_date_out_of_order():
    records = [(f"Report {n}", f"2024-{12 - n:02}-15", f"{SITE}/{n}.pdf") for n in range(10)]
    assert not list(doubts_of_records(records))
    (doubt,) = doubts_of_records([(title, day, f"{SITE}/plan.pdf") for title, day, _ in records])
    assert doubt == "10 items with different titles lead to one file, “plan.pdf”."
    records[4] = ("Report 4", "2004-08-15", records[4][2])
    (doubt,) = doubts_of_records(records)
    assert doubt == "“Report 4” is dated August 15, 2004, which is out of the list’s order."


def test_a_server_error_is_no_redesign():
    assert not suggests_redesign(f"{SITE}/list answered 500 Internal Server Error.")
    assert suggests_redesign(f"{SITE}/list: {NOT_ON_THE_PAGE} “item”.")


@pytest.mark.anyio
async def test_the_command_and_the_source_tell_of_a_doubt(
    either_database, settings, installation, site
):
    publisher = Publisher(site)
    publisher.design = lambda listed: f"{cards(listed)}<button>Load more</button>"
    proposed = installation.run("source", "suggest", publisher.url)
    (installation.folder / "list.yaml").write_text(f"{proposed.stdout}robustify: false\n")
    ran = installation.run("run", "list.yaml", "--json")
    doubt = "The list goes on behind “Load more”, which is not pressed."
    assert doubt in proposed.stderr and doubt in ran.stderr
    assert json.loads(ran.stdout)["doubts"] == [doubt]
    async with Context(settings) as context:
        assert await context.database.read(doubts_of_sources) == {"statistical-bulletins": [doubt]}
