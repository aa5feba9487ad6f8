"""jQuery's flavour of CSS on a parsed page.

Nodes are compared by `mem_id`: their `==` compares markup, so two equal rows would be one.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from unicodedata import normalize

from selectolax.lexbor import SelectolaxError

from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import Node, parse_html
from accessio.shared.html.selector_syntax import (
    FRAME_TAG,
    HIDDEN_MARK,
    SHADOW_TAG,
    Filter,
    Path,
    Step,
    parse,
    standard_css,
)


class Selector:
    """Finds what `$(css, scope)` finds. Make one with `compile_selector`."""

    def __init__(self, paths: tuple[Path, ...]) -> None:
        self._paths = [(path, standard_css(path)) for path in paths]
        steps = list(_all_steps(paths))
        self.reads_embedded = any(step.css.startswith((FRAME_TAG, SHADOW_TAG)) for step in steps)
        self.reads_layout = any(f.name in ("visible", "hidden") for s in steps for f in s.filters)

    def select(self, scope: Node) -> list[Node]:
        """Matches inside `scope`. As in Web Scraper, `a, b` gives all of `a`, then `b`."""
        if len(self._paths) == 1:
            return _find(*self._paths[0], scope)
        found = {n.mem_id: n for path, css in self._paths for n in _find(path, css, scope)}
        return list(found.values())

    def first(self, scope: Node) -> Node | None:
        for path, css in self._paths:
            if css and len(path) == 1 and path[0].combinator == " ":
                node = scope.css_first(css)
                if node is None:
                    continue
                if node.mem_id != scope.mem_id:
                    return node
            if nodes := _find(path, css, scope):
                return nodes[0]
        return None


@lru_cache(maxsize=2048)
def compile_selector(css: str) -> Selector:
    """Raises BadInput, with the cause, for what is no selector."""
    try:
        paths = parse(css)
        blank = parse_html("")
        for step in _all_steps(paths):
            blank.css_first(step.css)
    except (ValueError, SelectolaxError) as error:
        cause = "it is not valid CSS" if isinstance(error, SelectolaxError) else error
        raise BadInput(f"{css[:200]!r} is no usable CSS selector: {cause}") from None
    return Selector(paths)


def _all_steps(paths: tuple[Path, ...]) -> Iterator[Step]:
    for path in paths:
        for step in path:
            yield step
            for test in step.filters:
                yield from _all_steps(test.paths)


def _find(path: Path, css: str | None, scope: Node) -> list[Node]:
    if not path:
        return [scope]
    lead = path[0].combinator
    if lead == " " and scope.tag == "html":
        # The whole page is the scope, so `html` itself can match.
        if css:
            return scope.css(css)
        nodes = _filtered(scope.css(path[0].css), path[0].filters, scope)
        return _follow(path[1:], nodes, scope)
    area = scope.parent if lead in "+~" else scope
    return [] if area is None else _follow(path, [scope], area)


def _follow(steps: Path, nodes: list[Node], area: Node) -> list[Node]:
    """Take each step from the whole set so far, as jQuery's positions need."""
    for step in steps:
        if not nodes:
            break
        if step.combinator == " " and len(nodes) == 1:
            start = nodes[0].mem_id
            nodes = nodes[0].css(step.css)
            if nodes and nodes[0].mem_id == start:
                del nodes[0]
        elif step.combinator == "+" and len(nodes) == 1:
            sibling = nodes[0].next
            while sibling is not None and not sibling.is_element_node:
                sibling = sibling.next
            nodes = [sibling] if sibling is not None and _is(sibling, step.css) else []
        else:
            related = _relation(step.combinator, {node.mem_id for node in nodes})
            within = nodes[0] if step.combinator == ">" and len(nodes) == 1 else area
            nodes = [node for node in within.css(step.css) if related(node)]
        nodes = _filtered(nodes, step.filters, area)
    return nodes


def _relation(combinator: str, starts: set[int]) -> Callable[[Node], bool]:
    upwards, directly = combinator in " >", combinator in ">+"
    known = dict.fromkeys(starts, True)

    def related(node: Node) -> bool:
        passed = []
        other = node.parent if upwards else node.prev
        while other is not None and other.mem_id not in known:
            if directly and other.is_element_node:
                return False
            passed.append(other.mem_id)
            other = other.parent if upwards else other.prev
        answer = other is not None and known[other.mem_id]
        if not directly:
            # Remembered, or a long list of siblings would take quadratic time.
            known.update(dict.fromkeys(passed, answer))
        return answer

    return related


def _filtered(nodes: list[Node], filters: list[Filter], area: Node) -> list[Node]:
    for test in filters:
        if not nodes:
            break
        index = test.number + len(nodes) if test.number < 0 else test.number
        match test.name:
            case "eq" | "nth" | "first":
                nodes = nodes[index : index + 1] if index >= 0 else []
            case "last":
                nodes = nodes[-1:]
            case "lt":
                nodes = nodes[: max(index, 0)]
            case "gt":
                nodes = nodes[max(index + 1, 0) :]
            case "even" | "odd":
                nodes = nodes[test.name == "odd" :: 2]
            case "contains":
                wanted = normalize("NFC", test.text)
                nodes = [node for node in nodes if wanted in normalize("NFC", node.text())]
            case "has":
                nodes = [n for n in nodes if any(_find(path, None, n) for path in test.paths)]
            case "is" | "not":
                hits = {n.mem_id for path in test.paths for n in _matching(nodes, path, area)}
                nodes = [n for n in nodes if (n.mem_id in hits) == (test.name == "is")]
            case "lang":
                nodes = [n for n in nodes if f"{_language(n)}-".startswith(f"{test.text.lower()}-")]
            case _:
                nodes = [node for node in nodes if is_hidden(node) == (test.name == "hidden")]
    return nodes


def _matching(nodes: list[Node], path: Path, area: Node) -> list[Node]:
    if len(path) == 1:
        return _filtered([node for node in nodes if _is(node, path[0].css)], path[0].filters, area)
    if path[0].combinator == " " and (css := standard_css(path)):
        return [node for node in nodes if _is(node, css)]
    return _find(path, None, list(_lineage(area))[-1])


def _is(node: Node, css: str) -> bool:
    # The parser's search begins with the node itself.
    found = node.css_first(css)
    return found is not None and found.mem_id == node.mem_id


def _lineage(node: Node | None) -> Iterator[Node]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _language(node: Node) -> str:
    return next((n.attrs.sget("lang").lower() for n in _lineage(node) if "lang" in n.attrs), "")


def is_hidden(node: Node) -> bool:
    """By a browser's mark, or else by what the markup says."""
    return any(
        HIDDEN_MARK in n.attrs
        or "hidden" in n.attrs
        or (n.tag == "input" and n.attrs.get("type") == "hidden")
        or "display:none" in n.attrs.sget("style").replace(" ", "").lower()
        for n in _lineage(node)
    )
