import gzip
import json
from collections import Counter
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from accessio.services.harvester.repositories import places
from accessio.services.harvester.repositories.drafting import draft_of
from accessio.services.harvester.repositories.entries import Entry, Resource, parse_hashes
from accessio.services.harvester.repositories.faulty_xml import Refused, Unreadable, Xml
from accessio.services.harvester.repositories.oai_pages import OaiPage
from accessio.services.harvester.repositories.packages import Package
from accessio.services.harvester.repositories.sitemaps import Sitemap
from accessio.services.publisher.addresses import Addresses
from accessio.services.publisher.formats import dublin_core, summarise
from accessio.shared.records.mods import describe
from accessio.shared.settings import Settings
from accessio.shared.sources.source import parse_source
from accessio.shared.text.w3c_time import parse_time
from tests.services.harvester.repositories.schemas import assert_valid
from tests.support.repositories import day, oai, oai_record, tarred, url, urlset, zipped

SOURCE = parse_source({"id": "other", "harvest": "https://repository.example/oai"})


def xml(data, size=1 << 18):
    data = data.encode() if isinstance(data, str) else data
    return Xml([data[at : at + size] for at in range(0, len(data), size)], "It", 1 << 24)


def page_with(title):
    record = oai_record("a", day(1), title)
    return oai(f"<ListRecords>{record}<resumptionToken>t</resumptionToken></ListRecords>")


def title_in(page):
    return etree.fromstring(page.records()[0].content).findtext(".//{*}title")


def test_resourcesync_documents_give_their_counts(corpora):
    folder = corpora / "resourcesync"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        sitemap = Sitemap(xml((folder / name).read_bytes()), "http://127.0.0.1/")
        entries = [item.entry() for item in sitemap]
        found = {"root": sitemap.xml.kind, "capability": sitemap.root.capability}
        found |= {"entries": len(entries), **Counter(e.change for e in entries if e.change)}
        assert found == expected, name
        assert all(entry.uri == entry.uri.strip() and "%25" not in entry.uri for entry in entries)


def test_oai_responses_give_their_counts_and_valid_mods(corpora):
    folder, drafts = corpora / "oai", {}
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        page = OaiPage(xml((folder / name).read_bytes()))
        records = page.records()
        first = records and (records[0] if isinstance(records[0], Entry) else records[0].entry).uri
        assert expected == {
            "verb": page.verb,
            "records": len(records),
            "deleted": sum(isinstance(record, Entry) for record in records),
            "token": page.token,
            "first_identifier": first or None,
        }, name
        for record in records if "ncar" not in name else ():
            if isinstance(record, Resource):
                drafts[name] = draft = draft_of(SOURCE, record, record.content)
                assert draft.title != "[Untitled]"
                assert_valid(corpora, draft.mods.encode())
    assert drafts["contentdm-qdc.xml"].title == "A Symbol of Divine Love"
    assert "1927;" not in drafts["contentdm-qdc.xml"].mods
    montana = drafts["mods-repox-montana.xml"]
    assert "mended_mods" in [flag.code for flag in montana.flags]
    assert 'displayLabel="contribState">MT<' in montana.mods


def test_dublin_core_becomes_mods():
    fields = (
        "<title>Tides &amp; Currents</title><creator>Example, A.; Example, B.;</creator>"
        "<date>2021-03-04T10:00:00Z</date><date>1998-05;</date><source>Box 4</source>"
        "<identifier>https://repository.example/1</identifier>"
        "<identifier>https://repository.example/1/tides.pdf?sequence=1</identifier>"
        "<rights>http://rightsstatements.org/vocab/NoC-US/1.0/</rights>"
    )
    content = f'<dc xmlns="http://purl.org/dc/elements/1.1/">{fields}</dc>'.encode()
    draft = draft_of(SOURCE, Resource(Entry("oai:x:1"), "0"), content)
    assert (draft.title, draft.date, draft.filename) == ("Tides & Currents", "1998-05", "tides.pdf")
    assert draft.names == ("Example, A.", "Example, B.")
    assert describe(draft.mods).rights_uri.endswith("/NoC-US/1.0/")
    assert "Box 4" in draft.mods


def drafted(*fields, mods=None):
    """From Dublin Core fields written as `name value`, or from what a MODS record holds."""
    pairs = (field.split(" ", 1) for field in fields)
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in pairs)
    inner = f'<dc xmlns="http://purl.org/dc/elements/1.1/">{elements}</dc>'
    if mods:
        inner = f'<m:mods xmlns:m="http://www.loc.gov/mods/v3">{mods}</m:mods>'
    header = "<header><identifier>oai:r.example:10/7</identifier></header>"
    content = f"<record>{header}<metadata>{inner}</metadata></record>".encode()
    return draft_of(SOURCE, Resource(Entry("oai:r.example:10/7"), "0"), content)


