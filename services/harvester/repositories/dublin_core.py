"""A Dublin Core record as MODS, with its own date, page and PDF told from the others."""

import re

from lxml import etree

from accessio.services.harvester.repositories.faulty_xml import Element, local_name
from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import HREF, NS, text_of
from accessio.shared.records.mods.vocabulary import NAMESPACE, PREFIXES, URI, allows
from accessio.shared.text.dates import parse_date

_DUBLIN_CORE = ("{http://purl.org/dc/elements/1.1/}*", "{http://purl.org/dc/terms/}*")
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
    "publisher": "originInfo/publisher",
    "type": "genre",
    "format": "physicalDescription/form",
    "medium": "physicalDescription/form",
    "extent": "physicalDescription/extent",
    "identifier": "identifier",
    "language": "language/languageTerm",
    "isPartOf": "relatedItem/titleInfo/title",
    "rights": "accessCondition",
    "license": "accessCondition",
    "audience": "targetAudience",
}
_ATTRIBUTES = {
    "alternative": {"type": "alternative"},
    "isPartOf": {"type": "host"},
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
    for field in dict.fromkeys(fields):
        name, text = field
        is_address = _is_address(text)
        if field == issued:
            origin = add_element(mods, "originInfo/dateIssued", text)
            if (date := parse_date(text)) and not date.doubtful:
                add_element(origin, "dateIssued", date.iso, encoding="w3cdtf", keyDate="yes")
        elif field == page:
            url = add_element(mods, "location/url", text)[0]
            url.attrib.update({"access": "object in context", "usage": "primary"})
        elif is_address and (name == "identifier" or field in pdfs):
            access = "raw object" if _FILE.search(text) or field in pdfs else "object in context"
            add_element(mods, "location/url", text)[0].set("access", access)
        elif name in _PATHS:
            added = add_element(mods, _PATHS[name], text, **_ATTRIBUTES.get(name, {}))
            if name in ("creator", "contributor"):
                add_element(added, "role/roleTerm", name)[0].set("type", "text")
            elif is_address and _PATHS[name] == "accessCondition":
                added.set(HREF, text)
        else:
            add_element(mods, "note", text, type=name)
    return mods


def _fields(record: Element) -> list[Field]:
    fields = []
    for element in record.iter(*_DUBLIN_CORE):
        name, whole = local_name(element), "" if len(element) else text_of(element)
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
    return next(iter(own or [page for page in pages if page[0] == "identifier"]), None)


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
