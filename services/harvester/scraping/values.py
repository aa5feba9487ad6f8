"""The cells that one selector gives for the elements that it matched."""

from unicodedata import normalize

from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import Node, absolute_url, text_of
from accessio.shared.html.selector_syntax import without_marks
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.drafts import Row
from accessio.shared.sources.web_scraper import Rule
from accessio.shared.text.js_regex import first_match


def value_of(rule: Rule, node: Node, base: str) -> str | None:
    value: str | None
    match rule.type:
        case "SelectorText":
            value = text_of(node)
        case "SelectorHTML":
            value = without_marks(node.inner_html or "").strip()
        case "SelectorImage":
            value = absolute_url(base, node.attrs.get("src") or None)
        case _:
            value = _attribute(node, rule.extract_attribute)
    if value is None or not rule.regex:
        return value
    try:
        found = first_match(rule.regex, value)
        if found is None and rule.type == "SelectorText" and value != node.text():
            # A regex written for an engine that does not trim may rely on the outer white space.
            found = first_match(rule.regex, text_of(node, trimmed=False))
    except BadInput as error:
        raise BadInput(f"selector '{rule.id}': {error}") from None
    return found if found is None else found.strip()


def group_of(rule: Rule, nodes: list[Node]) -> list[Row]:
    members: list[Row] = [{rule.id: text_of(node)} for node in nodes]
    if name := rule.extract_attribute:
        for member, node in zip(members, nodes, strict=True):
            member[f"{rule.id}-{name}"] = _attribute(node, name)
    return members


def table_rows(rule: Rule, table: Node) -> list[Row]:
    places: dict[str, int] = {}
    for header_row in compile_selector(rule.table_header_row_selector).select(table):
        places |= {_squeezed(text_of(cell)): n for n, cell in enumerate(_cells(header_row))}
    wanted = [(c.column, places.get(_squeezed(c.header))) for c in rule.columns if c.extract]
    rows = []
    for data_row in compile_selector(rule.table_data_row_selector).select(table):
        texts = dict(enumerate(map(text_of, _cells(data_row))))
        rows.append({name: None if n is None else texts.get(n, "") for name, n in wanted})
    return rows


def _cells(row: Node) -> list[Node]:
    return [cell for cell in row.iter() if cell.is_element_node]


def _squeezed(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def _attribute(node: Node, name: str) -> str | None:
    attributes = node.attributes
    spelling = name if name in attributes else name.strip().lower()
    return (attributes[spelling] or "").strip() if spelling in attributes else None
