"""A page and a sitemap's selectors to rows and links, by Web Scraper's rules. Runs in children."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from accessio.services.harvester.scraping import file_lists
from accessio.services.harvester.scraping.link_addresses import address_of, is_disabled
from accessio.services.harvester.scraping.outline import Element, elements_of
from accessio.services.harvester.scraping.pages import ListingPage, PageLink, Role
from accessio.services.harvester.scraping.reading_order import publications_of
from accessio.services.harvester.scraping.soft_404 import soft_404_of
from accessio.services.harvester.scraping.values import group_of, table_rows, value_of
from accessio.shared.html.parsing import Node, base_url, parse_html, text_of
from accessio.shared.html.selector_syntax import NUMBER_MARK
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Row
from accessio.shared.sources.runs import NOT_ON_THE_PAGE
from accessio.shared.sources.web_scraper import ACTIONS, ELEMENTS, LINKS, ROOT, Rule, Sitemap
from accessio.shared.text.js_regex import first_match

# By selector id and its parent element's number: each element's snapshot and number.
Gathered = dict[tuple[str, int], list[tuple[int, int]]]

_DOCUMENT = re.compile(r"(?i)[^?#]*\.(pdf|docx?|pptx?|xlsx?|od[tsp]|rtf|epub|zip)([?#]|$)")


def rows_of_page(sitemap: dict[str, Any], html: bytes | str, url: str) -> list[Row]:
    """The rows of a start page alone: a link that would be followed gives its own row."""
    plan = msgspec.json.encode(sitemap)
    entries = read_page(plan, ROOT, url, html, None).entries
    blank = dict.fromkeys(_plan(plan).sitemap.columns())
    own = (e for e in entries if not isinstance(e, PageLink) or e.role in ("branch", "leaf"))
    return [blank | (e.row if isinstance(e, PageLink) else e) for e in own]


def read_page(
    sitemap: bytes, parent: str, url: str, html: bytes | str, content_type: str | None
) -> ListingPage:
    root = parse_html(html, content_type)
    page = _Extraction(url, root, parent).page(_plan(sitemap))
    if page.nothing_found:
        page.has_scripts = root.css_first("script,meta[http-equiv=refresh]") is not None
    if parent != ROOT:
        page.soft_404 = soft_404_of(page, root)
    return page


def read_snapshots(
    sitemap: bytes, parent: str, url: str, snapshots: dict[int, str], gathered: Gathered
) -> ListingPage:
    """As `read_page` on the last snapshot, with the elements that clicks and scrolls brought."""
    roots = {version: parse_html(html) for version, html in snapshots.items()}
    nodes = {
        (version, number_of(node)): node
        for version, root in roots.items()
        for node in (root.css(f"[{NUMBER_MARK}]") if gathered else ())
    }
    extraction = _Extraction(url, roots[max(roots)], parent)
    extraction.gathered = {key: [nodes[place] for place in gathered[key]] for key in gathered}
    page = extraction.page(_plan(sitemap))
    if parent != ROOT:
        page.soft_404 = soft_404_of(page, extraction.root)
    return page


def gives_one_row(sitemap: bytes, parent: str) -> bool:
    return all(branch.common for branch in _plan(sitemap).under(parent))


def number_of(node: Node) -> int:
    return int(node.attrs.get(NUMBER_MARK) or -1)


class _Branch:
    """A selector with what follows from its place in the sitemap."""

    def __init__(self, rule: Rule, plan: "_Plan") -> None:
        sitemap = plan.sitemap
        self.rule, self.kind, self.columns = rule, rule.kind, rule.column_names
        self.selector = compile_selector(rule.selector or "_parent_")
        self.joined = rule.multiple_type != "singleColumn" and rule.kind not in ELEMENTS + LINKS
        self.many = (
            rule.kind in ("Pagination", "Group", "Files", "Documents")
            or rule.multiple
            or self.joined
        )
        self.inside = plan.under(rule.id) if rule.kind in ELEMENTS else []
        self.role: Role | None = None
        if rule.kind in LINKS and sitemap.children[rule.id]:
            onward = [r for r in sitemap.rules_on_page(rule.id) if r.kind in LINKS]
            onward = [r for r in onward if sitemap.children[r.id]]
            self.role = "paging" if rule in onward else "branch" if onward else "leaf"
        # A common selector's value repeats on every row beside and below it.
        self.common: bool = (
            not (rule.multiple and not self.joined and rule.kind not in ("Group", "Files"))
            and rule.kind not in ("Table", "SitemapXmlLink", "Documents")
            and self.role is None
            and all(branch.common for branch in self.inside)
        )


class _Plan:
    def __init__(self, sitemap: Sitemap) -> None:
        self.sitemap = sitemap
        self._under: dict[str, list[_Branch]] = {}

    def under(self, parent: str) -> list[_Branch]:
        if parent not in self._under:
            rules = [rule for rule in self.sitemap.rules_under(parent) if rule.kind not in ACTIONS]
            branches = [_Branch(rule, self) for rule in rules]
            for branch in branches:
                # Links to more of the same list are paging, even without being their own parent.
                onward = self.sitemap.children[branch.rule.id]
                if branch.role and parent != branch.rule.id and all(r in rules for r in onward):
                    branch.role = "paging"
            self._under[parent] = branches
        return self._under[parent]


@lru_cache(maxsize=32)
def _plan(sitemap: bytes) -> _Plan:
    return _Plan(Sitemap(msgspec.json.decode(sitemap)))


class _Extraction:
    def __init__(self, url: str, root: Node, parent: str) -> None:
        self.url, self.root, self.parent = url, root, parent
        self.gathered: dict[tuple[str, int], list[Node]] = {}
        self.paging: list[PageLink] = []
        self.headings: dict[str, list[Node]] = {}
        self.matched: set[str] = set()
        self.needs_clicks = self.has_documents = False

    @cached_property
    def base(self) -> str:
        return base_url(self.root, self.url)

    @cached_property
    def elements(self) -> dict[int, Element]:
        return {element.node_id: element for element in elements_of(self.root)}

    @cached_property
    def order(self) -> dict[int, int]:
        return {node.mem_id: place for place, node in enumerate(self.root.traverse())}

    def _outlined(self, nodes: list[Node]) -> list[Element]:
        return [self.elements[node.mem_id] for node in nodes if node.mem_id in self.elements]

    def _above(self, branch: _Branch, scope: Node) -> list[Node]:
        def place(node: Node) -> int:
            # An item that a click brought may be of an earlier snapshot.
            return self.order.get(node.mem_id, -1)

        if branch.rule.id not in self.headings:
            self.headings[branch.rule.id] = sorted(branch.selector.select(self.root), key=place)
        headings = self.headings[branch.rule.id]
        before = bisect_left(headings, place(scope), key=place)
        return headings[max(before - 1, 0) : before]

    def page(self, plan: _Plan) -> ListingPage:
        branches = plan.under(self.parent)
        entries = self._entries(branches, self.root, {})
        missing = [] if self.has_documents else self._missing(branches)
        if not missing and not any(isinstance(e, PageLink) or any(e.values()) for e in entries):
            missing = [inner for branch in branches for inner in branch.inside or [branch]]
        page = ListingPage(self.url, [*entries, *self.paging], needs_clicks=self.needs_clicks)
        if names := [f"“{b.rule.id}”" for b in missing if b.role != "paging"]:
            page.nothing_found = f"{NOT_ON_THE_PAGE} {', '.join(names[:5])}"
        return page

    def _missing(self, branches: list[_Branch]) -> list[_Branch]:
        """The selectors that should have given the rows, if none of them did."""
        own = [branch for branch in branches if branch.role != "paging"]
        missing = []
        for branch in [branch for branch in own if not branch.common] or own:
            if branch.rule.id not in self.matched:
                missing.append(branch)
                continue
            inner = self._missing(branch.inside)
            # An item without its list of files is still an item.
            if not inner or (branch.many and any(b.rule.id in self.matched for b in branch.inside)):
                return []
            missing += inner
        return missing

    def _entries(
        self, branches: list[_Branch], scope: Node, inherited: Row
    ) -> list[Row | PageLink]:
        common = dict(inherited)
        for branch in branches:
            if branch.common:
                self._fill(common, branch, scope)
            elif branch.kind == "Pagination" and branch.columns:
                common[branch.rule.id] = self.url
        entries: list[Row | PageLink] = []
        documents: list[Row] = []
        divided = False
        for branch in branches:
            if branch.role == "paging" and branch.kind != "SitemapXmlLink":
                documents += self._turn_page(branch, scope, common)
            elif not branch.common:
                divided = True
                found = self._divide(branch, scope, common)
                # Siblings that each match nothing leave one row, not one each.
                if found or (common and common not in entries):
                    entries += found or [common]
        return [*entries, *documents] if divided or documents or not common else [common]

    def _nodes(self, branch: _Branch, scope: Node) -> list[Node]:
        if self.gathered and (key := (branch.rule.id, number_of(scope))) in self.gathered:
            nodes = self.gathered[key][: (branch.rule.element_limit or None) if branch.many else 1]
        elif branch.rule.above:
            nodes = self._above(branch, scope)
        elif branch.many:
            nodes = branch.selector.select(scope)[: branch.rule.element_limit or None]
        else:
            nodes = [] if (node := branch.selector.first(scope)) is None else [node]
        if nodes:
            self.matched.add(branch.rule.id)
        return nodes

    def _fill(self, row: Row, branch: _Branch, scope: Node | None) -> None:
        nodes = [] if scope is None else self._nodes(branch, scope)
        if branch.kind in ELEMENTS:
            for inner in branch.inside:
                self._fill(row, inner, nodes[0] if nodes else None)
        elif branch.kind == "Group":
            row[branch.rule.id] = group_of(branch.rule, nodes)
        elif branch.kind == "Files":
            links = [link for area in self._outlined(nodes) for link in file_lists.files_in(area)]
            row.update(file_lists.file_cells(branch.rule.id, links, self.base, row.values()))
        elif not nodes:
            row.update(dict.fromkeys(branch.columns))
        elif branch.joined:
            values = [value_of(branch.rule, node, self.base) for node in nodes]
            if branch.rule.multiple_type == "singleColumnWithSeparator":
                values = ["\n".join(filter(None, values)) or None]
            row.update(dict.fromkeys(branch.columns))
            row.update(zip(branch.columns, values, strict=False))
        else:
            row.update(self._cells(branch, nodes[0]))

    def _cells(self, branch: _Branch, node: Node) -> Row:
        rule = branch.rule
        if rule.line:
            beside = next((link.rest_of_line for link in self._outlined([node])), None)
            taken = first_match(rule.regex, beside) if beside and rule.regex else beside
            return {branch.columns[0]: taken}
        if branch.kind not in LINKS:
            return {branch.columns[0]: value_of(rule, node, self.base)}
        way = "linkFromRedirect" if rule.finds_links_by_clicking else rule.link_type
        url = address_of(node, way, self.base)
        if len(branch.columns) == 1:
            return {rule.id: url}
        return {rule.id: text_of(node), branch.columns[1]: url}

    def _divide(self, branch: _Branch, scope: Node, common: Row) -> list[Row | PageLink]:
        rule = branch.rule
        if branch.kind == "SitemapXmlLink":
            self.matched.add(rule.id)
            return [PageLink(url, "index", rule.id, common) for url in rule.sitemap_xml_urls]
        if branch.kind == "Documents":
            areas = self._outlined(self._nodes(branch, scope))
            body = next(iter(self.elements.values()))
            if not (found := file_lists.within(publications_of(body, self.url), areas)):
                self.matched.discard(rule.id)
            return [common | file_lists.row_of(publication, self.base) for publication in found]
        entries: list[Row | PageLink] = []
        for node in self._nodes(branch, scope):
            if branch.kind in ELEMENTS:
                entries += self._entries(branch.inside, node, common)
            elif branch.kind == "Table":
                entries += [common | row for row in table_rows(rule, node)]
            else:
                row = common | self._cells(branch, node)
                url = row[branch.columns[-1]]
                role = branch.role if is_page(url) else None
                entries.append(PageLink(url, role, rule.id, row) if role else row)
        return entries

    def _turn_page(self, branch: _Branch, scope: Node, common: Row) -> list[Row]:
        """Note the links to further pages. Gives the rows of those that lead to documents."""
        rule = branch.rule
        if rule.turns_pages_by_clicking:
            return []
        found_before, buttons, documents = len(self.paging), False, []
        for node in self._nodes(branch, scope):
            if branch.kind == "Pagination":
                cells, url = {}, address_of(node, rule.pagination_type, self.base)
            else:
                cells = self._cells(branch, node)
                url = cells[branch.columns[-1]]
            if url and is_page(url):
                self.paging.append(PageLink(url, "paging", rule.id, common | cells))
            elif url and cells and _DOCUMENT.match(url):
                documents.append(common | cells)
                self.has_documents = True
            elif branch.kind == "Pagination" and rule.pagination_type == "auto":
                buttons = buttons or not is_disabled(node)
        # Where links led here, a dead one is the last page's.
        if buttons and len(self.paging) == found_before and self.parent != rule.id:
            self.needs_clicks = True
        return documents


def is_page(url: str | None) -> bool:
    return bool(url and url.startswith(("http://", "https://")) and not _DOCUMENT.match(url))
