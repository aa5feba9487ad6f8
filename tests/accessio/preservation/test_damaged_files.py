import io
import random

import pikepdf
import pytest

from accessio.shared.pdf.reading import check_pdf
from accessio.shared.pdf.signature import BadPdf
from accessio.shared.records.captures import document_key
from tests.accessio.preservation.holdings import flip
from tests.support.documents import make_pdf, saved_again
from tests.support.installation import eventually
from tests.support.pdfs import link, paragraph, pdf_of


@pytest.fixture
def damaged(operator, office):
    """The path of record 1's file."""
    office.publish("a")
    operator.run("run", office.source_file(operator.folder, review=False))
    flip(path := operator.store / document_key(operator.json("records", "list")[0]["sha256"]))
    return path


def test_a_damaged_file_is_not_served_until_an_upload_has_mended_it(operator, office, damaged):
    good = office.site.pages["/a.pdf"]
    with operator.serve() as client:
        eventually(lambda: client.get("/published/records/1").is_success)
        addresses = ("/published/records/1.pdf", "/api/v1/records/1/file")
        for headers in ({}, {"Range": "bytes=0-9"}):
            assert {client.get(path, headers=headers).status_code for path in addresses} == {503}
        assert client.get("/api/v1/fixity/faults").json()["items"]
        client.put("/api/v1/records/1/file", content=good).raise_for_status()
        assert {client.get(path).content for path in addresses} == {good}
        assert not client.get("/api/v1/fixity/faults").json()["items"]


@pytest.mark.parametrize("by", ["recheck", "recheck with validators", "another source"])
def test_good_bytes_mend_a_damaged_file(operator, office, damaged, by):
    good = office.site.pages["/a.pdf"]
    if by == "recheck with validators":
        office.site.etags = True
        operator.run("run", "reports", "--recheck")
        flip(damaged)
        operator.run("verify", status=1)
    if by == "another source":
        operator.run("run", office.source_file(operator.folder, id="other"))
    else:
        assert operator.json("run", "reports", "--recheck")[0]["unchanged"] == 1
    assert damaged.read_bytes() == good


def test_the_same_content_in_other_bytes_is_a_version_where_ours_is_damaged(
    operator, office, damaged
):
    operator.run("verify", status=1)
    office.site["/a.pdf"] = again = saved_again(office.site.pages["/a.pdf"])
    assert operator.json("run", "reports", "--recheck")[0]["revised"] == 1
    (record,) = operator.json("records", "list")
    assert (operator.store / document_key(record["sha256"])).read_bytes() == again


def twenty_pages(**saving):
    words = random.Random(1)
    lines = (paragraph(*(words.randbytes(30).hex() for _ in range(50))) for _ in range(20))
    return pdf_of(*lines, **saving)


@pytest.mark.parametrize("saving", [
    {}, {"compress_streams": False}, {"linearize": True},
    {"object_stream_mode": pikepdf.ObjectStreamMode.generate},
], ids=str)  # fmt: skip
@pytest.mark.parametrize("size", [1024, 16_384])
def test_a_download_with_a_zeroed_stretch_is_refused(saving, size):
    whole = twenty_pages(**saving)
    assert check_pdf(whole) == 20
    for start in range(4096, len(whole) - size - 2048, 3001):
        with pytest.raises(BadPdf, match="damaged"):
            check_pdf(whole[:start] + bytes(size) + whole[start + size :])


def test_a_black_picture_that_is_not_compressed_is_no_damage():
    with pikepdf.open(io.BytesIO(make_pdf())) as pdf:
        pdf.pages[0].Resources.XObject.I.write(bytes(256 * 256))
        pdf.save(saved := io.BytesIO(), compress_streams=False)
    assert check_pdf(saved.getvalue()) == 1


def test_a_changed_link_target_is_a_revision(operator, office):
    def linking(address):
        return pdf_of((paragraph("See the tables."), link(address)))

    office.publish("a", body=linking("https://publisher.example/old"))
    operator.run("run", office.source_file(operator.folder))
    office.site["/a.pdf"] = linking("https://publisher.example/new")
    assert operator.json("run", "reports", "--recheck")[0]["revised"] == 1