@pytest.mark.parametrize(
    ("fields", "pdf"),
    [
        (["relation http://r.example/aid.pdf", "format image/jpeg"], None),
        (["description http://r.example/cited.pdf"], None),
        (["source http://r.example/a.pdf", "format application/pdf"], "a.pdf"),
        (["identifier http://r.example/a.pdf", "relation http://x.example/b.pdf"], "a.pdf"),
        (["identifier http://r.example/a.pdf", "identifier http://r.example/annex.pdf"], "a.pdf"),
        (["identifier http://r.example/a.pdf", "identifier http://hub.example/1.pdf"], "1.pdf"),
    ],
)
def test_a_record_gets_only_its_own_pdf(fields, pdf):
    draft = drafted(*fields)
    assert (draft.filename if draft.parts else None) == pdf
    assert all(field.split()[1] in draft.mods for field in fields)


COMMONS = "http://r.example/cgi/viewcontent.cgi?article=1007&context=reports"
GALLEYS = [f"relation http://r.example/j/article/view/7/{number}" for number in (11, 12)]


@pytest.mark.parametrize(
    ("fields", "pdfs"),
    [
        (["format application/pdf", f"identifier {COMMONS.replace('&', '&amp;')}"], [COMMONS]),
        (["format audio/mpeg", f"identifier {COMMONS.replace('&', '&amp;')}"], []),
        (
            ["format text/html", "format application/pdf", *GALLEYS],
            ["http://r.example/j/article/download/7/12"],
        ),
        (["format application/pdf", *GALLEYS], []),
    ],
)
def test_a_pdf_without_a_name_is_known_by_its_format(fields, pdfs):
    draft = drafted("identifier http://r.example/10/7", *fields)
    assert ([part.url for part in draft.parts], draft.filename) == (pdfs, "7.pdf")


@pytest.mark.parametrize(
    ("fields", "page"),
    [
        (["identifier http://press.example/", "identifier http://h.example/10/7"], "/10/7"),
        (["identifier http://r.example/a.docx", "relation http://r.example/10/7/"], "/10/7/"),
        (["identifier http://r.example/a.png", "identifier http://r.example/b"], "/b"),
        (["identifier http://r.example/v?a=1&amp;amp;b=2"], "/v?a=1&b=2"),
    ],
)
def test_the_landing_page_is_the_repositorys_own(fields, page):
    addresses = Addresses("https://library.example", Settings())
    assert summarise(drafted(*fields).mods, 1, None, addresses).shown_at.endswith(page)


@pytest.mark.parametrize(
    ("dates", "issued"),
    [
        ("2011-02-03T10:00:00Z WITHHELD:12 2011-02-03T10:00:00Z 2010-04", "2010-04"),
        ("2011-02-03T10:00:00Z 2011-02-03T10:00:00Z 2009-05-06T10:00:00Z", "2009-05-06"),
        ("2011-02-03 2011-02-03 1973-06", "1973-06"),
        ("1958 1958 2011-02-03", "1958"),
        ("undated 2011-02-03", None),
    ],
)
def test_a_date_of_deposit_is_not_the_date_of_issue(dates, issued):
    assert drafted(*(f"date {date}" for date in dates.split())).date == issued


def test_not_every_semicolon_parts_values():
    draft = drafted("creator Board (Ames; Iowa); Poe &amp;amp; Sons;")
    assert draft.names == ("Board (Ames; Iowa)", "Poe &amp; Sons")


def test_contributors_are_not_published_as_creators():
    addresses = Addresses("https://library.example", Settings())
    summary = summarise(drafted("contributor Tutor", "creator Pupil").mods, 1, None, addresses)
    said = etree.fromstring(dublin_core(summary))
    assert (said.findtext("{*}creator"), said.findtext("{*}contributor")) == ("Pupil", "Tutor")


@pytest.mark.parametrize(
    ("mods", "mended"),
    [
        ("<m:extension><m:dateAvailable>2020</m:dateAvailable></m:extension>", False),
        ("<m:location><m:url>\n http://r.example/1\n</m:url></m:location>", False),
        ("<m:extension><m:titleInfo>2020</m:titleInfo></m:extension>", True),
        ("<location><url>http://r.example/1</url></location>", True),
    ],
)
def test_only_invalid_mods_is_mended(corpora, mods, mended):
    draft = drafted(mods=mods)
    assert ("mended_mods" in [flag.code for flag in draft.flags]) == mended
    assert_valid(corpora, draft.mods)


def test_the_places_of_a_subject_do_not_run_together():
    places = "<m:country>Peru</m:country><m:city>Lima</m:city>"
    point = "<m:cartographics><m:coordinates>-12,-77</m:coordinates></m:cartographics>"
    subject = f"<m:hierarchicalGeographic>{places}</m:hierarchicalGeographic>{point}"
    assert describe(drafted(mods=f"<m:subject>{subject}</m:subject>").mods).subjects == [
        "Peru--Lima"
    ]


