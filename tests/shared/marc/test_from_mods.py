import json
import random
from xml.sax.saxutils import escape

import pytest
from lxml import etree

from accessio.services.harvester.repositories.drafting import draft_of
from accessio.services.harvester.repositories.entries import Resource
from accessio.services.harvester.repositories.oai_pages import OaiPage
from accessio.shared.marc.from_mods import Holding, Link, marc_of
from accessio.shared.marc.places import country_code, government_level
from accessio.shared.marc.record import NAMESPACE, as_iso2709, as_marcxml
from tests.services.harvester.repositories.test_parsing import SOURCE, xml
from tests.support.marc_judges import SCHEMA, faults_in, read_back

FILE = Link(url="https://library.example/7.pdf", media_type="application/pdf", is_open=True)
HOLDING = Holding(
    number="n-7", agency="XxU", entered_at=0, changed_at=86_400, links=[FILE], pages=23, is_pdf=True
)
REPORT = """
<titleInfo><title>The state of the tides: a survey</title><partNumber>No. 3</partNumber></titleInfo>
<name type="personal" valueURI="http://id.loc.gov/authorities/names/n1">
  <namePart>Sample, Bo, 1901-1980</namePart><role><roleTerm>aut</roleTerm></role></name>
<name type="corporate"><namePart>United States. Office of Tides</namePart>
  <role><roleTerm>issuing body</roleTerm></role></name>
<name><namePart>Cy Example</namePart></name>
<originInfo><place><placeTerm type="text">Golden, CO</placeTerm></place>
  <publisher>Office of Tides</publisher><dateIssued>2021-03</dateIssued></originInfo>
<language><languageTerm>en-US</languageTerm></language>
<language><languageTerm>Spanish</languageTerm></language>
<abstract>Tides &amp; currents</abstract>
<subject authority="lcsh"><topic>Tides</topic><geographic>Maine</geographic></subject>
<subject><topic>sea level</topic></subject>
<relatedItem type="series"><titleInfo><title>Reports;7</title></titleInfo></relatedItem>
<identifier type="sudoc">C 55.2:T 43</identifier>
<identifier type="doi">https://doi.org/10.5555/7</identifier>
<accessCondition>https://creativecommons.org/licenses/by/4.0/</accessCondition>
"""


def mods(inner):
    return f'<mods xmlns="http://www.loc.gov/mods/v3">{inner}</mods>'


def titled(title, more=""):
    return mods(f"<titleInfo><title>{title}</title></titleInfo>{more}")


@pytest.fixture
def written(tmp_path):
    """Both serialisations, which must read back the same."""

    def write(*descriptions):
        records = [marc_of(description, HOLDING) for description in descriptions]
        binary, text = tmp_path / "a.mrc", tmp_path / "a.xml"
        binary.write_bytes(b"".join(map(as_iso2709, records)))
        inner = b"".join(map(as_marcxml, records)).decode()
        text.write_text(f'<collection xmlns="{NAMESPACE}">{inner}</collection>')
        SCHEMA.assertValid(etree.parse(text))
        found = read_back(binary)
        assert found == read_back(text, "marcxml")
        assert len(found) == len(descriptions)
        return found, faults_in(binary)

    return write


def test_a_report_field_by_field(written):
    [[leader, *fields]], faults = written(mods(REPORT))
    assert (leader[9:16], leader[21:], faults) == ("nam a22", "7i 4500", "")
    assert fields == [
        "001 n-7",
        "003 XxU",
        "005 19700102000000.0",
        "006 m     o  d f      ",
        "007 cr |||||||||||",
        "008 700101s2021    cou     o    f000 0 eng d",
        "024 7# $a10.5555/7$2doi",
        "035 ## $a(XxU)n-7",
        "040 ## $aXxU$beng$erda$cXxU",
        "041 ## $aeng$aspa",
        "086 0# $aC 55.2:T 43",
        "100 1# $aSample, Bo,$d1901-1980,$eauthor.$0http://id.loc.gov/authorities/names/n1",
        "245 14 $aThe state of the tides.$nNo. 3 :$ba survey /$cBo Sample, Cy Example.",
        "264 #1 $aGolden, CO :$bOffice of Tides,$c2021.",
        "300 ## $a1 online resource (23 pages).",
        "336 ## $atext$btxt$2rdacontent",
        "337 ## $acomputer$bc$2rdamedia",
        "338 ## $aonline resource$bcr$2rdacarrier",
        "347 ## $atext file$bPDF",
        "490 1# $aReports ;$v7",
        "520 ## $aTides & currents.",
        "540 ## $aCC BY 4.0.$fCC BY 4.0$2cc$uhttps://creativecommons.org/licenses/by/4.0/",
        "588 ## $aDescription based on metadata from the resource's source.",
        "650 #0 $aTides$zMaine.",
        "653 ## $asea level",
        "710 1# $aUnited States.$bOffice of Tides,$eissuing body.",
        "720 ## $aCy Example.",
        "830 #0 $aReports ;$v7.",
        "856 40 $uhttps://library.example/7.pdf$qapplication/pdf$70",
    ]


