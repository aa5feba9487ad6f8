"""A Dublin Core record as MODS, with its own date, page and PDF told from the others."""

import re

from lxml import etree

from accessio.services.harvester.repositories.faulty_xml import Element, local_name
from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import HREF, NS, text_of
from accessio.shared.records.mods.vocabulary import NAMESPACE, PREFIXES, URI, allows
from accessio.shared.text.dates import parse_date
from accessio.shared.text.standard_numbers import is_isbn, is_issn

_DSPACE_FIELD = "{http://www.dspace.org/xmlns/dspace/dim}field"
_DUBLIN_CORE = ("{http://purl.org/dc/elements/1.1/}*", "{http://purl.org/dc/terms/}*")
# What the dotted names of Digital Commons and DSpace stand for. Any other is its first word.
_QUALIFIED = {
    "contributor.author": "creator",
    "coverage.spatial": "spatial",
    "coverage.temporal": "temporal",
    "date.created": "created",
    "date.issued": "issued",
    "description.abstract": "abstract",
    "description.tableofcontents": "tableOfContents",
    "format.extent": "extent",
    "format.medium": "medium",
    "identifier.bibliographiccitation": "bibliographicCitation",
    "identifier.citation": "bibliographicCitation",
    "relation.ispartof": "isPartOf",
    "relation.ispartofseries": "series",
    "title.alternative": "alternative",
}
# Qualified in any other way, these say something else: a deposit, a sponsor, a latitude.
_NOTES_IF_QUALIFIED = ("date", "description", "coverage")
# Several values of these come in one element, with semicolons between and after them.
_JOINED = {"creator", "contributor", "subject", "type", "language", "spatial", "coverage"}
_ONE_VALUE = re.compile(r"(?:&(?:amp|quot|apos|lt|gt|#\d+);|\([^()]*\)|[^;])+")
_PATHS = {
    "title": "titleInfo/title",
    "alternative": "titleInfo/title",
    "creator": "name/namePart",
    "contributor": "name/namePart",
    "subject": "subject/topic",
    "coverage": "subject/geographic",
    "spatial": "subject/geographic",
    "temporal": "subject/temporal",
    "abstract": "abstract",
    "description": "abstract",
    "tableOfContents": "tableOfContents",
    "type": "genre",
    "series": "relatedItem/titleInfo/title",
    "isPartOf": "relatedItem/titleInfo/title",
    "rights": "accessCondition",
    "license": "accessCondition",
    "audience": "targetAudience",
}
_ATTRIBUTES = {
    "alternative": {"type": "alternative"},
    "isPartOf": {"type": "host"},
    "series": {"type": "series"},
    "rights": {"type": "use and reproduction"},
    "license": {"type": "use and reproduction"},
}
PDF_ADDRESS = re.compile(r"https?://[^?#\s]+\.pdf(?:[?#]\S*)?", re.IGNORECASE)
# Files that Digital Commons and Open Journal Systems serve under no name.
DOWNLOAD_ADDRESS = re.compile(
    r"https?://[^?#\s]+/"
    r"(?:cgi/viewcontent\.cgi\?article=\d+&context=[\w-]+|article/download/[\w.-]+/[\w.-]+)"
)
_ADDRESS = re.compile(r"https?://\S+")
_FILE = re.compile(r"\.(?:pdf|docx?|pptx?|xlsx?|zip|jpe?g|png|gif|tiff?|mp[34])(?:[?#]|$)", re.I)
_MEDIA_TYPE = re.compile(r"(?i)(?:application|audio|image|text|video)/[\w.+-]+")
_DOI = re.compile(r"(?i)(?:doi: ?|info:doi/|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)")
_ISSN = re.compile(r"(?i)(?:urn:)?(?:e?-?issn:? ?)?(\d{4}-\d{3}[\dX])")
_ISBN = re.compile(r"(?i)(?:urn:)?(?:isbn:? ?)?(97[89]-?(?:\d-?){9}\d|(?=.*-)(?:\d-?){9}[\dX])")
# As Open Journal Systems cites an article: "Journal; Vol. 3 No. 2 (2021); 10-25".
_IN_JOURNAL = re.compile(r"([^;]+); (.*(?:\(\d{4}\)|\b(?:Vol|No)\b).*)")