@pytest.mark.parametrize(
    ("sent", "title"),
    [
        (page_with("a\x0bb&#11;c&#x1F;"), "abc"),
        (page_with("R&D&nbsp;&amp; more"), "R&D\xa0& more"),
        (page_with("<![CDATA[&#11; <?xml a?>]]>\x01"), "&#11; <?xml a?>"),
        (page_with("é").replace("<dc ", '<?xml version="1.0"?><dc '), "é"),
        (page_with("café").encode("cp1252"), "café"),
        (page_with("é ?").encode().replace(b" ?<", b" \xe9<"), "é é"),
        (page_with("café").replace("UTF-8", "ISO-8859-1"), "café"),
        (page_with("żółć").replace("UTF-8", "ISO-8859-2").encode("iso8859-2"), "żółć"),
        (page_with("é").replace("UTF-8", "UTF-16").encode("utf-16"), "é"),
        (page_with("é").replace("UTF-8", "UTF-16"), "é"),
        (gzip.compress(page_with("é").encode()), "é"),
        ("\n<b>Notice</b>: undefined index\n" + page_with("é"), "é"),
        (page_with("é") + "\n<br/><b>Warning</b>: something", "é"),
        (page_with("é") + "Fatal error", "é"),
    ],
)
def test_faulty_pages_are_read(sent, title):
    page = OaiPage(xml(sent, 7))
    assert (title_in(page), page.token) == (title, "t")


@given(st.data())
def test_no_cut_is_taken_for_a_whole_document(data):
    junk = data.draw(
        st.sampled_from(["", "<html><body>500</body></html>", "</OAI-PMH>", "</urlset>x"])
    )
    page = page_with("x")
    # Past the list's own end, nothing is missing.
    cut = data.draw(st.integers(0, page.index("</ListRecords>")))
    with pytest.raises(Unreadable):
        OaiPage(xml(page[:cut] + junk))
    listing = urlset("resourcelist", [url(f"http://h/{n}") for n in range(3)])
    cut = data.draw(st.integers(0, len(listing) - 1))
    try:
        sitemap = Sitemap(xml(listing[:cut] + junk), "http://h/")
        list(sitemap)
    except Unreadable:
        return
    assert not sitemap.is_whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("value", ['"aaaaaaaa"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(value, encoding):
    text = page_with("&a;").replace("<OAI-PMH", f"<!DOCTYPE OAI-PMH [<!ENTITY a {value}>]><OAI-PMH")
    with pytest.raises(Refused, match="entities"):
        xml(text.encode(encoding))


def test_times_and_hashes_as_sources_write_them():
    noon = parse_time("2020-03-18T12:00:00Z")
    spelt = ["2020-03-18 12:00:00", "2020-03-18T13:00+01:00", " 2020-03-18t12:00:00.000z "]
    assert [parse_time(text) for text in spelt] == [noon] * 3
    assert parse_time("2020") == parse_time("20200101") and parse_time("soon") is None
    hashes = parse_hashes("md5:XUFAKrxLKna5cZ2REBfFkg==\n SHA-1:ABC crc:1")
    assert hashes == {"md5": "5d41402abc4b2a76b9719d911017c592", "sha1": "abc"}


PIECES = st.sampled_from(["..", "/", "%2e", "%2F", "%5C", "\\", ".accessio", "%00", "?", "a" * 300])


@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_every_name_stays_inside_the_mirror(path):
    for place in (
        places.place_of_address(f"http://home/{path}", "home"),
        places.place_of_address(f"http://{path}", "home"),
        places.place_of_record(path),
    ):
        for name in place.split("/"):
            assert name and name[0] != "." and len(name.encode()) < 256
            assert not {"\\", "\0"} & set(name)


@given(st.data(), st.sampled_from([zipped, tarred]))
def test_a_damaged_package_gives_its_content_or_a_refusal(tmp_path_factory, data, pack):
    manifest = urlset("resourcedump-manifest", [url("http://h/a", path="/a")])
    packed = bytearray(pack({"a": b"content " * 20, "manifest.xml": manifest}))
    packed[data.draw(st.integers(0, len(packed) - 1))] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.getbasetemp() / "package"
    path.write_bytes(packed)
    with suppress(Unreadable), closing(Package(path, "http://h/dump")) as package:
        for _, _, pieces in package.contents(package.manifest()):
            assert pack is tarred or b"".join(pieces) == b"content " * 20


def test_the_entry_in_which_a_list_is_cut_off_is_not_given():
    text = urlset("resourcelist", [url("http://127.0.0.1/1"), url("http://127.0.0.1/23")])
    items = iter(Sitemap(xml(text.partition("3</loc>")[0]), "http://127.0.0.1/"))
    assert next(items).loc == "http://127.0.0.1/1"
    with pytest.raises(Unreadable):
        next(items)
