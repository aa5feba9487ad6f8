"""Scans and Word files: read once, flagged, copied, and made again when lost."""

import io
import shutil
import socket
import subprocess
import sys

import pikepdf
import pytest
from PIL import Image

from accessio.cli.commands import describe
from accessio.running import drain
from accessio.services.search.copying import Copier
from accessio.services.search.following import follower_of
from accessio.shared.context import Context
from accessio.shared.derivatives.converting import write_reading_copy
from accessio.shared.derivatives.keeping import COPY, TEXT, THUMBNAIL, derivative_key
from accessio.shared.derivatives.reading import Text, read_file
from accessio.shared.derivatives.serving import copies_of
from accessio.shared.describing import filling
from accessio.shared.errors import AccessioError
from accessio.shared.files.formats import FORMATS
from accessio.shared.pdf.orientation import likely_turn
from accessio.shared.pdf.reading import opened, page_texts
from accessio.shared.processes.offline import go_offline
from accessio.shared.records.access import Audience
from accessio.shared.records.captures import Document
from accessio.shared.records.files import File
from accessio.shared.storage.checksums import sha256_of
from tests.services.search.stock import ask, stocked
from tests.support.needs import unavailable
from tests.support.office import Office, codes
from tests.support.office_files import make_docx, make_xlsx, packed
from tests.support.pdfs import line, paragraph, pdf_of, run, scan_of
from tests.support.site import Reply

pytestmark = pytest.mark.anyio

LINES = (
    "The lighthouse keeper noted thick fog at the harbour that week.",
    "His whole book is held at https://example.org/keeper for all to read.",
)


@pytest.fixture
async def context(settings):
    async with Context(settings) as opened_context:
        yield opened_context


@pytest.fixture
def soffice():
    return shutil.which("soffice") or unavailable("LibreOffice is not installed")


@pytest.fixture
def counted_tesseract(tmp_path, monkeypatch):
    """The real one, which also leaves a line for each run."""
    (program := tmp_path / "counted").write_text(
        f'#!/bin/sh\necho >> {tmp_path}/runs\nexec tesseract "$@"\n'
    )
    program.chmod(0o700)
    monkeypatch.setenv("ACCESSIO_TESSERACT", str(program))
    return lambda: len((tmp_path / "runs").read_text())


def picture(degrees):
    with opened(pdf_of(paragraph(*((run(text, "T", 12),) for text in LINES), leading=16))) as pdf:
        drawn = pdf[0].render(scale=200 / 72, grayscale=True, crop=(0, 500, 100, 0)).to_pil()
        return drawn.rotate(degrees, expand=True)


def scan(degrees=0):
    picture(degrees).save(saved := io.BytesIO(), "PDF", resolution=200)
    return saved.getvalue()


async def finished(context):
    await Copier(context).finish()
    await follower_of(context).catch_up()


def test_the_way_up_is_told_without_tesseract():
    assert [likely_turn(picture(turn), 200) for turn in (0, 90, 180, 270)] == [0, 90, 180, 270]
    assert likely_turn(Image.new("L", (1, 1)), 300) == 0


async def test_a_sideways_scan_is_read_once_for_all(counted_tesseract, context, site):
    (office := Office(site)).publish("a", "Old", body=(original := scan(90)))
    library = await stocked(context, office, robustify=True)
    record = await library.record()
    assert "scan" in codes(record) and (await ask(context, "fog", Audience.STAFF)).unread == 1
    await drain(context, ["linkrobust"], {"DocumentHeld", "FindLinks"})
    await finished(context)
    answer = await ask(context, "lighthouse", Audience.STAFF)
    assert ([hit.page for hit in answer.hits], answer.unread, counted_tesseract()) == ([1], 0, 1)
    assert "has a searchable copy" in (await library.record())["flags"][-1]["message"]

    file, key = (
        File(number=1, sha256=record["sha256"], size=0),
        derivative_key(record["sha256"], COPY),
    )
    await context.store.delete(key)
    assert await copies_of(context, [file]) == {}
    await finished(context)
    with opened(copy := await context.store.get(key)) as pdf:
        left, bottom, right, top = pdf[0].get_textpage().get_charbox(0)
        assert pdf[0].get_rotation() == 90 and counted_tesseract() == 1
        # The first letter lies where its ink is, on the page as it was scanned.
        assert (left + right) / 2 == pytest.approx(88, abs=8)
        assert (bottom + top) / 2 == pytest.approx(75, abs=8)
    assert page_texts(copy)[0].startswith("The lighthouse keeper")
    with pikepdf.open(io.BytesIO(copy)) as new, pikepdf.open(io.BytesIO(original)) as old:
        pictures = [pdf.pages[0].Resources.XObject.image.read_raw_bytes() for pdf in (new, old)]
    assert pictures[0] == pictures[1]


