"""Search among 100,000 pages: whole answers through the API, and the engine beside the databases'.

In the engine each contender gives the ten best matches of a common word with their snippets.
Accessio's also counts the records, filters by access, and finds each one's best page.
"""

import os
import sqlite3
import statistics
import time
from contextlib import closing

import psycopg

from accessio.services.search.answers import Question, hits_for, query_for
from accessio.services.search.documents import SCHEMA
from accessio.services.search.entries import Audience, states
from accessio.shared.db.database import Database
from accessio.shared.search.index import Index
from accessio.shared.search.tracking import Tracker
from accessio.shared.settings import Settings
from benchmarks.harness import Ratio, in_turns
from benchmarks.search_collection import fill, publications
from tests.support.installation import Installation
from tests.support.servers import Postgres

PAGES = int(os.environ.get("BENCHMARK_PAGES", 100_000))
COMMON = "use"
# Rare, middling and common words, phrases and their mixtures. FTS5 reads these alike.
QUERIES = (
    "w4321x", "w77x", "fedramp", "malaria", "certificate", COMMON, "the",
    '"open source"', '"can be used"', "security policy", "malaria OR certificate",
)  # fmt: skip
REQUESTS_A_ROUND = 5
FTS5 = """SELECT record, snippet(pages, 1, '<', '>', '…', 36) FROM pages WHERE pages MATCH ?
    ORDER BY rank LIMIT 10"""
POSTGRES = """SELECT record, ts_headline('english', body, query, 'StartSel=<, StopSel=>') FROM (
    SELECT record, body, query FROM pages, plainto_tsquery('english', %s) AS query
    WHERE words @@ query ORDER BY ts_rank(words, query) DESC LIMIT 10) AS best"""


def measure(scratch, rounds):
    installation = indexed(scratch / "accessio", PAGES)
    with closing(sqlite3.connect(scratch / "fts5.db")) as sqlite:
        sqlite.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(record UNINDEXED, body, tokenize=porter)"
        )
        sqlite.executemany("INSERT INTO pages VALUES (?, ?)", each_page())
        sqlite.execute("INSERT INTO pages (pages) VALUES ('optimize')")
        sqlite.commit()
        with installation.serve("search") as client:
            for query in QUERIES[:2]:
                count = "SELECT count(DISTINCT record) FROM pages WHERE pages MATCH ?"
                assert ask(client, query)["total"] == sqlite.execute(count, [query]).fetchone()[0]
            seconds = through_the_api(client, rounds)
        detail = "; ".join(f"{query} {taken * 1000:.1f}" for query, taken in seconds.items())
        median = statistics.median(seconds.values()) * 1000
        yield Ratio(f"ms for a whole answer, {PAGES:,} pages", median, 25, detail, at_most=True)
        with Postgres() as server, loaded_postgres(server) as postgres:
            yield from in_the_engine(installation, sqlite, postgres, rounds)


def indexed(folder, pages):
    installation = Installation(folder)
    fill(installation, pages)
    installation.run("search", "--rebuild")
    return installation


def each_page():
    return ((number, page) for number, _, pages in publications(PAGES) for page in pages)


def ask(client, query):
    answer = client.get("/api/v1/search", params={"q": query}).json()
    assert not (answer["waiting"] or answer["unread"]), answer
    assert len(answer["items"]) == min(answer["total"], 10) > 0, query
    assert (
        sum(answer["facets"]["language"].values()) <= answer["total"] and answer["facets"]["year"]
    )
    assert all(hit["marks"] for hit in answer["items"]), query
    return answer


def through_the_api(client, rounds):
    """Median seconds of each query."""

    def contender(query):
        return lambda: timed(ask, client, query)

    return in_turns({query: contender(query) for query in QUERIES}, rounds * REQUESTS_A_ROUND)


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def loaded_postgres(server):
    postgres = psycopg.connect(server.fresh_url().replace("+psycopg", ""), autocommit=True)
    postgres.execute("SET maintenance_work_mem = '256MB'; SET work_mem = '64MB'")
    postgres.execute(
        "CREATE UNLOGGED TABLE pages (record int, body text, "
        "words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED)"
    )
    with postgres.cursor().copy("COPY pages (record, body) FROM STDIN") as copy:
        for row in each_page():
            copy.write_row(row)
    postgres.execute("CREATE INDEX ON pages USING gin (words)")
    postgres.execute("VACUUM ANALYZE pages")
    return postgres


def in_the_engine(installation, sqlite, postgres, rounds):
    settings = Settings.load(**installation.settings)
    with closing(Database(settings)) as database, database.reading() as connection:
        standing = Tracker(Index(settings.data_folder / "search", SCHEMA), states).look(connection)

    def ours():
        question = Question(COMMON, Audience.PUBLIC)
        _, hits = hits_for(standing.snapshot, question, query_for(standing, question))
        marked = [hit.snippet[slice(*hit.marks[0])].lower()[:2] for hit in hits]
        assert marked == [COMMON[:2]] * 10

    def theirs(database, statement):
        rows = database.execute(statement, [COMMON]).fetchall()
        assert [f"<{COMMON[:2]}" in snippet.lower() for _, snippet in rows] == [True] * 10

    contenders = {
        "Accessio": lambda: timed(ours),
        "SQLite's FTS5": lambda: timed(theirs, sqlite, FTS5),
        "Postgres": lambda: timed(theirs, postgres, POSTGRES),
    }
    seconds = in_turns(contenders, rounds * REQUESTS_A_ROUND)
    own = seconds.pop("Accessio")
    for peer, taken in seconds.items():
        detail = f"{own * 1000:.2f} ms against {taken * 1000:.1f} ms"
        yield Ratio(f"a common word, times as fast as {peer}", taken / own, 10, detail)