Field = tuple[str, str]


def from_dublin_core(record: Element) -> Element:
    if not (fields := _fields(record)):
        raise BadInput("it is neither MODS nor Dublin Core")
    mods = etree.Element(NS + "mods", nsmap={None: NAMESPACE, "xlink": PREFIXES["xlink"]})
    mods.set("version", "3.8")
    issued, pdfs = _date_of_issue(fields), _own_pdfs(fields)
    page = _own_page(fields, record.findtext("{*}header/{*}identifier", "").strip())
    if not pdfs and (download := _pdf_download(fields)):
        fields.append(download)
        pdfs.add(download)
    has_host = False
    for field in dict.fromkeys(fields):
        name, text = field
        is_address = _is_address(text)
        if name == "identifier" and (doi := _DOI.fullmatch(text)):
            add_element(mods, "identifier", doi[1], type="doi")
            if not is_address:
                continue
        if field == issued:
            origin = _only(mods, "originInfo")
            add_element(origin, "dateIssued", text)
            if (date := parse_date(text)) and not date.doubtful:
                add_element(origin, "dateIssued", date.iso, encoding="w3cdtf", keyDate="yes")
        elif field == page:
            url = add_element(mods, "location/url", text)[0]
            url.attrib.update({"access": "object in context", "usage": "primary"})
        elif is_address and (name == "identifier" or field in pdfs):
            access = "raw object" if _FILE.search(text) or field in pdfs else "object in context"
            add_element(mods, "location/url", text)[0].set("access", access)
        elif name == "source" and not has_host and (cited := _IN_JOURNAL.fullmatch(text)):
            has_host = True
            host = add_element(mods, "relatedItem/titleInfo/title", cited[1], type="host")
            add_element(host, "part/text", cited[2])
        else:
            _add_plain(mods, name, text)
    _give_issns_to_host(mods)
    return mods


def add_language(mods: Element, text: str) -> Element:
    tag = text.replace("_", "-")
    if re.fullmatch(r"[a-z]{3}", tag):
        attributes = {"type": "code", "authority": "iso639-2b"}
    elif re.fullmatch(r"[a-z]{2}(?:-[A-Za-z]{2,4})*", tag):
        attributes = {"type": "code", "authority": "rfc5646"}
    else:
        attributes, tag = {"type": "text"}, text
    language = add_element(mods, "language/languageTerm", tag)
    language[0].attrib.update(attributes)
    return language


def _add_plain(mods: Element, name: str, text: str) -> None:
    if name == "publisher":
        add_element(_only(mods, "originInfo"), name, text)
    elif name in ("format", "medium", "extent"):
        kind = "extent" if name == "extent" else "form"
        kind = "internetMediaType" if _MEDIA_TYPE.fullmatch(text) else kind
        add_element(_only(mods, "physicalDescription"), kind, text)
    elif name == "language":
        add_language(mods, text)
    elif name in ("identifier", "source") and (issn := _ISSN.fullmatch(text)) and is_issn(issn[1]):
        add_element(mods, "identifier", issn[1].upper(), type="issn")
    elif name == "identifier" and (isbn := _ISBN.fullmatch(text)) and is_isbn(isbn[1]):
        add_element(mods, "identifier", isbn[1], type="isbn")
    elif name == "identifier":
        add_element(mods, "identifier", text)
    elif name in _PATHS:
        added = add_element(mods, _PATHS[name], text, **_ATTRIBUTES.get(name, {}))
        if name in ("creator", "contributor"):
            add_element(added, "role/roleTerm", name)[0].set("type", "text")
        elif _is_address(text) and _PATHS[name] == "accessCondition":
            added.set(HREF, text)
    else:
        add_element(mods, "note", text, type=name)


def _only(mods: Element, name: str) -> Element:
    found = mods.find(NS + name)
    return etree.SubElement(mods, NS + name) if found is None else found


def _give_issns_to_host(mods: Element) -> None:
    if (host := mods.find(NS + "relatedItem")) is not None:
        host.extend(mods.findall(f"{NS}identifier[@type='issn']"))


