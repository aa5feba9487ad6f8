"""The queue, search and record pages with 1,000,000 records against 10,000, on both databases.

One record comes in through a real run. The rest are copies of its rows, varied in SQL, since
harvesting a million would take hours. Pages are asked of `accessio serve` with a session.
"""

import time
from contextlib import ExitStack, closing

import sqlalchemy as sa

from accessio.assembly import SERVICES
from accessio.shared.db.database import Database
from accessio.shared.db.tables.records import history, records, versions
from accessio.shared.search import journal
from accessio.shared.settings import Settings
from benchmarks.harness import Ratio, in_turns
from tests.support.installation import Installation
from tests.support.sample_publisher import Publisher, papers
from tests.support.servers import Postgres
from tests.support.site import Site
from tests.support.staff import add_account

SIZES = (10_000, 1_000_000)
SOURCES = 50
REQUESTS_A_ROUND = 7
# These pages ask ingest's own index. `search` would be indexing the copies all the while.
SERVED = [name for name in SERVICES if name != "search"]

# A title has one word of each vocabulary, so some words are in many titles and some in few.
VOCABULARIES = {"common": 7, "usual": 97, "rare": 9973}
WORDS = [f"'{name}' || (n % {size})" for name, size in VOCABULARIES.items()]
TITLE = " || ' ' || ".join([*WORDS, "n"])
STATUS = "CASE WHEN n % 11 = 0 THEN 'pending' WHEN n % 53 = 0 THEN 'rejected' ELSE 'approved' END"
IS_FLAGGED = "n % 13 = 0"
FLAGS = """'[{"code": "garbled_text", "message": "The title looks garbled."}]'"""

# By job: the page, and what it must show.
PAGES = {
    "queue": ("/review", "Next page"),
    "queue of one source": ("/review?source=source-7", "common"),
    "queue by flag": ("/review?flag=garbled_text", "Next page"),
    "queue by date": ("/review?order=date", "Next page"),
    "queue of early years": ("/review?date_from=2001&date_to=2002", "Next page"),
    "queue, far down": ("/review?after=2000", "Next page"),
    "approved records": ("/review?status=approved", "Next page"),
    "all records by date": ("/review?status=all&order=date", "Next page"),
    "all of early years": ("/review?status=all&date_from=2001&date_to=2002", "Next page"),
    "search, common word": ("/review?q=common3", "Next page"),
    "search, two words": ("/review?status=all&q=common3+usual5", "usual5"),
    "search of the queue, two words": ("/review?q=common3+usual5", "usual5"),
    "search of one source's queue": ("/review?source=source-7&q=common3", "common3"),
    "search by date": ("/review?status=all&q=common3&order=date", "Next page"),
    "search of a status with no records": ("/review?status=withdrawn&q=common3", "No record"),
    "one source by date": ("/review?status=approved&source=source-7&order=date", "Next page"),
    "search, one record": ("/review?status=all&q=4321", "rare4321"),
    "search, no match": ("/review?q=common3+absent", "No record matches"),
    "record": ("/review/4321", "rare4321"),
}


def measure(scratch, rounds):
    with Postgres() as postgres:
        for name, new_url in (("SQLite", lambda: None), ("Postgres", postgres.fresh_url)):
            with ExitStack() as running:
                clients = {}
                for size in SIZES:
                    installation = Installation(scratch / f"{name}-{size}", database_url=new_url())
                    session = fill(installation, size)
                    clients[size] = running.enter_context(installation.serve(*SERVED))
                    clients[size].cookies["accessio_session"] = session
                yield from compare(name, clients, rounds)


def compare(database, clients, rounds):
    for job, (path, expected) in PAGES.items():
        contenders = {size: opener(client, path, expected) for size, client in clients.items()}
        in_turns(contenders, 1)
        small, large = in_turns(contenders, rounds * REQUESTS_A_ROUND).values()
        detail = f"{small * 1000:.1f} ms with {SIZES[0]:,}; {large * 1000:.1f} ms with {SIZES[1]:,}"
        yield Ratio(f"{job}, {database}", large / small, 2, detail, at_most=True)


def opener(client, path, expected):
    def open_page():
        began = time.perf_counter()
        page = client.get(path)
        seconds = time.perf_counter() - began
        assert page.status_code == 200 and expected in page.text, path
        return seconds

    return open_page


def fill(installation, size):
    """Returns a reviewer's session."""
    with installation.serve() as client, Site() as site:
        Publisher(site, papers()[:1]).add_as_source(client, "source-0", recheck="never")
        for number in range(1, SOURCES):
            client.post("/api/v1/sources", json={"id": f"source-{number}"}).raise_for_status()
        session = add_account(client, "reviewer", "reviewer")
    with closing(Database(Settings.load(**installation.settings))) as database:
        with database.writing() as tx:
            add_copies(tx, size)
        if not database.is_sqlite:
            # As autovacuum would have done while a real collection grew.
            with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as tx:
                tx.exec_driver_sql("VACUUM ANALYZE")
    installation.run("records", "list", "--search", "absent")  # builds the lists' index
    return session


def add_copies(tx, size):
    counting = f"SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {size}"
    numbers = f"WITH RECURSIVE numbers(n) AS ({counting})"
    # Thirty years of publications, which arrived in the order of their dates.
    date = f"(1995 + n * 30 / {size + 1}) || '-0' || (1 + n % 9) || '-' || (10 + n % 19)"
    as_json = "CAST({} AS json)" if tx.dialect.name == "postgresql" else "{}"
    hashed = (
        "key",
        "key_hash",
        "path_hash",
        "wanted_path_hash",
        "title_hash",
        "address_hash",
        "content_hash",
    )
    varied = {
        records: dict.fromkeys(hashed, "'copy-' || n")
        | {
            "id": "n",
            "source_id": f"'source-' || (n % {SOURCES})",
            "status": STATUS,
            "published_version": f"CASE {STATUS} WHEN 'approved' THEN 1 END",
            "filename": "n || '.pdf'",
            "sort_date": date,
            "draft": as_json.format("'{}'"),
        },
        versions: {
            "record_id": "n",
            "status": STATUS,
            "title": TITLE,
            "date": date,
            "flags": as_json.format(f"CASE WHEN {IS_FLAGGED} THEN {FLAGS} ELSE '[]' END"),
        },
        history: {"record_id": "n"},
    }
    indexes = [index for table in varied for index in table.indexes]
    for index in indexes:
        index.drop(tx)
    for table, own in varied.items():
        values = ", ".join(own.get(column.name, f'first."{column.name}"') for column in table.c)
        first = f"(SELECT * FROM {table.name} LIMIT 1) AS first"
        names = ", ".join(f'"{column.name}"' for column in table.c)
        copies = f"SELECT {values} FROM numbers, {first}"
        tx.execute(sa.text(f"{numbers} INSERT INTO {table.name} ({names}) {copies}"))
    for index in indexes:
        index.create(tx)
    journal.note(tx, sources=[f"source-{number}" for number in range(SOURCES)])
