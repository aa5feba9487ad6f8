"""What a harvest's source says of all its records: fixed values, and how files are named."""

import hashlib
import re
from typing import TYPE_CHECKING

from msgspec import Struct

from accessio.services.harvester.repositories.dublin_core import add_element, add_language
from accessio.services.harvester.repositories.faulty_xml import Element
from accessio.shared.records.mods.edits import NOT_IN_XML
from accessio.shared.records.mods.reading import NS, Description, is_rights
from accessio.shared.sources.slots import PARTS, read_slot, with_slots

if TYPE_CHECKING:  # `accessio harvest` starts 0.1 s sooner without it
    from accessio.shared.sources.source import Source

# By slot of the template, the way down to its text.
_FIXED = {
    "series": ("relatedItem", "titleInfo", "title"),
    "publisher": ("originInfo", "publisher"),
    "genre": ("genre",),
    "language": ("language", "languageTerm"),
    "rights": ("accessCondition",),
}
_PATHS = {path[0]: "/".join(path) for path in _FIXED.values()}
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_IN_FILE_NAMES = ("title", "yyyy", "mm", "dd")
_TEMPLATE_KEYS = ("date", "document", "key", "fields", "refine", "files")


class Wording(Struct):
    values: dict[str, str]  # by element
    filename: str
    unused: list[str]  # the keys that a harvest has no use for

    @classmethod
    def of(cls, source: "Source") -> "Wording":
        template = {"metadata": source.metadata}
        texts = {slot: read_slot(template, PARTS[slot]) for slot in _FIXED}
        fixed = {slot: text for slot, text in texts.items() if text and "{" not in text}
        values = {_FIXED[slot][0]: NOT_IN_XML.sub(" ", text) for slot, text in fixed.items()}
        rest = with_slots(template, dict.fromkeys(fixed, "")).get("metadata", {})
        unused = [key for key in _TEMPLATE_KEYS if getattr(source, key)]
        unused += [f"metadata.{name}" + " (in part)" * (name in values) for name in rest]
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
                added = add_element(mods, _PATHS[name], text)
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
