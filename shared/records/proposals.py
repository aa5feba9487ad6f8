"""What is proposed from a file, as it is kept with that file."""

from msgspec import Struct


class Proposed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str | None = None
    date: str | None = None  # W3CDTF
    names: tuple[str, ...] = ()  # of people, in speaking order
    publisher: str | None = None
    language: str | None = None  # ISO 639-2/B
    identifiers: tuple[tuple[str, str], ...] = ()  # each a type and a value
    # The listing's title, where that was only a file name. The proposed one takes its place.
    instead_of: str | None = None
