"""OAI-PMH responses."""

import hashlib

from lxml import etree

from accessio.services.harvester.repositories.entries import Entry, Failure, Outcome, Resource
from accessio.services.harvester.repositories.faulty_xml import Element, Unreadable, Xml, local_name
from accessio.shared.text.w3c_time import parse_time

LONGEST_IDENTIFIER = 8192
_PARTS = ("header", "metadata", "identifier", "datestamp", "setSpec")
_NAMES: dict[object, str] = {f"{{http://www.openarchives.org/OAI/2.0/}}{n}": n for n in _PARTS}
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


class OaiPage:
    def __init__(self, xml: Xml) -> None:
        if xml.kind != "OAI-PMH":
            raise Unreadable(f"{xml.name} is not an OAI-PMH response.")
        root = xml.whole()
        self.name = xml.name
        self.followed_by_junk = xml.followed_by_junk
        self.date = parse_time(root.findtext("{*}responseDate"))
        self.errors = {
            error.get("code", ""): (error.text or "").strip()
            for error in root.iterchildren("{*}error")
        }
        answers = [e for e in root if local_name(e).startswith(("List", "GetRecord", "Identify"))]
        if not answers and not self.errors:
            raise Unreadable(f"{xml.name} holds neither an answer nor an error.")
        self._answer = answers[0] if answers else root
        self.verb = local_name(self._answer) if answers else "error"
        token = next(self._answer.iterchildren("{*}resumptionToken", reversed=True), None)
        self.token = None if token is None else (token.text or "").strip()
        size = "" if token is None else token.get("completeListSize", "").strip()
        self.list_size = int(size) if size.isdecimal() and len(size) < 19 else None

    def texts(self, name: str) -> list[str]:
        return [(element.text or "").strip() for element in self._answer.iter(f"{{*}}{name}")]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def headers(self) -> list[Entry]:
        return [self._entry(header) for header in self._answer.iterchildren("{*}header")]

    def records(self) -> list[Outcome]:
        """A live record is kept whole, with its header."""
        outcomes: list[Outcome] = []
        for record in self._answer.iterchildren("{*}record"):
            entry, described = None, False
            for part in record:
                name = _NAMES.get(part.tag) or local_name(part)
                if name == "header":
                    entry = self._entry(part)
                elif name == "metadata":
                    described = len(part) > 0 or bool(part.text and part.text.strip())
            if entry is None:
                raise Unreadable(f"{self.name} holds a record without a header.")
            if entry.change or record.get("status") == "deleted":
                entry.change = "deleted"
                outcomes.append(entry)
            elif not described:
                outcomes.append(Failure(entry, "it came without metadata"))
            else:
                content = _DECLARATION + etree.tostring(record, encoding="utf-8", with_tail=False)
                outcomes.append(Resource(entry, hashlib.sha256(content).hexdigest(), content))
        return outcomes

    def _entry(self, header: Element) -> Entry:
        entry = Entry("", change="deleted" if header.get("status") == "deleted" else None)
        for part in header:
            name = _NAMES.get(part.tag) or local_name(part)
            if name == "identifier":
                entry.uri = (part.text or "").strip()
            elif name == "datestamp":
                entry.changed = parse_time(part.text)
        if not 0 < len(entry.uri) <= LONGEST_IDENTIFIER:
            raise Unreadable(f"{self.name} holds a record without a usable identifier.")
        return entry