def test_a_subdivided_subject_without_a_vocabulary_stays_one(written):
    subject = "<subject><topic>Harbors</topic><geographic>Ireland</geographic></subject>"
    [fields], faults = written(titled("Dues", subject))
    assert [f for f in fields if f.startswith("653")] == ["653 ## $aHarbors--Ireland"]
    assert faults == ""


def test_the_judges_object_to_a_wrong_record(tmp_path):
    sound = as_iso2709(marc_of(mods(REPORT), HOLDING))
    (path := tmp_path / "wrong.mrc").write_bytes(
        sound.replace(b"Sample, Cy Example.", b"Sample, Cy Examples")
    )
    assert "245: Must end with" in faults_in(path)


def test_characters_that_do_not_file(written):
    cases = {
        ("An ebb", "eng"): 3, ('The "ebb"', "eng"): 5, ("A to Z of tides", "eng"): 0,
        ("Theory", "eng"): 0, ("Die Gezeiten", "de"): 4, ("Die casting", "eng"): 0,
        ("L'eau", "fr"): 2, ("The", "eng"): 0, ("Los Angeles", "spa"): 0,
    }  # fmt: skip
    language = "<language><languageTerm>{}</languageTerm></language>".format
    records, _ = written(*(titled(title, language(code)) for title, code in cases))
    counts = [int(line[5]) for record in records for line in record if line.startswith("245")]
    assert counts == list(cases.values())


def test_awkward_records_stay_within_the_limits(written):
    names = "".join(f"<name><namePart>Sample{n}, Bo</namePart></name>" for n in range(5000))
    records, faults = written(
        titled("Long", f"<abstract>{'żółć ' * 3000}</abstract>"),
        titled("潮" * 9000 + ": " + "汐" * 9000),
        titled("Many hands", names),
        titled("Why?\n\tBecause &#x85;$a", '<identifier type="isbn">12</identifier><subject/>'),
        titled("Harbour", "<typeOfResource>still image</typeOfResource>"),
        mods("<note>No title</note>"),
    )
    assert faults == ""
    assert " ".join(line[9:] for line in records[0] if line[:3] == "520").count("żółć") == 3000
    shortened = ["shortened" in " ".join(record) for record in records]
    assert shortened == [False, True, True, False, False, False]
    for record in records:
        assert record[-1].startswith("856") and len(record[6]) == len("008 ") + 40


def test_real_repositories_records_pass_the_judges(written, corpora):
    folder = corpora / "oai"
    descriptions = [
        draft_of(SOURCE, record, record.content).mods
        for name in json.loads((folder / "expected.json").read_text())
        if "ncar" not in name
        for record in OaiPage(xml((folder / name).read_bytes())).records()
        if isinstance(record, Resource)
    ]
    _, faults = written(*descriptions)
    assert len(descriptions) > 50 and faults == ""


def test_numbering_roles_and_extent_as_staff_give_them(written):
    def detail(kind, number):
        return f'<detail type="{kind}"><number>{number}</number></detail>'

    part = f"<part>{detail('volume', 3)}{detail('issue', 2)}</part>"
    whole = "<titleInfo><title>The tide tables</title></titleInfo>"
    whole += '<identifier type="issn">2049-3630</identifier>'
    numbered = "<titleInfo><title>Papers</title><partNumber>2025-001</partNumber></titleInfo>"
    editor = "<name><namePart>Sample, J. R., Jr.</namePart><role><roleTerm>edt</roleTerm></role>"
    (series, article, alone, paper), faults = written(
        titled("Ebb", f'<relatedItem type="series">{whole}{part}</relatedItem>{editor}</name>'),
        titled("Ebb", f'<relatedItem type="host">{whole}</relatedItem>{part}'),
        titled(
            "Ebb", f"{part}<physicalDescription><extent>ix, 9 p.</extent></physicalDescription>"
        ),
        titled("Ebb", f'<relatedItem type="host">{numbered}</relatedItem>'),
    )
    assert {"490 1# $aPapers ;$v2025-001", "830 #0 $aPapers ;$v2025-001."} <= set(paper)
    assert {
        "245 00 $aEbb /$cedited by J.R. Sample, Jr.",
        "490 1# $aThe tide tables,$x2049-3630 ;$vvolume 3, number 2",
        "700 1# $aSample, J. R., Jr.,$eeditor.",
        "830 #0 $aTide tables ;$vvolume 3, number 2.$x2049-3630",
    } <= set(series)
    assert "773 0# $tThe tide tables$gvolume 3, number 2$x2049-3630" in article
    assert (series[0][10:12], article[0][10:12]) == ("am", "aa")
    assert "245 00 $aEbb.$nvolume 3, number 2." in alone
    assert "300 ## $a1 online resource (ix, 9 p.)" in alone
    assert faults == ""


