import io

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Name

from accessio.services.linkrobust.exports.embedding import embed
from accessio.services.renderer.fingerprint import fingerprint
from accessio.services.renderer.first_page import first_page_text
from accessio.services.renderer.merging import merge
from accessio.shared.pdf.reading import check_pdf, page_texts
from accessio.shared.pdf.signature import BadPdf
from tests.support.documents import make_pdf, saved, saved_again

WHOLE = make_pdf(pages=3)
LINEARIZED = saved_again(WHOLE, linearize=True)
places = st.sampled_from(["page", "form", "annotation"])
contents = st.tuples(st.sampled_from(["4.2", "4.3", "42"]), st.integers(0, 2), st.integers(40, 42))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>Files start with %PDF-1.4</title>", "is a web page"),
        (b"PK\x03\x04", "is not a PDF"),
        (b"%PDF-1.4\nnonsense\n%%EOF", "damaged"),
        (WHOLE + b"9 0 obj\n<< /Type", "cut off"),
        (saved_again(WHOLE, encryption=pikepdf.Encryption(user="a", owner="b")), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_whole_pdf_is_named(data, cause, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(data)
    for given_as in (data, path):
        with pytest.raises(BadPdf, match=cause):
            check_pdf(given_as)


@pytest.mark.parametrize("whole", [WHOLE, LINEARIZED], ids=["plain", "linearized"])
def test_a_cut_at_any_byte_is_noticed(whole):
    for length in range(5, len(whole.rstrip())):
        with pytest.raises(BadPdf, match="cut off"):
            check_pdf(whole[:length])


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf\r\n" + WHOLE,
        b"<div>Warning: headers already sent</div>" * 60 + WHOLE,
        WHOLE + b"\0" * 5000,
        LINEARIZED + b"<!DOCTYPE html><html><body>" + b"<p>Footer</p>" * 900,
        WHOLE.replace(b"startxref\n", b"startxref\n1"),
        saved_again(WHOLE, encryption=pikepdf.Encryption(user="", owner="b")),
    ],
    ids=["mark", "warnings", "padding", "page after", "wrong index", "copy-protected"],
)
def test_untidy_pdfs_pass(data):
    assert check_pdf(data) == 3
    assert page_texts(data) == ["Growth was 4.2 percent"] * 3
    assert first_page_text(data) == "Growth was 4.2 percent"
    assert fingerprint(data) == fingerprint(WHOLE)


@given(places, contents, contents, st.booleans(), st.booleans())
def test_fingerprints_follow_content_alone(where, first, second, linearize, unpack):
    again = saved_again(
        make_pdf(*second, where=where),
        linearize=linearize,
        compress_streams=not unpack,
        stream_decode_level=pikepdf.StreamDecodeLevel.generalized,
        object_stream_mode=pikepdf.ObjectStreamMode.generate,
    )
    assert (fingerprint(make_pdf(*first, where=where)) == fingerprint(again)) == (first == second)


def in_font(content, rotate=0, **font):
    with pikepdf.new() as pdf:
        page = pdf.add_blank_page()
        font = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type1, **font)
        page.Resources, page.Rotate = pikepdf.Dictionary(Font={"/F": font}), rotate
        page.Contents = pdf.make_stream(content)
        return saved(pdf)


def test_a_fingerprint_does_not_depend_on_what_was_read_before():
    content = b"BT /F 12 Tf 72 700 Td (Wide mill) Tj ET"
    lacking_its_font = in_font(content, BaseFont=Name.Absent)
    first = fingerprint(lacking_its_font)
    narrow = {"FirstChar": 32, "LastChar": 126, "Widths": [200] * 95}
    fingerprint(in_font(content, BaseFont=Name.Absent, FontDescriptor={"/Flags": 32}, **narrow))
    assert fingerprint(lacking_its_font) == first


def test_a_page_cropped_to_nothing_has_a_fingerprint():
    with pikepdf.open(io.BytesIO(WHOLE)) as pdf:
        pdf.pages[0].CropBox = [900, 900, 1000, 1000]
        assert fingerprint(saved(pdf)) != fingerprint(WHOLE)


@pytest.mark.parametrize(
    ("rotate", "turn"),
    [(0, b"1 0 0 1"), (90, b"0 1 -1 0"), (180, b"-1 0 0 -1"), (270, b"0 -1 1 0")],
)
def test_letters_that_only_pdfium_can_name(rotate, turn):
    lines = rb"BT /F 12 Tf 0 -20 Td (second line) Tj 0 20 Td (The r\364le of it) Tj ET"
    pdf = in_font(b"%b 300 400 cm %b" % (turn, lines), rotate, BaseFont=Name.Helvetica)
    assert first_page_text(pdf) == "The rôle of it\nsecond line"


def test_a_first_page_that_pdfplumber_cannot_read():
    with pikepdf.open(io.BytesIO(WHOLE)) as pdf:
        pdf.pages[0].Resources.ColorSpace = {"/C": [Name.ICCBased, pdf.make_stream(b"")]}
        assert first_page_text(saved(pdf)) == "Growth was 4.2 percent"


def test_a_password_for_attachments_alone(tmp_path, monkeypatch):
    def refuse(*_):
        raise pikepdf.PasswordError

    monkeypatch.setattr(pikepdf, "open", refuse)  # qpdf cannot write such a file
    assert check_pdf(WHOLE.rpartition(b"startxref")[0] + b"startxref\n9\n%%EOF") == 3
    with pytest.raises(BadPdf, match="password"):
        merge([("Part", tmp_path / "a.pdf")], "Issue", tmp_path / "whole.pdf")
    (tmp_path / "a.pdf").write_bytes(WHOLE)
    with pytest.raises(BadPdf, match="password"):
        embed(tmp_path / "a.pdf", tmp_path / "copy.pdf", "Paper", [], [])


def test_a_changed_attachment_changes_the_fingerprint():
    def portfolio(table):
        with pikepdf.open(io.BytesIO(WHOLE)) as pdf:
            pdf.attachments["table.csv"] = table
            return fingerprint(saved(pdf))

    assert portfolio(b"4.2") == portfolio(b"4.2") != portfolio(b"4.3")


def test_real_pdfs_pass_and_their_damaged_copies_do_not(corpora):
    paths = sorted(corpora.glob("pdf-links/*/*.pdf"))
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert check_pdf(path) > 0
        middle = len(data) // 2
        for damaged in (data[:middle], data[:-30], data[:middle] + data[middle + 50_000 :]):
            with pytest.raises(BadPdf):
                check_pdf(damaged)
    for path in sorted(paths, key=lambda path: path.stat().st_size)[:4]:
        again = saved_again(path.read_bytes(), linearize=True, recompress_flate=True)
        assert fingerprint(again) == fingerprint(path)
