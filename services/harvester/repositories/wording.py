"""What a harvest's source says of all its records: fixed values, and how files are named."""

import hashlib
import re
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from accessio.services.harvester.repositories.dublin_core import add_element, add_language
from accessio.services.harvester.repositories.faulty_xml import Element
from accessio.shared.records.mods.edits import NOT_IN_XML
from accessio.shared.records.mods.reading import NS, Description, is_rights

if TYPE_CHECKING:  # `accessio harvest` starts 0.1 s sooner without it
    from accessio.shared.sources.source import Source

# By element of the template, the way down to its text.
_FIXED = {
    "originInfo": ("publisher",),
    "relatedItem": ("titleInfo", "title"),
    "language": ("languageTerm",),
    "genre": (),
    "accessCondition": (),
}
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_IN_FILE_NAMES = ("title", "yyyy", "mm", "dd")
_TEMPLATE_KEYS = ("date", "document", "key", "fields", "refine", "files")


class Wording(Struct):
    values: dict[str, str]  # by element
    filename: str
    unused: list[str]  # the keys that a harvest has no use for

    @classmethod
    def of(cls, source: "Source") -> "Wording":
        values, unused = {}, [key for key in _TEMPLATE_KEYS if getattr(source, key)]
        for name, node in source.metadata.items():
            text = _text_at(node, _FIXED[name]) if name in _FIXED else ""
            if text and "{" not in text:
                values[name] = text
            else:
                unused.append(f"metadata.{name}")
        filename = source.filenames.pdf or ""
        if not set(_PLACEHOLDER.findall(filename)) <= set(_IN_FILE_NAMES):
            filename, unused = "", [*unused, "filenames"]
        return cls(values, filename, unused + ["s3_path"] * ("{" in (source.s3_path or "")))

    @property
    def digest(self) -> str:
        """Empty where there is nothing to apply, so that such records keep their digests."""
        said = [*sorted(self.values.items()), *filter(None, [self.filename])]
        return hashlib.sha256(repr(said).encode()).hexdigest()[:12] if said else ""

    @property
    def notes(self) -> list[str]:
        advice = (
            f"These settings are not used: {', '.join(self.unused)}. A harvest takes a fixed "
            "series, publisher, genre, language and rights, and a file name with {title}, {yyyy}, "
            "{mm} or {dd}. All else comes from the repository."
        )
        return [advice] if self.unused else []

    def apply(self, mods: Element) -> None:
        """Each value goes before the repository's own, which stay."""
        for name, text in self.values.items():
            held = mods.findall(NS + name)
            if name == "language":
                added = add_language(mods, text)
            elif name == "originInfo" and held:
                held[0].insert(0, add_element(held[0], "publisher", text))
                continue
            else:
                added = add_element(mods, "/".join([name, *_FIXED[name]]), text)
            if name == "relatedItem":
                added.set("type", "host")
            elif is_rights(added):
                added.set("type", "use and reproduction")
            if held:
                held[0].addprevious(added)

    def file_stem(self, said: Description) -> str:
        year, month, day = [*(said.date or "").split("-"), "", ""][:3]
        values = dict(zip(_IN_FILE_NAMES, (said.title, year, month, day), strict=True))
        return _PLACEHOLDER.sub(lambda found: values[found[1]], self.filename)


def _text_at(node: Any, path: tuple[str, ...]) -> str:
    if isinstance(node, list):
        return _text_at(node[0], path) if len(node) == 1 else ""
    if isinstance(node, dict):
        inner = node.get(path[0]) if path else node.get("value", node.get("#text"))
        return _text_at(inner, path[1:])
    return "" if node is None else NOT_IN_XML.sub(" ", str(node)).strip()
