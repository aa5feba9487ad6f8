"""MODS laid out for people to read."""

from lxml import etree

from accessio.shared.records.mods.reading import NS, Element

# The schema lets these mix text with elements, so white space in them is content.
_MIXED = (NS + "extension", NS + "accessCondition")
_WHITE_SPACE = " \t\r\n"
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")


def indented(mods: str) -> str:
    """A checked record with one element a line. Its text and comments stay as they are."""
    root = etree.fromstring(mods.encode().lstrip(), _PARSER)
    _indent(root, "\n")
    return etree.tostring(root.getroottree(), encoding="unicode") + "\n"


def _indent(element: Element, margin: str) -> None:
    children = list(element)
    if not children or element.tag in _MIXED:
        return
    between = (element.text, *(child.tail for child in children))
    if any(text.strip(_WHITE_SPACE) for text in between if text):
        return
    element.text = inner = margin + "  "
    for child in children:
        child.tail = inner
        _indent(child, inner)
    children[-1].tail = margin
