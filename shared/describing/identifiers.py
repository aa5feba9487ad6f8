"""The document's own DOI, ISBN, ISSN and report numbers, and not those that it cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from accessio.shared.describing.front_matter import FrontMatter, Page


class IdentifierType(StrEnum):
    DOI = "doi"
    ISBN = "isbn"
    ISSN = "issn"
    REPORT = "report"


@dataclass(frozen=True)
class Identifier:
    type: IdentifierType
    value: str


_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s\"<>]|(?<=[/.-])\n(?=[a-z\d]\S*\d))+")
_OWN_DOI = re.compile(r"(?i)(?:^|\n)\W*(?:doi\W*)?(?:https?://(?:dx\.)?doi\.org/)?$|\bdoi\W*$")
_ANOTHERS = re.compile(r"(?i)\b(?:data(?:set)?|code|software|archive|replication of)\b.{0,30}$")
_REFERENCES = re.compile(r"(?im)^(?:\d\.? )?(?:references|bibliography|works cited)$")
_ISBN = re.compile(r"ISBN(?:-1[03])?[^\d\n]{0,16}((?:97[89][ -]?)?(?:\d[ -]?){9}[\dX])\b")
_ISSN = re.compile(r"ISSN[^\d\n]{0,16}(\d{4})[ –-]?(\d{3}[\dX])\b")
_CODE = r"[A-Z\d]{1,12}(?:[-–/.][A-Z\d]{1,12}){0,6}"
_LABELLED_NUMBER = re.compile(
    r"(?i:\b(?:report|paper|publication|reference|document|docket|order|directive|circular|bulletin)"
    rf"(?: (?:no|nr|number)\b\.?:?| ?#|:)?) ?(?=[A-Z/-]*\d)({_CODE})(?![\w-])"
)
_BARE_NUMBER = re.compile(
    r"(?<![\w/.-])[A-Z]{1,8}(?:[/-][A-Z]{1,8}){0,3}[-–/]\d\d+[-–/][A-Z\d-]+\b"
)
_SHORT_LINE = 7  # words; a longer line is a sentence, which may cite anything


def find_identifiers(front: FrontMatter, cover: int) -> list[Identifier]:
    found = [Identifier(IdentifierType.DOI, doi) for doi in _dois(front.pages[cover : cover + 2])]
    for page in front.pages:
        text = _REFERENCES.split(page.text)[0]
        isbns = (re.sub("[ -]", "", isbn) for isbn in _ISBN.findall(text))
        found += [Identifier(IdentifierType.ISBN, isbn) for isbn in isbns if _checks(isbn)]
        issns = (parts for parts in _ISSN.findall(text) if _checks("".join(parts)))
        found += [Identifier(IdentifierType.ISSN, "-".join(parts)) for parts in issns]
    for page in front.pages[cover : cover + 1]:
        found += [Identifier(IdentifierType.REPORT, number) for number in _report_numbers(page)]
    return list(dict.fromkeys(found))


def _dois(pages: list[Page]) -> list[str]:
    """At most one. Overleaf, only one that is set apart by a label or a line of its own."""
    for at, page in enumerate(pages):
        text = _REFERENCES.split(page.text)[0]
        own, others = list[str](), list[str]()
        for found in _DOI.finditer(text):
            before = text[max(found.start() - 80, 0) : found.start()]
            if not _ANOTHERS.search(before.rpartition("\n")[2]):
                doi = found[0].replace("\n", "").rstrip(".,;")
                doi = doi if "(" in doi else doi.rstrip(")].")
                (own if _OWN_DOI.search(before) else others).append(doi)
        if len({*own, *others}) == 1 and (own or at == 0):
            return (own or others)[:1]
        if own and at == 0:
            return [max(own, key=text.count)]
    return []


def _checks(number: str) -> bool:
    digits = [10 if digit == "X" else int(digit) for digit in number]
    if len(digits) == 13:
        return sum(digit * (3 if at % 2 else 1) for at, digit in enumerate(digits)) % 10 == 0
    return sum(digit * weight for weight, digit in enumerate(reversed(digits), 1)) % 11 == 0


def _report_numbers(page: Page) -> Iterator[str]:
    for line in page.lines:
        if len(line.text.split()) <= _SHORT_LINE and not re.search(r"IS[SB]N|[a-z]\.$", line.text):
            numbers = _LABELLED_NUMBER.findall(line.text) or _BARE_NUMBER.findall(line.text)
            for number in numbers:
                if not re.fullmatch(r"(?:19|20)\d\d|\d", number):
                    yield number.replace("–", "-")
