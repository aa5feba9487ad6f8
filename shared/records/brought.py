"""A document that no listing gave: staff added it, or a crawl found it."""

from msgspec import Struct

from accessio.shared.records.proposals import Proposed

ADDED_SOURCE = "added-by-staff"


class WarcCopy(Struct, frozen=True):
    """Where a response lies in the store."""

    key: str
    offset: int
    length: int
    sha256: str  # of the document


class Brought(Struct, frozen=True, kw_only=True, omit_defaults=True):
    arrival: str  # the opening words of its provenance, which the public can read
    actor: str | None = None  # who asked for it
    copy: WarcCopy | None = None  # is read in the place of the publisher's address
    cited: Proposed | None = None  # what its landing page states, which outranks the file
    stand_in: str = ""  # the title that was made of its file name
    link_text: str = ""
    page_title: str = ""  # of a page that is about this document alone
    site_name: str = ""
    namesake: str = ""  # what is held under the same file name
