"""Every short selector that reaches an element, each with a cost: how likely it is to break."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.suggest.weights import Cost

ITSELF = "_parent_"
LARGEST_ITEM = 400  # elements

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
# Names that differ between the items of one list, or between builds of a site.
_PASSING = re.compile(
    r"\d{3}|(row|item|post)-?\d|^(css|sc|jsx|ng|js|is|has)-|[a-z]\d[a-z]+\d"
    r"|(^|[-_])(odd|even|first|last|active|current|selected|shaded|alt\w*)($|[-_])",
    re.IGNORECASE,
)
_LAYOUT = re.compile(
    r"\d|^(col|grid|flex|text|d|[mp][trblxy]?|bg|align|justify|pull|float|font|border)(-|$)"
    r"|^(row|clearfix|container|wrapper|inner|left|right|center|small|bold|hidden|heading)$"
)
_TELLING_TAGS = {
    "a",
    "article",
    "time",
    "main",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "tr",
    "li",
    "dt",
}
_LANDMARKS = {"main", "table", "article", "body"}
_INNER_ROW = "tr:not(:has(tr))"
_LABEL = re.compile(
    r"(?:Date|Published|Issued|Released|Posted|Filed|Decided|Authors?|Editors?|Keywords|Subjects?"
    r"|Topics?|Series|Publisher|Language|Notes?|DOI|ISBN|ISSN):"
)
_FILE = re.compile(r"([A-Za-z]{4,})?[^/?#]*(\.pdf)([?#].*)?$", re.IGNORECASE)


class Path(NamedTuple):
    cost: float
    selector: str


class Group(NamedTuple):
    """Elements that one selector finds, none inside another."""

    path: Path
    members: Sequence[Element]


class Column(NamedTuple):
    """What one selector finds first in each of some items."""

    path: Path
    cells: Sequence[Element | None]


class Paths:
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self._steps = cache(_steps)
        self._landmarks = cache(self._named_ancestors)
        self._within = cache(self._paths_within)

    @cached_property
    def groups(self) -> list[Group]:
        """Every set of elements that a short selector finds, under its best selector."""
        found: dict[str, list[Element]] = defaultdict(list)
        costs: dict[str, float] = {}
        for element in self.elements[1:]:
            for selector, cost in self._paths_from_page(element).items():
                found[selector].append(element)
                costs.setdefault(selector, cost)
        best: dict[tuple[Element, ...], Path] = {}
        for selector, members in found.items():
            key, path = tuple(members), Path(costs[selector], selector)
            best[key] = min(path, best.get(key, path))
        return [
            Group(path, members)
            for members, path in best.items()
            if not any(one.holds(other) for one, other in pairwise(members))
        ]

    def columns(self, items: Sequence[Element], among: Sequence[Element] = ()) -> list[Column]:
        """The parts of `items`. What follows an item, up to the next of `among`, counts too."""
        starts = {holder for member in among for holder in (member, *member.ancestors())}
        if among and among[0].parent and (above := _heading_before(among[0])):
            # Headings like the one that opens the list belong to what follows them.
            starts |= {e for e in among[0].parent.children if _looks_like(e, above)}
        reached = [
            self._within(item) | (self._beside(item, starts) if among else {}) for item in items
        ]
        best: dict[tuple[Element | None, ...], Path] = {}
        for path in dict.fromkeys(path for paths in reached for path in paths):
            cells = tuple(paths.get(path) for paths in reached)
            best[cells] = min(path, best.get(cells, path))
        return [
            Column(path, cells)
            for cells, path in best.items()
            # What follows only some items belongs to something else.
            if not path.selector.startswith("+") or cells.count(None) <= len(cells) / 5
        ]

    def find(self, item: Element, selector: str) -> Element | None:
        """What one of an item's own selectors finds."""
        reached = self._beside(item, set()) if selector.startswith("+") else self._within(item)
        return next((found for path, found in reached.items() if path.selector == selector), None)

    def parts(self, item: Element) -> Sequence[Element]:
        """An item, its descendants and, for a bare heading or term, what follows it."""
        reach = item.following or item if item.tag in ("dt", "h2", "h3", "h4") else item
        return self.elements[item.number : reach.last + 1][:LARGEST_ITEM]

    def selector_of(self, scope: Element, wanted: Sequence[Element]) -> str | None:
        """The best selector that finds just these elements inside `scope`."""
        found: dict[Path, list[Element]] = defaultdict(list)
        for element in self.elements[scope.number + 1 : scope.last + 1]:
            for path in set(self._paths_from(scope, element)):
                found[path].append(element)
        exact = [path for path, elements in found.items() if elements == wanted]
        # One item's own words are not those of another section's items.
        exact = [path for path in exact if ":contains" not in path.selector]
        return min(exact).selector if exact else None

    def selectors_for(self, element: Element) -> list[Path]:
        """Those that find it from the top of the page, perhaps among others, the best first."""
        return sorted(Path(cost, name) for name, cost in self._paths_from_page(element).items())

    def exact_selector(self, element: Element) -> str:
        """By its place, below the nearest ancestor that a short selector finds first."""
        steps: list[str] = []
        for holder in (element, *element.ancestors()):
            if first := [group.path for group in self.groups if group.members[0] is holder]:
                return " ".join([min(first).selector, *steps])
            steps.insert(0, _by_position(holder).selector)
        return " ".join(["body", *steps[1:]])

    def condition(self, wanted: Sequence[Element], others: Sequence[Element]) -> str:
        """What, added to their common selector, leaves only the wanted. Empty if nothing does."""
        choices = []
        for these, those, form in (
            (wanted, others, ":has({})"),
            (others, wanted, ":not(:has({}))"),
        ):
            shared = set(self._within(these[0])).intersection(*map(self._within, these))
            for cost, selector in shared.difference(*map(self._within, those)):
                choices.append(
                    Path(cost + Cost.BY_ADDRESS * ("[href" in selector), form.format(selector))
                )
        return min(choices).selector if choices else ""

    def _paths_from_page(self, element: Element) -> dict[str, float]:
        own = [step for step in self._steps(element) if not step.selector.startswith(("a[h", "a:"))]
        if "id" in element.attributes:
            own += [Path(cost + Cost.HAVING_ID, f"{name}[id]") for cost, name in own if "." in name]
        if element.tag == "tr" and not self._holds_rows(element):
            # Where tables lay out the page, any plainer selector finds their rows too.
            own.append(Path(Cost.INNER_ROW, _INNER_ROW))
        bare = (element.tag, _INNER_ROW)
        paths = {name: cost + Cost.BARE_TAG * (name in bare) for cost, name in own}
        leads = dict(self._landmarks(element.parent))
        between = ""
        for distance, ancestor in enumerate(islice(element.ancestors(), 3)):
            for cost, name in self._steps(ancestor):
                leads[f"{name} > {between}"] = (
                    cost + distance * Cost.CHILD_STEP + Cost.BARE_PARENT * (name == ancestor.tag)
                )
            between = f"{ancestor.tag} > {between}"
        for lead, lead_cost in leads.items():
            paths.update((lead + name, lead_cost + cost) for cost, name in own)
        return paths

    def _holds_rows(self, row: Element) -> bool:
        return any(inner.tag == "tr" for inner in self.elements[row.number + 1 : row.last + 1])

    def _named_ancestors(self, element: Element | None) -> dict[str, float]:
        """The steps by which the element's descendants can be reached, the nearer the cheaper."""
        if element is None:
            return {}
        farther = {
            lead: cost + Cost.FARTHER for lead, cost in self._landmarks(element.parent).items()
        }
        named = (
            s for s in self._steps(element) if s.selector != element.tag or s.selector in _LANDMARKS
        )
        lasting = (step for step in named if step.cost < Cost.LAYOUT_CLASS)
        return farther | {f"{name} ": cost + Cost.ANCESTOR for cost, name in lasting}

    def _paths_within(self, item: Element) -> dict[Path, Element]:
        first = {Path(Cost.THE_ITEM, ITSELF): item}
        for element in self.elements[item.number + 1 : item.last + 1][:LARGEST_ITEM]:
            for path in self._paths_from(item, element):
                first.setdefault(path, element)
        return first

    def _paths_from(self, item: Element, element: Element) -> Iterator[Path]:
        own = self._steps(element)
        yield from (Path(cost + Cost.ANY_LINK * (name == "a"), name) for cost, name in own)
        yield from _by_label(element, own)
        if element.parent is item:
            yield _by_position(element)
        for ancestor in element.ancestors():
            if ancestor is item:
                return
            outer = self._steps(ancestor)
            for cost, name in (
                [*outer, _by_position(ancestor)] if ancestor.parent is item else outer
            ):
                for step in own:
                    yield Path(cost + step.cost, f"{name} {step.selector}")
                if ancestor is element.parent:
                    step = _by_position(element)
                    yield Path(cost + step.cost, f"{name} {step.selector}")

    def _beside(self, item: Element, starts: set[Element]) -> dict[Path, Element]:
        """Parts that follow the item without a wrapper, as `dd` follows `dt`."""
        first: dict[Path, Element] = {}
        sibling, lead = item.following, ""
        for distance in range(3):
            if sibling is None or sibling in starts or sibling.tag in ("hr", "tbody"):
                break
            if sibling.last - sibling.number > 60 or _is_next_row(item, sibling):
                break
            lead += f"+ {sibling.tag} "
            for (cost, name), element in self._within(sibling).items():
                selector = lead.strip() if name == ITSELF else lead + name
                first[Path(cost + Cost.BESIDE + distance, selector)] = element
            sibling = sibling.following
        return first


