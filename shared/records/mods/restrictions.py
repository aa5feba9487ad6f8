"""What a MODS record itself says about who may see the publication."""

import re

from accessio.shared.records.mods.reading import HREF, NS, is_rights, parse_mods, text_of

# The whole note must say so: "Open access from 2030" and "No restrictions on campus" do not.
_OPEN = re.compile(
    r"(this \w+ is |access is )?"
    r"(open|public|free|none|unrestricted|not restricted|openly available|freely available"
    r"|publicly (available|accessible))( online)?( access)?"
    r"( (to|for) (all|everyone|the public|research(ers)?|use))?"
    r"|(there are )?no (known )?(access )?restrictions?( on access)?"
    r"|info eu repo semantics openaccess|openaccess|https? purl org coar access right c abf2"
)


def restriction_in(mods: str) -> str | None:
    """Its notes of the type `restriction on access`, but for those that say it is open."""
    if "restriction" not in mods.lower():
        return None
    conditions = parse_mods(mods).iterchildren(NS + "accessCondition")
    notes = (text_of(each) or each.get(HREF, "") for each in conditions if not is_rights(each))
    return " ".join(note for note in notes if note and not _says_open(note)) or None


def _says_open(note: str) -> bool:
    return bool(_OPEN.fullmatch(" ".join(re.findall(r"[^\W_]+", note.lower()))))
