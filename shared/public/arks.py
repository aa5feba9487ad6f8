"""A record's Archival Resource Key. It is made from the record's number, so none is stored."""

import re

from accessio.shared.public.settings import PublicSettings

_ALPHABET = "0123456789bcdfghjkmnpqrstvwxz"
_ARK = re.compile(r"ark:/?([^/]+)/([^./]+)(?:\.v([1-9][0-9]{0,8}))?[./]*")
# Typesetters break a long identifier with these, and they are no part of it.
_HYPHENS = re.compile(r"[-\u2010-\u2015\s]")


def check_character(text: str) -> str:
    """As Noid computes it. It catches any one wrong character, and any two that changed places."""
    total = sum(place * max(_ALPHABET.find(letter), 0) for place, letter in enumerate(text, 1))
    return _ALPHABET[total % len(_ALPHABET)]


def ark_of(settings: PublicSettings, record_id: int, version: int | None = None) -> str | None:
    if not settings.ark_naan:
        return None
    name = f"{settings.ark_naan}/{settings.ark_shoulder}{record_id:06d}"
    return f"ark:{name}{check_character(name)}{f'.v{version}' if version else ''}"


def named_by(settings: PublicSettings, ark: str) -> tuple[int, int | None] | None:
    """The record and any version, if the ARK is one of ours."""
    found = _ARK.fullmatch(_HYPHENS.sub("", ark).lower())
    digits = found[2].removeprefix(settings.ark_shoulder)[:-1] if found else ""
    if not found or not re.fullmatch("[0-9]{1,18}", digits):
        return None
    if ark_of(settings, int(digits)) != f"ark:{found[1]}/{found[2]}":
        return None
    return int(digits), int(found[3]) if found[3] else None
