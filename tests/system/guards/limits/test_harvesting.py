import asyncio
import random
import zipfile
from contextlib import closing

import pytest

from accessio.services.harvester.repositories import discovery, dumps, packages
from accessio.services.harvester.repositories.database_state import Pipeline, _decode_result
from accessio.services.harvester.repositories.entries import Entry, Resource
from accessio.services.harvester.repositories.faulty_xml import Xml
from accessio.services.harvester.repositories.oai_pages import OaiPage
from accessio.services.harvester.repositories.progress import Progress, Target
from accessio.services.harvester.repositories.session import Session
from accessio.services.harvester.repositories.sitemaps import Sitemap
from accessio.shared.sources.source import parse_source
from tests.services.harvester.repositories.conftest import harvest  # noqa: F401
from tests.support.published import mods_of
from tests.support.repositories import Repository, day, oai, oai_record, url, urlset, zipped
from tests.support.wire_site import message
from tests.system.guards.limits.trials import (
    GB,
    MB,
    MINUTE,
    heavy,
    limit,
    padded_xml,
    padding,
    raise_reported,
    streamed,
)

HOME = "https://example.org/"

pytestmark = pytest.mark.anyio


def oai_page(identifier="a", title="One"):
    return oai(f"<ListRecords>{oai_record(identifier, day(1), title)}</ListRecords>")


@pytest.fixture
def created(harvest):  # noqa: F811
    def created(address):
        count = harvest(address)[0]
        raise_reported(*harvest.report.problems)
        return count

    return created


@pytest.fixture
def session(context, wire):
    source = parse_source({"id": "a", "harvest": {"url": wire.url()}})
    context.store.spool_folder.mkdir(parents=True, exist_ok=True)
    progress = Progress(target=Target(url=wire.url()), starts=[wire.url()])
    return Session(progress, context.fetcher.fetch, Pipeline(context, source, "run"), 2)


@pytest.fixture
def manifest(tmp_path):
    def manifest(pieces):
        with (
            zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("manifest.xml", "w") as member,
        ):
            member.writelines(pieces)
        with closing(packages.Package(tmp_path / "a", HOME)) as package:
            return package.manifest()

    return manifest


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(4 * GB, "larger than the limit of 4 GB"))
def test_size_of_a_resource(n, outcome, created, wire):
    wire["/"] = urlset("resourcelist", [url(wire.url("/a"), length=n)])
    wire["/a"] = streamed(lambda: padding(n), Content_Length=n)
    with outcome:
        assert created(wire.url()) == 1


@pytest.mark.parametrize(("n", "outcome"), limit(20_000_000, "gave no record"))
async def test_size_of_a_record(n, outcome, session, tmp_path):
    with outcome:
        (tmp_path / "a").write_bytes(b"".join(padded_xml(n, mods_of("One"))))
        record = Resource(Entry(HOME, pdf=HOME), "hash", file=str(tmp_path / "a"))
        await session.destination.prepare([record])
        raise_reported(_decode_result(record.content).problem)


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(GB, "larger than the limit of 1 GB"))
def test_size_of_a_list(n, outcome, created, wire):
    with outcome:
        entry = url(wire.url("/a")).encode().ljust(MB)
        head = urlset("resourcelist", []).removesuffix("</urlset>").encode()
        wire["/"], wire["/a"] = streamed(lambda: padding(n, head, b"</urlset>", entry)), "content"
        assert created(wire.url()) == 1


@pytest.mark.parametrize(("n", "outcome"), limit(64 * MB, "larger than the limit of 64 MB"))
def test_size_of_an_oai_page(n, outcome, created, site):
    with outcome:
        repository = Repository(site, 1)
        repository.spoil = lambda asked, text: (
            b"".join(padded_xml(n, text)) if asked["verb"] == "ListRecords" else text
        )
        assert created(f"{repository.url}?verb=Identify") == 1


@pytest.mark.parametrize(
    ("n", "outcome"), limit(10_000_000, "more than 10,000,000 bytes|malformed")
)
def test_one_text(n, outcome):
    with outcome:
        page = oai_page(title="a" * n).encode()
        pieces = (page[at : at + MB] for at in range(0, len(page), MB))
        OaiPage(Xml(pieces, "it", 64 * MB))


