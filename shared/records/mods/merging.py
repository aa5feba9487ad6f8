"""Two people's edits of one MODS record, made from the same start."""

from typing import NamedTuple

from accessio.shared.records.mods.edits import apply_edits
from accessio.shared.records.mods.fields import values_of
from accessio.shared.records.mods.layers import difference, laid_over


class Merged(NamedTuple):
    mods: str  # where both changed one thing, it has ours
    clashes: bool


def merged(start: str, ours: str, theirs: str) -> Merged:
    was, own, other = values_of(start), values_of(ours), values_of(theirs)
    own_step, other_step = difference(start, ours), difference(start, theirs)
    if other_step is None and was == other:
        return Merged(ours, False)
    mods = laid_over(theirs, {"steps": [own_step]}) if own_step else theirs
    changed = [name for name in was if own[name] != was[name]]
    now = values_of(mods)
    mods = apply_edits(mods, {n: _whole(own[n]) for n in changed if now[n] != own[n]})
    clashes = any(other[name] not in (was[name], own[name]) for name in changed)
    if own_step and other_step and not clashes:
        # In what no field shows, the order of the two edits must make no difference.
        reverse = laid_over(ours, {"steps": [other_step]})
        clashes = difference(mods, reverse) is not None
    return Merged(mods, clashes)


def _whole(values: list[str]) -> str | list[str]:
    return values if len(values) > 1 else "".join(values)