async def test_a_scan_that_cannot_be_read_says_why(monkeypatch, context, site):
    monkeypatch.setenv("ACCESSIO_OCR_LANGUAGES", "xyz")
    (office := Office(site)).publish("a", "Old", body=scan())
    office.publish("b", "Typed")
    library = await stocked(context, office)
    await finished(context)
    flags = {r["title"]: [f["message"] for f in r["flags"]] for r in await library.records()}
    assert "lacks the language xyz" in flags["Old"][-1] and flags["Typed"] == []
    assert (await ask(context, "", Audience.STAFF)).unread == 1


async def test_a_word_file_gets_a_reading_copy(soffice, context, site):
    rtf = Reply(
        rb"{\rtf1 The council heard of zander.}", headers={"Content-Type": "application/rtf"}
    )
    (office := Office(site)).publish("a.rtf", "Minutes", body=rtf)
    library = await stocked(context, office)
    assert (await ask(context, "", Audience.STAFF)).unread == 1
    await finished(context)
    assert [hit.snippet for hit in (await ask(context, "zander")).hits] == [
        "The council heard of zander."
    ]
    sha256 = (await library.record())["sha256"]
    assert "zander" in page_texts(await context.store.get(derivative_key(sha256, COPY)))[0]
    assert await context.store.size(derivative_key(sha256, THUMBNAIL))


async def test_damaged_text_is_read_again(context, office):
    library, follower = await stocked(context, office), follower_of(context)
    for record in await library.records():
        (context.store.root / derivative_key(record["sha256"], TEXT)).write_bytes(b"rot")
    follower.tracker.index.clear()
    await follower.catch_up()
    assert (await ask(context, "zander")).total == 1


def test_a_reading_copy_takes_in_nothing_that_is_linked(soffice, site, tmp_path):
    (tmp_path / "private.txt").write_text("Confidential")
    Image.new("RGB", (50, 50), "red").save(tmp_path / "private.png")
    frames = "".join(
        f'<draw:frame svg:width="2cm" svg:height="2cm">'
        f'<draw:image xlink:href="{url}"/></draw:frame>'
        for url in ((tmp_path / "private.png").as_uri(), site.url("/far.png"))
    )
    names = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible"}
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in names.items()
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body>'
        f'<office:text><text:p>Agenda{frames}</text:p><text:section text:name="s">'
        f'<text:section-source xlink:href="{(tmp_path / "private.txt").as_uri()}" '
        'text:filter-name="Text"/><text:p>Saved</text:p></text:section>'
        "</office:text></office:body></office:document-content>"
    )
    odt = FORMATS["odt"].media_type
    manifest = (
        '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
        f'<m:file-entry m:full-path="/" m:media-type="{odt}"/>'
        '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>'
    )
    members = {"mimetype": odt, "content.xml": content, "META-INF/manifest.xml": manifest}
    (path := tmp_path / "file").write_bytes(packed(members))
    write_reading_copy(soffice, str(path), odt, str(copy := tmp_path / "copy"))
    text = page_texts(copy)[0]
    assert "Agenda" in text and "Saved" in text and "Confidential" not in text
    with opened(copy) as pdf:
        colours = pdf[0].render(scale=0.5).to_pil().convert("RGB").getcolors(1 << 20)
    assert not [rgb for _, rgb in colours if rgb[0] > 240 and max(rgb[1:]) < 20]
    assert site.requests == []


def test_a_word_file_that_does_not_open_is_refused(tmp_path):
    (path := tmp_path / "file").write_bytes(make_docx("Minutes")[:200])
    with pytest.raises(AccessioError, match="could not open"):
        write_reading_copy("false", str(path), FORMATS["docx"].media_type, str(tmp_path / "copy"))


def test_an_offline_process_gets_only_local_sockets():
    def opens(family):
        command = [sys.executable, "-Sc", f"import _socket; _socket.socket({family.value})"]
        return subprocess.run(command, preexec_fn=go_offline, capture_output=True).returncode == 0

    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
    assert [opens(family) for family in families] == [True, False, False]


def test_a_table_is_read_without_the_addresses_of_its_cells(tmp_path):
    (path := tmp_path / "file").write_bytes(make_xlsx([["Port", "Calls"], ["Narvik", 7]]))
    (page,) = Text.unpacked(read_file(str(path), FORMATS["xlsx"].media_type)[TEXT]).pages
    assert page.endswith(" Port · Calls Narvik · 7") and "B2" not in page


async def test_a_scan_is_described_by_its_words(context, tmp_path):
    title = line(72, 700, run("Lighthouses of the Northern Coast", "H", 26))
    (path := tmp_path / "a.pdf").write_bytes(scan_of(pdf_of(title + paragraph(*LINES, y=500))))
    assert (await describe._read(context.pool, path)).title == "Lighthouses of the Northern Coast"
    document = Document(sha256=sha256_of(path), size=1, pages=1)
    await context.store.put(document.key, path.read_bytes())
    assert (await filling._read(context, document, False)).title is None
    assert (await filling._read(context, document, True)).title.startswith("Lighthouses")
