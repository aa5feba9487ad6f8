"""What the pages of a list's items hold: told from the site's furniture by comparing a few."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.outline import Element, elements_of
from accessio.services.harvester.suggest.pages import KeptPage
from accessio.services.harvester.suggest.paths import Paths
from accessio.services.harvester.suggest.sitemaps import Rule, rule
from accessio.shared.html.parsing import Node, absolute_url, base_url, parse_html
from accessio.shared.html.selectors import compile_selector

PARENT = "document"
# By role, the names of a page's <meta> tags for it, the most exact first.
_META = {
    "date": ("citation_publication_date", "citation_date", "dcterms.issued", "dc.date"),
    "authors": ("citation_author", "dc.creator", "dcterms.creator"),
    "summary": ("citation_abstract", "dcterms.abstract", "dc.description"),
}
_STATED_FILE = 'meta[name="citation_pdf_url"]'
_LINKED_DATA = 'script[type="application/ld+json"]'
_DATE_PUBLISHED = r'(?<="datePublished"\s*:\s*")[^"]+'


class Details(Struct):
    rules: list[Rule] = []
    files: list[str] = []  # of the pages that were compared
    doubt: str | None = None


class _Page:
    def __init__(self, page: KeptPage) -> None:
        self.root = parse_html(page.text)
        self.paths, base = Paths(elements_of(self.root)), base_url(self.root, page.url)
        links = (e for e in self.paths.elements if cues.is_file(e))
        self.files = {link: absolute_url(base, link.href) or "" for link in links}
        self.own: list[Element] = []

    def first(self, selector: str) -> int | None:
        node = compile_selector(selector).first(self.root)
        return node.mem_id if node else None


def read_details(kept: Sequence[KeptPage], known: Sequence[str]) -> Details:
    """Selectors for the pages' own files, and for the roles that are not `known` from the list."""
    pages = [_Page(page) for page in kept]
    roots = [page.root for page in pages]
    details = Details([r for role in _META if role not in known for r in _described(role, roots)])
    seen = Counter(url for page in pages for url in set(page.files.values()))
    for page in pages:
        own = [link for link, url in page.files.items() if seen[url] == 1 and not link.is_furniture]
        page.own = sorted(own, key=lambda link: cues.is_supplement(link.text))
    stated = [_content(root, _STATED_FILE) for root in roots]
    if all(stated) and len(set(stated)) == len(stated):
        details.rules.append(_meta_rule("file-href", _STATED_FILE))
        details.files = stated
    elif with_files := [page for page in pages if page.own]:
        if selector := _selector_of_own(pages):
            details.rules.append(rule("file", "Link", selector, [PARENT]))
            details.files = [page.files[page.own[0]] for page in with_files]
            if area := _area_of_own(pages):
                details.rules.append(rule("files", "Files", area, [PARENT]))
        else:
            details.doubt = (
                "The items’ pages link to files, but not in one place. The pages will be printed."
            )
    return details


def _selector_of_own(pages: Sequence[_Page]) -> str | None:
    """One that finds each page's own file first, and nothing on a page that has none."""
    model = next(page for page in pages if page.own)
    shared = set().union(*({u for e, u in p.files.items() if e not in p.own} for p in pages))
    ends = sorted({url.rpartition("/")[2] for url in shared if not set(url) & set('"\\')} - {""})
    # Named, so that a later page without a file of its own cannot get one of the site's.
    not_the_sites = "".join(f':not([href$="{end}"])' for end in ends[:10])
    ending = '[href*=".pdf"]' if all(".pdf" in p.own[0].href for p in pages if p.own) else ""
    for path in model.paths.selectors_for(model.own[0]):
        selector = path.selector + ending + not_the_sites
        if all(p.first(selector) == (p.own[0].node_id if p.own else None) for p in pages):
            return selector
    return None


def _area_of_own(pages: Sequence[_Page]) -> str | None:
    """A part of the pages that holds all their own files and none of the site's."""
    model = max(pages, key=lambda page: len(page.own))
    if len(model.own) < 2:
        return None
    holder = next(a for a in model.own[0].ancestors() if all(map(a.holds, model.own)))
    if any(holder.holds(link) for link in model.files if link not in model.own):
        return None
    for path in model.paths.selectors_for(holder):
        if [n.mem_id for n in compile_selector(path.selector).select(model.root)] == [
            holder.node_id
        ]:
            return path.selector
    return None


def _described(role: str, roots: Sequence[Node]) -> list[Rule]:
    for name in _META[role]:
        selector = f'meta[name="{name}" i]'
        values = [_content(root, selector) for root in roots]
        # A description that every page shares is the site's.
        if all(values) and (role != "summary" or len(set(values)) > 1):
            each = {"multipleType": "singleColumnWithSeparator"} if role == "authors" else {}
            return [_meta_rule(role, selector) | each]
    dated = f'{_LINKED_DATA}:contains("datePublished")'
    if role == "date" and all(compile_selector(dated).first(root) for root in roots):
        return [rule(role, "Text", dated, [PARENT], regex=_DATE_PUBLISHED)]
    return []


def _meta_rule(name: str, selector: str) -> Rule:
    return rule(name, "ElementAttribute", selector, [PARENT], extractAttribute="content")


def _content(root: Node, selector: str) -> str:
    node = root.css_first(selector)
    return node.attrs.sget("content").strip() if node else ""
