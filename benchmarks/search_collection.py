"""A collection of realistic pages for the search benchmarks.

A page is runs of words from real reports and articles, with rarer words of its own, as names and
numbers would be. One record comes in through a real run, and the rest are varied copies of it.
Their texts are put in the store as if the files had been read. Accessio then indexes them itself.
"""

import hashlib
import random
from contextlib import closing
from functools import cache
from itertools import islice

import sqlalchemy as sa

from accessio.shared.db.database import Database
from accessio.shared.db.tables.records import record_files, records, versions
from accessio.shared.derivatives.keeping import TEXT, derivative_key
from accessio.shared.derivatives.reading import Text
from accessio.shared.pdf.reading import page_texts
from accessio.shared.search import journal
from accessio.shared.search.words import tidied
from accessio.shared.settings import Settings
from tests.support.office import Office
from tests.support.paths import CORPORA
from tests.support.site import Site

PAGES_A_RECORD, RUNS_A_PAGE, WORDS_A_RUN = 8, 10, 19
SOURCES, NAMES, SUBJECTS = 50, 5000, 300
MODS = (
    '<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>{title}</title></titleInfo>'
    "<name><namePart>Author {name}</namePart></name>"
    "<subject><topic>Topic {subject}</topic></subject><identifier>No. {number}</identifier></mods>"
)
UNIQUE = ("key", "key_hash", "path_hash", "wanted_path_hash", "title_hash", "filename")


def real_pdfs():
    found = sorted((CORPORA / "pdf-links" / "pdfs").glob("*.pdf"))
    assert found, f"This benchmark needs the real files in {CORPORA}"
    return found


@cache
def real_words():
    return tidied(" ".join(page for pdf in real_pdfs() for page in page_texts(pdf))).split()


def publications(pages):
    """Each record's number, title and pages; the same ones every time."""
    chance, words = random.Random(1), real_words()

    def run(length):
        start = chance.randrange(len(words) - length)
        return " ".join(words[start : start + length])

    def page():
        rare = (f"w{int(1_000_000 ** chance.random())}x" for _ in range(RUNS_A_PAGE))
        return " ".join(f"{run(WORDS_A_RUN)} {word}" for word in rare)

    for number in range(2, 2 + pages // PAGES_A_RECORD):
        title = " ".join(filter(str.isalpha, run(9).split())) or "Untitled"
        yield number, title, [page() for _ in range(PAGES_A_RECORD)]


def fill(installation, pages):
    with Site() as site:
        (office := Office(site)).publish("first")
        installation.run("run", office.source_file(installation.folder, review=False))
    settings, waiting = Settings.load(**installation.settings), publications(pages)
    with closing(Database(settings)) as database, database.writing() as tx:
        record, version = (tx.execute(sa.select(t)).one()._asdict() for t in (records, versions))
        while some := list(islice(waiting, 2000)):
            rows = [_rows(settings, record, version, *publication) for publication in some]
            for table, own in zip(
                (records, versions, record_files), zip(*rows, strict=True), strict=True
            ):
                tx.execute(table.insert(), list(own))
            journal.note(tx, (number for number, _, _ in some))


def _rows(settings, record, version, number, title, pages):
    sha256 = hashlib.sha256(b"%d" % number).hexdigest()
    path = settings.data_folder / "store" / derivative_key(sha256, TEXT)
    path.parent.mkdir(parents=True)
    path.write_bytes(Text(pages).packed())
    date = f"{1995 + number % 30}-05-05"
    mods = MODS.format(title=title, name=number % NAMES, subject=number % SUBJECTS, number=number)
    own = {"id": number, "source_id": f"source-{number % SOURCES}", "sort_date": date, "draft": {}}
    described = {"title": title, "date": date, "mods": mods, "sha256": sha256, "files": []}
    return (
        record | dict.fromkeys(UNIQUE, f"copy-{number}") | own,
        version | described | {"record_id": number},
        {"sha256": sha256, "record_id": number},
    )
