"""A description proposed from a file. What is not clear from it is left blank."""

from dataclasses import dataclass, replace
from pathlib import Path

from accessio.shared.describing import office
from accessio.shared.describing.authors import find_authors
from accessio.shared.describing.bodies import find_body
from accessio.shared.describing.front_matter import FrontMatter
from accessio.shared.describing.identifiers import Identifier, find_identifiers
from accessio.shared.describing.issue_dates import find_date
from accessio.shared.describing.languages import find_language
from accessio.shared.describing.people import vocabulary_of
from accessio.shared.describing.reading import read_front_matter
from accessio.shared.describing.titles import find_title
from accessio.shared.files.formats import extension_of, identify
from accessio.shared.pdf.reading import Pdf
from accessio.shared.records.proposals import Proposed


@dataclass(frozen=True)
class Proposal:
    title: str | None
    date: str | None  # W3CDTF, as precise as it is printed
    names: tuple[str, ...]  # personal authors, as they are printed
    publisher: str | None
    language: str | None  # ISO 639-2/B
    identifiers: tuple[Identifier, ...]
    has_text: bool

    def kept(self) -> Proposed:
        return Proposed(
            title=self.title,
            date=self.date,
            names=self.names,
            publisher=self.publisher,
            language=self.language,
            identifiers=tuple((str(each.type), each.value) for each in self.identifiers),
        )


def describe_file(path: Path, name: str) -> Proposal:
    """As `describe_pdf`, for any format. Most formats give nothing."""
    kind = identify(path, name)
    if kind.extension in (*office.DOCUMENTS, *office.WORKBOOKS):
        front = office.read_office_front_matter(path, kind)
        found = propose(front)
        title = found.title or office.stated_title(front.properties)
        return replace(
            found, title=title, names=found.names or office.stated_authors(front.properties)
        )
    is_bad_pdf = extension_of(name) == "pdf" and kind.extension == "bin"
    return (
        describe_pdf(path)
        if kind.extension == "pdf" or is_bad_pdf
        else propose(FrontMatter([], {}))
    )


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
        publisher=find_body(front, title, names, vocabulary),
        language=language,
        identifiers=tuple(find_identifiers(front, title.page if title else 0)),
        has_text=any(page.text.strip() for page in front.pages),
    )
