"""A description proposed from a PDF. What is not clear from it is left blank."""

from dataclasses import dataclass

from accessio.shared.describing.authors import find_authors
from accessio.shared.describing.bodies import find_body
from accessio.shared.describing.front_matter import FrontMatter
from accessio.shared.describing.identifiers import Identifier, find_identifiers
from accessio.shared.describing.issue_dates import find_date
from accessio.shared.describing.languages import find_language
from accessio.shared.describing.people import vocabulary_of
from accessio.shared.describing.reading import read_front_matter
from accessio.shared.describing.titles import find_title
from accessio.shared.pdf.reading import Pdf


@dataclass(frozen=True)
class Proposal:
    title: str | None
    date: str | None  # W3CDTF, as precise as it is printed
    names: tuple[str, ...]  # personal authors, as they are printed
    publisher: str | None
    language: str | None  # ISO 639-2/B
    identifiers: tuple[Identifier, ...]
    has_text: bool


def describe_pdf(pdf: Pdf) -> Proposal:
    """Call it in the process pool. A file that cannot be read raises BadPdf."""
    return propose(read_front_matter(pdf))


def propose(front: FrontMatter) -> Proposal:
    vocabulary = vocabulary_of(front)
    language = find_language("\n".join(page.text for page in front.pages))
    title = find_title(front, vocabulary)
    names = find_authors(front, title, vocabulary)
    return Proposal(
        title=title.text if title else None,
        date=find_date(front, title, language),
        names=tuple(names),
        publisher=find_body(front, title, len(names)),
        language=language,
        identifiers=tuple(find_identifiers(front, title.page if title else 0)),
        has_text=any(page.text.strip() for page in front.pages),
    )