def _heading_before(item: Element) -> Element | None:
    siblings = item.parent.children if item.parent else []
    return next(
        (e for e in siblings if e.following is item and re.fullmatch("h[1-6]", e.tag)), None
    )


def _looks_like(one: Element, other: Element) -> bool:
    return (one.tag, one.attributes.get("class")) == (other.tag, other.attributes.get("class"))


def _is_next_row(item: Element, sibling: Element) -> bool:
    """In a striped table, the other stripe is no part of the item."""
    return item.tag == sibling.tag == "tr" and len(item.children) == len(sibling.children) > 2


def _by_position(element: Element) -> Path:
    cost = Cost.CELL_POSITION if element.tag == "td" else Cost.POSITION
    return Path(cost, f"> {element.tag}:nth-of-type({element.position})")


def _by_label(element: Element, steps: Sequence[Path]) -> Iterator[Path]:
    """For lines that look alike and that some items lack, so that their places differ."""
    for label in _LABEL.findall(element.text):
        for cost, name in steps:
            if "." in name or name == "p":
                yield Path(cost + Cost.LABEL, f'{name}:contains("{label}")')


def _steps(element: Element) -> list[Path]:
    """The simple selectors that match the element."""
    tag = element.tag if _PLAIN_NAME.fullmatch(element.tag) else "*"
    steps = [Path(Cost.TELLING_TAG if tag in _TELLING_TAGS else Cost.PLAIN_TAG, tag)]
    for name in dict.fromkeys(element.attributes.get("class", "").split()[:8]):
        if _is_lasting(name):
            cost = Cost.CLASS + len(name) * Cost.NAME_LETTER
            steps.append(Path(Cost.LAYOUT_CLASS if _LAYOUT.search(name) else cost, f"{tag}.{name}"))
    if _is_lasting(name := element.attributes.get("id", "")):
        steps.append(Path(Cost.ID, f"{tag}#{name}"))
    if _is_lasting(name := element.attributes.get("itemprop", "")):
        steps.append(Path(Cost.ITEMPROP, f'{tag}[itemprop="{name}"]'))
    address = element.attributes.get("href", "").strip() if tag == "a" else ""
    if file := _FILE.match(address.rpartition("/")[2]):
        stem, ending, query = file.groups()
        steps.append(Path(Cost.FILE_ENDING, f'a[href*="{ending}"]'))
        if stem and not query:
            steps.append(Path(Cost.FILE_STEM, f'a[href*="{stem}"][href$="{ending}"]'))
    if element.href and re.fullmatch(r"[A-Za-z ]{3,20}", element.text):
        steps.append(Path(Cost.LINK_WORDS, f'a:contains("{element.text}")'))
    return steps


def _is_lasting(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _PASSING.search(name)
