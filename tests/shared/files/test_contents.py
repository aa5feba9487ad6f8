import pytest

from accessio.shared.errors import BadInput
from accessio.shared.files.formats import FORMATS, identify
from accessio.shared.files.text import comparable_lines, content_fingerprint
from tests.support.documents import make_pdf, png
from tests.support.office_files import make_docx, make_xlsx, packed

DOCX, XLSX, CSV, ODT = (FORMATS[name].media_type for name in ("docx", "xlsx", "csv", "odt"))
TABLE = [["Output by region"], ["Region", "2025", "2026"], ["North", 4, 4.2]]


@pytest.fixture
def file(tmp_path):
    def written(data):
        (tmp_path / "file").write_bytes(data)
        return tmp_path / "file"

    return written


@pytest.mark.parametrize(
    ("data", "name", "declared", "extension", "media_type"),
    [
        (make_docx("Minutes"), "minutes.pdf", "text/html", "docx", DOCX),
        (make_xlsx(TABLE), "", "application/zip", "xlsx", XLSX),
        (packed({"a.pdf": make_pdf()}), "get.php", "", "zip", "application/zip"),
        (packed({"mimetype": ODT}), "", "", "odt", ODT),
        (packed({"doc.kml": ""}), "map.kmz", "", "kmz", "application/octet-stream"),
        (b"\xd0\xcf\x11\xe0" + "Workbook\0".encode("utf-16-le"), "", "", "xls", None),
        (b"a,b\n1,2", "", "application/vnd.ms-excel", "csv", CSV),
        (b"a,b\n1,2", "t.CSV", "application/octet-stream", "csv", CSV),
        (png("red"), "chart.jpg", "image/jpeg", "png", "image/png"),
        (b"ID3\0\0", "talk.mp3", "audio/mpeg", "mp3", "audio/mpeg"),
        (b"\0\1", "a.pdf", "application/pdf", "bin", "application/octet-stream"),
    ],
    ids=range(11),
)
def test_the_bytes_count_above_the_label(file, data, name, declared, extension, media_type):
    found = identify(file(data), name, declared)
    assert found[:2] == (media_type or FORMATS[extension].media_type, extension)


def test_a_word_file_gives_its_paragraphs_and_notes(file):
    minutes = make_docx("Carried 5| to 2", "", "A fee of |~ten| twelve", footnote="One absent")
    assert comparable_lines(file(minutes), DOCX) == [
        "Carried 5 to 2", "A fee of [--ten--] twelve", "One absent",
    ]  # fmt: skip


def test_an_open_document_gives_its_paragraphs(file):
    text = '<d xmlns="urn:text"><h>Minutes</h><p>Carried <span>5</span><s/>to 2</p></d>'
    assert comparable_lines(file(packed({"content.xml": text})), ODT) == [
        "Minutes", "Carried 5 to 2",
    ]  # fmt: skip


def test_cells_are_labelled_by_row_and_column(file):
    assert comparable_lines(file(make_xlsx(TABLE)), XLSX)[-3:] == [
        "Output!A3: North", "Output!B3 (North, 2025): 4", "Output!C3 (North, 2026): 4.2",
    ]  # fmt: skip
    assert comparable_lines(file(b"Region;2026\nNorth;4,2\n"), CSV)[-1] == "B2 (North, 2026): 4,2"


@pytest.mark.parametrize(
    ("kind", "held", "resaved", "changed"),
    [
        (
            DOCX,
            make_docx("Carried 5 to 2"),
            make_docx("Car|ried 5| to 2", saved="2027"),
            [
                make_docx("Carried 5 to 3"),
                make_docx("Carried |~5 to 2"),
                make_docx("Carried 5 to 2", footnote="Void"),
                make_docx("Carried 5 to 2", picture=b"another chart"),
            ],
        ),
        (
            XLSX,
            make_xlsx([[0.3, 123456789012345]]),
            make_xlsx([[0.1 + 0.2, 123456789012345]], saved="2027"),
            [make_xlsx([[0.3, 123456789012346]]), make_xlsx([[0.3], [123456789012345]])],
        ),
        (CSV, b"a,b\n1,2\n", b'\xef\xbb\xbf"a";"b"\r\n1;2\r\n', [b"a,b\n1,3\n"]),
    ],
    ids=["docx", "xlsx", "csv"],
)
def test_a_fingerprint_follows_the_content(file, kind, held, resaved, changed):
    first, again, *others = (content_fingerprint(file(d), kind) for d in (held, resaved, *changed))
    assert first and first == again
    assert all(others) and first not in others


def test_a_file_that_cannot_be_read_has_no_fingerprint(file):
    for kind, member in ((DOCX, "word/document.xml"), (XLSX, "xl/workbook.xml")):
        path = file(packed({member: "<broken"}))
        assert content_fingerprint(path, kind) is None
        with pytest.raises(BadInput, match="damaged"):
            comparable_lines(path, kind)
