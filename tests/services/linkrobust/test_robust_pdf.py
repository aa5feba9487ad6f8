import hashlib
import subprocess

import pikepdf
import pytest
from rdflib import Graph

from accessio.services.linkrobust.exports.embedding import embed
from accessio.services.linkrobust.exports.marks import Mark
from accessio.services.linkrobust.extraction.pages import read_pages
from accessio.shared.pdf.reading import opened, page_texts
from tests.support.cited import article
from tests.support.pdfs import citing, link, paragraph, pdf_of
from tests.support.site import Reply


def targets(path, page):
    with pikepdf.open(path) as pdf:
        return [str(annotation.A.URI) for annotation in pdf.pages[page].Annots]


def assert_sound(original, copy):
    subprocess.run(["qpdf", "--check", copy], check=True, capture_output=True)
    before, after = page_texts(original), page_texts(copy)
    assert after[: len(before)] == before
    return "".join(after[len(before) :])


def marked(original, copy):
    marks = [
        Mark(
            url=found.url, places=[found.boxes], pages=[found.page], snapshot_url="snapshots/a.html"
        )
        for found in read_pages(str(original), 1, 1000).links
        if found.url.isascii()
    ]
    embed(original, copy, "Отчёт", marks, [])
    return marks


def test_robustify_writes_a_copy_that_points_to_snapshots_beside_it(installation, site):
    site["/a"], site["/b"] = article("apples"), article("beans")
    original = installation.folder / "My paper.pdf"
    content = paragraph("the handbook", f"See {site.url('/a')} and", site.url("/gone"), leading=20)
    original.write_bytes(pdf_of((content, link(site.url("/b"), letters=12))))
    digest = hashlib.sha256(original.read_bytes()).digest()

    (result,) = installation.json("robustify", original, "--out", "out")

    out = installation.folder / "out"
    copy = out / "My-paper.robust.pdf"
    beans, apples, gone = (each["versionurl"] for each in result["links"])
    assert "beans" in (out / beans).read_text() and "apples" in (out / apples).read_text()
    assert gone is None
    assert targets(copy, 0) == [site.url("/b"), beans, site.url("/a"), apples, site.url("/gone")]
    appendix = assert_sound(original, copy)
    assert "“the handbook”" in appendix and "No snapshot: the page was already gone" in appendix
    assert set(targets(copy, 1)) == set(targets(copy, 0))
    assert (out / apples).as_uri() in map(str, Graph().parse(out / "My-paper.links.ttl").objects())
    assert len(list(out.glob("warcs/*.warc.gz"))) == 2
    assert hashlib.sha256(original.read_bytes()).digest() == digest


def test_robustify_takes_addresses(installation, site):
    site["/paper.pdf"], site["/a"] = citing(site.url("/a")), article("apples")
    site["/barred"] = Reply(status=403)
    given = [site.url("/paper.pdf"), site.url("/barred")]
    address, pdf, barred = installation.json("robustify", *given, "--out", "out", status=1)
    saved = installation.folder / "out" / address["links"][0]["versionurl"]
    assert saved.read_bytes() == site.pages["/paper.pdf"]
    assert [each["originalurl"] for each in pdf["links"]] == [site.url("/a")]
    assert "403" in barred["links"][0]["problem"]


def test_nothing_is_announced_without_a_public_address(installation, site):
    words = ["robustify", site.url("/a"), "--out", "out", "--inbox", site.url("/inbox")]
    assert "ACCESSIO_PUBLIC_URL" in installation.run(*words, status=2).stderr
    assert site.requests == []


@pytest.mark.parametrize("ending", ["2 0 0 2 0 0 cm", "q 1 0 0 1 50 50 cm q", "Q 1 0 0 1 50 50 cm"])
def test_the_marker_is_beside_its_link_whatever_state_the_page_leaves(tmp_path, ending):
    original, copy = tmp_path / "original.pdf", tmp_path / "copy.pdf"
    locked = pikepdf.Encryption(owner="publisher", allow=pikepdf.Permissions(extract=False))
    original.write_bytes(pdf_of(paragraph("https://example.org/a") + ending, encryption=locked))
    (mark,) = marked(original, copy)
    with opened(copy) as document:
        picture = document[0].render(scale=2).to_pil().convert("RGB")
    box = mark.places[0][0]
    beside = picture.crop([2 * n for n in (box.right, 786 - box.top, box.right + 8, 798 - box.top)])
    assert (10, 107, 97) in [colour for _, colour in beside.getcolors(1000)]
    with pikepdf.open(copy) as pdf:
        assert not pdf.allow.extract


def test_a_corrected_link_replaces_the_faulty_annotation(tmp_path):
    original, copy = tmp_path / "original.pdf", tmp_path / "copy.pdf"
    original.write_bytes(pdf_of((paragraph("the handbook"), link("https://example.org/typo"))))
    (found,) = read_pages(str(original), 1, 1).links
    mark = Mark(url="https://example.org/right", places=[found.boxes], pages=[1], replaces=True)
    embed(original, copy, "Paper", [mark], [])
    assert targets(copy, 0) == ["https://example.org/right"]


@pytest.mark.parametrize("name", ["annotated/jose-00118.pdf", "pdfs/cncf-open-and-secure.pdf"])
def test_real_documents_keep_their_text(corpora, tmp_path, name):
    original, copy = corpora / "pdf-links" / name, tmp_path / "copy.pdf"
    marks = marked(original, copy)
    appendix = "".join(assert_sound(original, copy).split())
    assert len(marks) > 5 and all(mark.url in appendix for mark in marks)


def test_waiting_with_a_file_still_needs_a_folder(installation, site):
    assert "--out" in installation.run("robustify", site.url(), "--waiting", status=2).stderr


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        (("robustify", "--waiting"), "snapshot_browser", "sometimes"),
        (("robustify", "--waiting"), "link_block_list", "blocked.txt"),
        (("robustify", "--waiting"), "ldn_inboxes", "http://127.0.0.1/inbox"),
        # No server can have this port, so none is left running should the setting pass.
        (("serve", "linkrobust", "--port", "70000"), "ocr_pages", "many"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work_is_taken(installation, words, name, value):
    installation.settings[name] = value
    (installation.folder / "blocked.txt").write_text("two words")
    assert name.upper() in installation.run(*words, status=2).stderr


def test_the_snapshot_of_a_pdf_is_written_though_its_links_cannot_be_read(installation, site):
    locked = pikepdf.Encryption(user="reader", owner="publisher")
    site["/paper.pdf"] = pdf = pdf_of(paragraph("Closed"), encryption=locked)
    done = installation.run("robustify", site.url("/paper.pdf"), "--out", "out", status=1)
    assert "needs a password" in done.stderr
    assert [path.read_bytes() for path in installation.folder.glob("out/snapshots/*")] == [pdf]
