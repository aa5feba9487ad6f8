"""What a web page says of the documents that it links to. Call these in the process pool."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from msgspec import Struct

from accessio.shared.describing.stand_ins import name_in, title_in
from accessio.shared.describing.wording import word_set
from accessio.shared.fetching.urls import resolve
from accessio.shared.files.formats import extension_of
from accessio.shared.html.parsing import Node, base_url, parse_html, text_of
from accessio.shared.records.drafts import Part
from accessio.shared.records.proposals import Proposed
from accessio.shared.text.dates import parse_date

DOCUMENTS = word_set("pdf doc docx docm xls xlsx xlsm ppt pptx odt ods odp rtf epub")
_FILES = DOCUMENTS | {"csv", "zip"}
_AROUND = (
    "nav, aside, footer, body > header, [role=navigation], [role=contentinfo], [role=banner], "
    "[role=complementary], #footer, .footer, #sidebar, .sidebar, .menu, .related, .references"
)
_OTHERS_WORK = re.compile(
    r"(?i)related|references|bibliography|see also|further reading|previous|earlier|other "
    r"|more (?:from|like)|you may|voir aussi|siehe auch|véase también"
)
_SAYS_FILE = re.compile(r"(?i)[(\[,]\s*(?:pdf|docx?|xlsx?)\b|\b(?:download|view) (?:the )?pdf\b")
_COMPANION = re.compile(
    r"(?i)summary|append|annex|tables?\b|slides|press|errat|supplement|data\b|easy.?read|highlights"
)
_RUNNING_TEXT = 25  # words around a link
_SHORT_TEXT = 200  # characters


class DocumentLinks(Struct):
    title: str
    site_name: str
    texts: dict[str, str]  # of every link, by its address
    own_files: list[Part]  # the main one first
    cited: Proposed  # by its citation tags


def read_links(page: bytes, content_type: str, url: str) -> DocumentLinks:
    root = parse_html(page, content_type)
    base, texts = base_url(root, url), dict[str, str]()
    for link in root.css("a[href]"):
        address = resolve(link.attrs.sget("href"), base)
        if address and not title_in(texts.get(address, "")):
            texts[address] = _naming(link, base)
    site_name, cited = next(_meta(root, "og:site_name"), ""), _cited(root)
    main = resolve(next(_meta(root, "citation_pdf_url"), "") or url, base)
    for part in root.css(_AROUND)[::-1]:
        part.decompose()
    files = sorted(_own_files(root, base, url), key=_rank)
    if main and main != resolve(url):
        # Repositories give one file several addresses.
        others = (file for file in files if name_in(file.url) != name_in(main))
        files = [Part(main), *others]
    return DocumentLinks(_title(root, site_name), site_name, texts, files, cited)


def _naming(link: Node, base: str) -> str:
    """Its words or, where those are only "Download", those of its row or item."""
    picture = link.css_first("img[alt]")
    own = _words(link)
    labels = (link.attrs.sget(name) for name in ("aria-label", "title"))
    said = [own, *labels, picture.attrs.sget("alt") if picture else ""]
    holder = link.parent
    while holder is not None and holder.tag not in ("li", "tr", "p", "dd", "body"):
        holder = holder.parent
    if holder is not None and holder.tag != "body" and len(holder.css("a[href]")) <= 3:
        cells = (c for c in holder.css("td, th") or [holder] if not _names_another(c, link, base))
        rest = max((_words(cell).replace(own, " ").strip() for cell in cells), key=len, default="")
        said += [rest] if len(rest) < _SHORT_TEXT and not rest.endswith(".") else []
    return next((text for text in said if title_in(text)), own)[:500]


def _names_another(cell: Node, link: Node, base: str) -> bool:
    """Whether its words include the title of another document, not just of another format."""
    own = name_in(resolve(link.attrs.sget("href"), base) or "").rpartition(".")[0]
    for other in cell.css("a[href]"):
        address, words = resolve(other.attrs.sget("href"), base), _words(other)
        if address and _is_file(other, address) and title_in(words):
            is_same_work = name_in(address).rpartition(".")[0] == own or _COMPANION.search(words)
            if not is_same_work:
                return True
    return False


def _own_files(root: Node, base: str, url: str) -> list[Part]:
    content = root.css_first("main, [role=main]") or root
    files: dict[str, Part] = {}
    level_of_others = None  # of the heading under which other works are listed
    for node in content.css("h1, h2, h3, h4, h5, h6, a[href]"):
        if node.tag != "a":
            level = int(str(node.tag)[1])
            if level_of_others is None or level <= level_of_others:
                level_of_others = level if level > 1 and _OTHERS_WORK.match(_words(node)) else None
            continue
        address = resolve(node.attrs.sget("href"), base) if level_of_others is None else None
        if address and _is_file(node, address) and not _is_citation(node, address, url):
            files.setdefault(address, Part(address, title_in(_naming(node, base)) or _words(node)))
    return list(files.values())


def _is_file(link: Node, address: str) -> bool:
    is_announced = "download" in link.attrs or link.attrs.sget("type") == "application/pdf"
    extension = extension_of(name_in(address))
    return extension in _FILES or (
        not extension and (is_announced or bool(_SAYS_FILE.search(_words(link))))
    )


def _is_citation(link: Node, address: str, url: str) -> bool:
    around = len(_words(link.parent).split()) if link.parent and link.parent.tag == "p" else 0
    return urlsplit(address).netloc != urlsplit(url).netloc and around > _RUNNING_TEXT


def _rank(file: Part) -> tuple[bool, bool]:
    name = name_in(file.url)
    return bool(_COMPANION.search(f"{file.title} {name}")), extension_of(name) not in ("pdf", "")


def _title(root: Node, site_name: str) -> str:
    headings = [text for text in map(_words, root.css("h1")) if text and text != site_name]
    window = root.css_first("title")
    stated = next(_meta(root, "og:title"), "") or (_words(window) if window else "")
    agreed = next((heading for heading in headings if heading in stated), None)
    return (agreed or next(iter(headings[-1:]), stated.partition(" | ")[0]))[:500]


def _cited(root: Node) -> Proposed:
    def first(*names: str) -> str | None:
        return next(_meta(root, *(f"citation_{name}" for name in names)), None)

    date = parse_date(first("publication_date", "date", "online_date") or "")
    identifiers = (("doi", first("doi")), ("isbn", first("isbn")), ("issn", first("issn")))
    identifiers_and_number = (*identifiers, ("report", first("technical_report_number")))
    return Proposed(
        title=first("title"),
        date=date.iso if date and not date.doubtful else None,
        names=tuple(dict.fromkeys(_meta(root, "citation_author")))[:200],
        publisher=first("publisher", "technical_report_institution", "dissertation_institution"),
        identifiers=tuple((kind, value) for kind, value in identifiers_and_number if value),
    )


def _meta(root: Node, *names: str) -> Iterator[str]:
    for name in names:
        for tag in root.css(f'meta[name="{name}" i], meta[property="{name}" i]'):
            if text := " ".join(tag.attrs.sget("content").split()):
                yield text[:2000]


def _words(node: Node) -> str:
    return " ".join(text_of(node).split())