def _name_of(element: Element) -> str:
    name = local_name(element)
    if element.tag == _DSPACE_FIELD:
        name = ".".join(filter(None, map(element.get, ("element", "qualifier"))))
        if element.get("mdschema") not in ("dc", "dcterms"):
            return f"{element.get('mdschema')}.{name}"
    if "." not in name:
        return name
    first = name.partition(".")[0]
    return _QUALIFIED.get(name.lower(), name if first in _NOTES_IF_QUALIFIED else first)


def _fields(record: Element) -> list[Field]:
    fields = []
    for element in record.iter(*_DUBLIN_CORE, _DSPACE_FIELD):
        name, whole = _name_of(element), "" if len(element) else text_of(element)
        if name == "description.provenance":
            continue  # DSpace's own log, with its depositors' mail addresses
        if _ADDRESS.fullmatch(whole):
            whole = whole.replace("&amp;", "&")  # Digital Commons escapes addresses twice
        parts = _ONE_VALUE.findall(whole) if name in _JOINED else [whole.removesuffix(";")]
        fields += [(name, part.strip()) for part in parts if part.strip()]
    return fields


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text)) and allows(URI, text)


def _own_pdfs(fields: list[Field]) -> set[Field]:
    """A PDF that is no identifier is mostly another work, such as the collection's finding aid."""
    named = {field for field in fields if PDF_ADDRESS.fullmatch(field[1])}
    if identifiers := {field for field in named if field[0] == "identifier"}:
        return identifiers
    is_pdf = any(name in ("format", "medium") and "pdf" in text.lower() for name, text in fields)
    return {field for field in named if is_pdf or field[0] == "hasFormat"}


def _pdf_download(fields: list[Field]) -> Field | None:
    """Such repositories give a format for each file, in the same order."""
    named = (text for name, text in fields if name in ("identifier", "relation"))
    addresses = (text.replace("/article/view/", "/article/download/") for text in named)
    files = [text for text in addresses if DOWNLOAD_ADDRESS.fullmatch(text) and _is_address(text)]
    formats = [text.lower() for name, text in fields if name == "format" and "/" in text]
    if len(files) == len(formats) and "application/pdf" in formats:
        return "identifier", files[formats.index("application/pdf")]
    return None


def _own_page(fields: list[Field], oai_identifier: str) -> Field | None:
    """Beside its own page, which ends as its identifier does, a repository lists publishers'."""
    pages = [f for f in fields if f[0] in ("identifier", "relation") and _is_address(f[1])]
    pages = [page for page in pages if not _FILE.search(page[1])]
    ending = "/" + oai_identifier.rpartition(":")[2]
    own = [page for page in pages if page[1].rstrip("/").endswith(ending)]
    own.sort(key=lambda page: page[0] != "identifier")
    # A DOI mostly leads to the publisher.
    others = sorted(
        (p for p in pages if p[0] == "identifier"), key=lambda p: bool(_DOI.match(p[1]))
    )
    return next(iter(own or others), None)


def _date_of_issue(fields: list[Field]) -> Field | None:
    """Repositories also give the times of deposit as dates, and often first."""
    rank = {"issued": 0, "date": 1, "created": 1}
    dates = [field for field in fields if field[0] in rank]
    times = {text for _, text in dates if re.search(r"T\d\d:", text)}
    # DSpace gives its first date twice: accessioned, and available.
    deposit = dates[0][1] if dates and dates[0] in dates[1:] else ""
    superseded = any(text[:4].isdecimal() and text < deposit for _, text in dates)

    def doubts(field: Field) -> tuple[int, bool, bool, bool]:
        name, text = field
        # DSpace mixes in terms of embargo. Elsewhere "undated" precedes the date of a scan.
        is_term = bool(times) and not text[0].isdecimal() and not parse_date(text)
        return rank[name], text in times, is_term, superseded and text == deposit

    return min(dates, key=doubts, default=None)


def add_element(parent: Element, path: str, text: str, **attributes: str) -> Element:
    """Returns the outermost new element, which has the attributes."""
    outer, *inner = path.split("/")
    element = added = etree.SubElement(parent, NS + outer, attributes)
    for name in inner:
        element = etree.SubElement(element, NS + name)
    element.text = text
    return added