@pytest.mark.parametrize(("n", "within"), [(8192, True), (8193, False)])
def test_an_address(n, within):
    listed = urlset("resourcelist", [url(HOME.ljust(n, "a"))]).encode()
    assert bool(list(Sitemap(Xml([listed], "it", MB), HOME))) == within


@pytest.mark.parametrize(("n", "outcome"), limit(8192, "without a usable identifier"))
def test_an_identifier(n, outcome, created, site):
    with outcome:
        repository = Repository(site)
        repository.records = [("a" * n, day(1), "One")]
        assert created(repository.url) == 1


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(10_000, "more than 10,000 Capability Lists"))
async def test_collections(n, outcome, session, wire):
    wire["/"] = urlset("description", [url(wire.url(f"/{number}")) for number in range(n)])
    wire["*"] = urlset("capabilitylist", [url(wire.url("/list"), capability="resourcelist")])
    with outcome:
        assert len(await discovery.find_collections(session)) == n


@pytest.mark.parametrize(("n", "outcome"), limit(32 * GB, "larger than 32 GB"))
async def test_listed_size_of_a_package(n, outcome, session, wire, tmp_path):
    """The download is taken up at its last byte, after a hole in the file."""
    with outcome:
        with (path := tmp_path / "package").open("wb") as begun:
            begun.truncate(n - 1)
        wire["/"] = message(b".", 206, Content_Range=f"bytes {n - 1}-{n - 1}/{n}")
        await dumps._download(session, Entry(wire.url(), length=n), path)
        assert path.stat().st_size == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(1_000_000, "more than 1,000,000 resources"))
def test_resources_of_a_package(n, outcome, manifest):
    with outcome:
        entries = (url(f"{HOME}{number}", path=f"/{number}") for number in range(n))
        assert len(manifest([urlset("resourcedump-manifest", entries).encode()])) == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(512 * MB, "a manifest of more than 512 MB"))
def test_size_of_a_manifest(n, outcome, manifest):
    with outcome:
        head = urlset("resourcedump-manifest", []).removesuffix("</urlset>").encode()
        # Enough noise to stay within the ratio for unpacking.
        noise = f"<!--{random.Random(1).randbytes(20_000).hex()}-->"
        entry = url(HOME, inner=noise, path="/a").encode().ljust(MB)
        assert manifest(padding(n, head, b"</urlset>", entry))


@pytest.mark.parametrize(("packed", "allowed"), [(100_000, 64 * MB), (400_000, 80_000_000)])
@pytest.mark.parametrize(("n", "outcome"), limit(0, "unpacks to more than"))
def test_unpacking(n, outcome, packed, allowed, tmp_path):
    with outcome:
        listed = urlset("resourcedump-manifest", [url(HOME, path="/a")])
        archive = zipped({"manifest.xml": listed, "a": bytes(allowed + n - len(listed))})
        (tmp_path / "a").write_bytes(b"PK".ljust(packed - len(archive)) + archive)
        with closing(packages.Package(tmp_path / "a", HOME)) as package:
            sizes = [sum(map(len, content)) for *_, content in package.contents(package.manifest())]
        assert sizes == [allowed - len(listed)]


@pytest.mark.parametrize(("n", "outcome"), limit(300_000, "its directory is over"))
def test_size_of_a_zips_directory(n, outcome, scale, tmp_path):
    scale(packages, "LARGEST_DIRECTORY", 64 * MB, 300_000)
    # Each member takes 46 bytes and its name.
    names = [*(letter * 49_954 for letter in "abcde"), "f" * (n - 250_104)]
    with outcome:
        members = dict.fromkeys(names, "") | {"manifest.xml": urlset("resourcedump-manifest", [])}
        (tmp_path / "a").write_bytes(zipped(members))
        with closing(packages.Package(tmp_path / "a", HOME)) as package:
            assert package.manifest() == []


@pytest.mark.parametrize(("n", "outcome"), limit(15 * MINUTE, "HTTP 503"))
async def test_retry_after(n, outcome, session, wire):
    wire["/"] = message(status=503, Retry_After=n)
    with outcome:
        asking = asyncio.create_task(session.get(wire.url(), MB))
        gate = session.fetch.__self__.limiters[wire.origin.removeprefix("http://")]
        while not (asking.done() or (wire.log and gate.waiting)):
            await asyncio.sleep(0.02)
        if not asking.cancel():
            asking.result().raise_for_status()
