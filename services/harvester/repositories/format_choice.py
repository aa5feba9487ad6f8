"""How much a metadata format yields, judged on a sample of its records."""

from collections.abc import Sequence

from accessio.services.harvester.repositories.crosswalk import as_mods
from accessio.services.harvester.repositories.drafting import named_pdf
from accessio.services.harvester.repositories.entries import Outcome, Resource
from accessio.services.harvester.repositories.faulty_xml import ANY_ROOT, Unreadable, Xml
from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import MAX_CHARACTERS, describe, parse_mods

# Those that can be read. Of two that yield as much, the earlier says it more exactly.
RECORD_FORMATS = ("mods", "oai_mods", "dim", "oai_qdc", "qdc", "oai_dc")
SAMPLE = 20
# A file's address spares a request, and is worth more than any one field.
FILE_WEIGHT = 3


def yield_of(outcomes: Sequence[Outcome]) -> float:
    """The mean count of main fields that the first live records fill."""
    contents = [o.content for o in outcomes if isinstance(o, Resource) and o.content][:SAMPLE]
    return sum(map(_fields_in, contents)) / max(len(contents), 1)


def _fields_in(content: bytes) -> int:
    try:
        mods = parse_mods(as_mods(Xml([content], "It", MAX_CHARACTERS, ANY_ROOT).whole())[0])
    except (BadInput, Unreadable):
        return 0
    said = describe(mods)
    fields = (said.title, said.date, said.names, said.abstract, said.rights, said.publisher)
    filled = sum(map(bool, (*fields, said.host, said.subjects, said.languages)))
    return filled + FILE_WEIGHT * bool(named_pdf(mods, said))