def test_many_creators_of_a_text_are_its_authors(written):
    role = "<role><roleTerm>creator</roleTerm></role>"
    names = "".join(f"<name><namePart>Sample, {n}o</namePart>{role}</name>" for n in "BCJLM")
    [record], _ = written(titled("Ebb", names))
    assert {"100 1# $aSample, Bo,$eauthor.", "245 10 $aEbb /$cBo Sample [and four others]."} <= set(
        record
    )


def test_codes_are_given_only_on_evidence():
    places = {
        "[Washington, D.C.] :": "dcu", "Olympia, Washington": "wau", "Paris, Texas": "txu",
        "London, Ontario, Canada": "onc", "Perth, WA, Australia": "at", "Paris": "fr",
        "Troy, N.Y., USA": "nyu", "Springfield": None, "": None,
    }  # fmt: skip
    assert {place: country_code(place) for place in places} == places
    hosts = {
        "www.federalreserve.gov": "f", "www.va.gov": "f", "dot.ca.gov": "s", "www.maine.gov": "s",
        "www.dot.state.mn.us": "s", "www.seattle.gov": "o", "www.gov.uk": "o", "ca.example": "u",
    }  # fmt: skip
    assert {host: government_level([], host) for host in hosts} == hosts
    assert government_level(["Ohio. General Assembly"], "www.govinfo.gov") == "s"
    assert government_level(["United States Steel"], "") == "u"


def test_our_codes_agree_with_those_of_the_government_publishing_office(corpora):
    agreed = 0
    for record in read_back(corpora / "marc/gpo-sample.mrc"):
        [fixed] = (line[4:] for line in record if line.startswith("008"))
        imprint = next(line for line in record if line.startswith(("260", "264")))
        if code := country_code(imprint.split("$a")[1].partition("$")[0]):
            agreed += code == fixed[15:18]
    assert agreed >= 37


def test_generated_records_pass_the_judges(written):
    words = [
        "", " ", ".", "?", ":", " : ", ";", "/", "=", "$a", "&", "<", "\x85", "\u2028", "--",
        "潮", "é", "e\u0301", "🌊", "J. R. R.", "Ohio", "United States. ", "Sample, Bo", "1901-",
        "xyz", "eng", "7",
        "978-0-306-40615-7", "2049-3630", "https://example.org/", "(ebb)", "tide " * 2500,
    ]  # fmt: skip
    shapes = [
        "<titleInfo><title>Tides {}</title><subTitle>{}</subTitle></titleInfo>",
        "<titleInfo><title>Tides{}</title><partNumber>{}</partNumber>"
        "<partName>{}</partName></titleInfo>",
        "<name><namePart>{}</namePart><role><roleTerm>{}</roleTerm></role></name>",
        '<name type="personal"><namePart>{}</namePart></name>',
        '<name type="corporate"><namePart>{}</namePart><namePart>{}</namePart></name>',
        "<originInfo><place><placeTerm>{}</placeTerm></place>"
        "<publisher>{}</publisher></originInfo>",
        "<originInfo><dateIssued>{}</dateIssued><edition>{}</edition></originInfo>",
        '<relatedItem type="series"><titleInfo><title>{}</title></titleInfo></relatedItem>',
        '<part><detail type="issue"><number>{}</number></detail></part>',
        '<subject authority="lcsh"><topic>{}</topic><temporal>{}</temporal></subject>',
        "<language><languageTerm>{}</languageTerm></language>",
        "<physicalDescription><extent>{}</extent></physicalDescription>",
        *(f'<identifier type="{kind}">{{}}</identifier>' for kind in ("isbn", "doi", "sudoc", "")),
        *(f"<{name}>{{}}</{name}>" for name in ("abstract", "note", "genre", "accessCondition")),
    ]
    chance = random.Random(21)

    def filled(shape):
        texts = ("".join(chance.choices(words, k=chance.randint(1, 3))) for _ in range(3))
        return shape.format(*map(escape, texts))

    made = [mods("".join(map(filled, chance.choices(shapes, k=12)))) for _ in range(300)]
    records, faults = written(*made)
    assert faults == ""
    assert {len(record[6]) for record in records} == {len("008 ") + 40}
