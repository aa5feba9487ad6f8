import io

import pikepdf
import pytest

from accessio.services.linkrobust.archive import capture
from accessio.services.linkrobust.archive.recording import Recording
from accessio.services.linkrobust.documents import changes
from accessio.services.linkrobust.extraction.document import ExtractionSettings, extract
from accessio.services.linkrobust.notify.sending import discover_inbox
from accessio.shared.pdf import tesseract
from tests.support.cited import article
from tests.support.documents import saved
from tests.support.pdfs import citing, link, pdf_of, scan_of
from tests.support.wire_site import message
from tests.system.guards.limits.trials import (
    MB,
    SHORT,
    heavy,
    late,
    limit,
    padding,
    raise_reported,
    streamed,
    time_out,
)

HOME = "https://example.org/"

pytestmark = pytest.mark.anyio


@pytest.fixture
def extracted(context, tmp_path):
    async def extracted(pdf, **settings):
        (path := tmp_path / "a.pdf").write_bytes(pdf)
        return await extract(context.pool, path, ExtractionSettings(**settings))

    return extracted


@pytest.fixture
def snapshot(context, wire):
    """Whether a page with so many pictures is had whole."""

    async def snapshot(pictures):
        wire["/"] = article("tea") + "".join(f"<img src=/{n}.png>" for n in range(pictures))
        return not (await capture.take_snapshot(context, wire.url()))["missing_parts"]

    return snapshot


def picture(size):
    return streamed(lambda: padding(size), kind="image/png")


def pages_of_links(count, addresses):
    links = [
        link(f"{HOME}{n % addresses}", 10 + n % 10 * 60, 20 + n // 10 % 50 * 14, 5)
        for n in range(count)
    ]
    return pdf_of(*(("", *links[at : at + 500]) for at in range(0, count, 500)))


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(50_000, "limit of 50,000 pages"))
async def test_pages(n, outcome, extracted):
    with outcome:
        assert (await extracted(pdf_of(*[""] * n))).pages == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(200_000, "limit of 200,000 links"))
async def test_links(n, outcome, extracted):
    with outcome:
        assert len((await extracted(pages_of_links(n, 1000))).links) == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(20_000, "limit of 20,000 addresses"))
async def test_addresses(n, outcome, extracted, context):
    with outcome:
        found = await extracted(pages_of_links(n, n))
        number = await context.database.write(changes.add_pdf, "upload", "a.pdf")
        await context.database.write(changes.add_links, number, found.links)
        raise_reported((await context.database.read(changes.document_row, number)).problem)


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(2, "may read 2 pages"))
async def test_scanned_pages(n, outcome, extracted):
    with outcome:
        assert ExtractionSettings().ocr_pages == 500
        scans = pikepdf.open(io.BytesIO(scan_of(citing(HOME))))
        scans.pages.extend([scans.pages[0]] * (n - 1))
        found = await extracted(saved(scans), ocr_pages=2)
        raise_reported(*(problem.message for problem in found.problems))


@pytest.mark.parametrize(("n", "outcome"), time_out("took longer than"))
def test_time_for_a_scanned_page(n, outcome, scale, tmp_path):
    scale(tesseract, "SECONDS", 120)
    with outcome:
        (program := tmp_path / "tesseract").write_text(f"#!/bin/sh\nexec sleep {n}")
        program.chmod(0o700)
        tesseract.run_tesseract(str(program))


@pytest.mark.parametrize(("n", "outcome"), limit(64 * MB, "larger than the limit of 64 MB"))
async def test_size_of_a_cited_file(n, outcome, context, wire):
    wire["/"] = picture(n)
    with outcome:
        assert (await Recording(context.fetcher, len).page(wire.url())).size == n


@pytest.mark.parametrize(("n", "outcome"), time_out("did not finish within the limit"))
async def test_time_for_a_cited_page(n, outcome, context, wire, shorten_fetches):
    shorten_fetches(120)
    wire["/"] = late(n, article("tea"))
    with outcome:
        await capture.take_snapshot(context, wire.url())


@pytest.mark.parametrize(("n", "within"), [(200, True), (201, False)])
async def test_parts(n, within, snapshot, wire):
    wire["*"] = message("picture", kind="image/png")
    assert await snapshot(n) == within


@pytest.mark.parametrize(("n", "within"), [(10 * MB, True), (10 * MB + 1, False)])
async def test_size_of_a_part(n, within, snapshot, wire):
    wire["*"] = picture(n)
    assert await snapshot(1) == within


@pytest.mark.parametrize(("n", "within"), [(40 * MB, True), (40 * MB + 1, False)])
async def test_size_after_which_no_part_is_begun(n, within, context, wire):
    wire["*"], wire["/0"] = picture(8 * MB), picture(n - 32 * MB)
    recording = Recording(context.fetcher, len)
    assert (all([await recording.part(wire.url(f"/{part}")) for part in range(6)])) == within


@pytest.mark.parametrize(("n", "within"), [(SHORT / 3, True), (SHORT * 1.5, False)])
async def test_time_for_parts(n, within, snapshot, wire, scale):
    assert await snapshot(0)
    scale(capture, "PARTS_SECONDS", 150)
    wire["*"] = late(n, message("picture", kind="image/png"))
    assert await snapshot(1) == within


@pytest.mark.parametrize(("n", "outcome"), limit(5 * MB, "larger than the limit of 5 MB"))
async def test_size_of_a_description(n, outcome, context, wire):
    with outcome:
        described = f"<link rel='http://www.w3.org/ns/ldp#inbox' href={wire.url('/inbox')}>"
        wire["/"] = streamed(lambda: padding(n, described.encode()))
        assert await discover_inbox(context, wire.url()) == wire.url("/inbox")
