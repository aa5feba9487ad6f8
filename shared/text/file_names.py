"""Outside text as the name of one file or folder."""

import re

# What Windows refuses, what separates folders, and what is invisible or turns the writing round.
UNSAFE_CHARACTER = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]')
# A leading dot would climb or hide the file, and Windows drops a trailing one.
_UNSAFE_END = re.compile(r"^[. ]|[. ]\Z")


def safe_name(text: str, most_bytes: int, trim: str = "") -> str:
    """Unsafe characters become `_`. Those in `trim` are taken from both ends."""
    name = UNSAFE_CHARACTER.sub("_", text).lstrip(trim)
    name = name.encode(errors="replace")[:most_bytes].decode(errors="ignore")
    return _UNSAFE_END.sub("_", name.rstrip(trim))
