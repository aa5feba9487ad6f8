"""MODS 3.8 records: read, check, flag and edit them."""

from accessio.shared.records.mods.checking import check_mods
from accessio.shared.records.mods.edits import apply_edits
from accessio.shared.records.mods.flags import MODS_FLAG_CODES, flags_of
from accessio.shared.records.mods.layout import indented
from accessio.shared.records.mods.reading import Description, describe

__all__ = [
    "MODS_FLAG_CODES",
    "Description",
    "apply_edits",
    "check_mods",
    "describe",
    "flags_of",
    "indented",
]
