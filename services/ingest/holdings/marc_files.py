"""The addresses in a catalogue's records: field 856 of binary MARC, MARCXML or MarcEdit's text."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from xml.sax import SAXException

import pymarc

from accessio.shared.errors import BadInput
from accessio.shared.text.decoding import decode_text

RELATED_RESOURCE = "2"  # as the second indicator: a cover, say, or a finding aid

_BINARY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d{5}[a-z].{6}\d{5}[^\n]*?\x1e", re.DOTALL)
_MARCXML = re.compile(r"\s*<.*?<(?:\w+:)?(?:leader|controlfield|datafield)\b", re.DOTALL)
_MARCEDIT = re.compile(r"\s*=(?:LDR|000)  ")
_HEAD_BYTES = 8000
# PURLs are followed by a note such as "Address at time of PURL creation https://...".
_IN_A_NOTE = re.compile(r"https?://\S*[^\s.,;)]")
_BEHIND_A_PROXY = re.compile(r"(?i)https?://[^/]+/login\?(?:url=(http.+)|qurl=(http.+))")
_FAULTS = (pymarc.PymarcException, SAXException, ValueError, LookupError)


def is_marc(data: bytes) -> bool:
    head = decode_text(data[:_HEAD_BYTES]).lstrip("\ufeff")
    return bool(_BINARY.match(data) or _MARCXML.match(head) or _MARCEDIT.match(head))


def read_marc(data: bytes, name: str) -> tuple[list[str], list[str]]:
    """The addresses and file names, and what was left."""
    found: list[str] = []
    left: list[str] = []
    count = 0

    def take(record: Any) -> None:
        nonlocal count
        count += 1
        if record is None:
            left.append(f"Record {count} is damaged, and cannot be read.")
            return
        fields = record.get_fields("856")
        own = [held for f in fields if f.indicator2 != RELATED_RESOURCE for held in _addresses(f)]
        found.extend(own)
        related = [
            held for f in fields if f.indicator2 == RELATED_RESOURCE for held in _addresses(f)
        ]
        about = f"Record {count}, “{(record.title or 'no title').strip(' /:')[:80]}”,"
        left.extend(f"{about} gives {held} only as a related resource." for held in related)
        if not own and not related:
            left.append(f"{about} has no address in field 856.")

    try:
        if _BINARY.match(data):
            # Cut here, so that one wrong length does not cost the records after it.
            for chunk in data.removeprefix(b"\xef\xbb\xbf").split(b"\x1d"):
                if chunk.strip(b" \r\n\0\x1a"):
                    take(_binary_record(chunk.lstrip() + b"\x1d"))
        elif _MARCEDIT.match(text := decode_text(data).lstrip("\ufeff")):
            lines = "\n".join(map(str.rstrip, text.replace("{dollar}", "%24").strip().splitlines()))
            for record in pymarc.MARCMakerReader(io.StringIO(re.sub(r"\n\s*\n", "\n\n", lines))):  # type: ignore[arg-type]
                take(record)
        else:
            pymarc.map_xml(take, io.BytesIO(data.lstrip()))  # type: ignore[no-untyped-call]
    except _FAULTS as error:
        raise BadInput(f"{name} cannot be read as MARC after record {count} ({error}).") from None
    if not found:
        raise BadInput(f"{name}: no record has an address in field 856.")
    return found, left


def _binary_record(chunk: bytes) -> Any:
    try:
        return pymarc.Record(chunk, hide_utf8_warnings=True, utf8_handling="replace")
    except _FAULTS:
        return None


def _addresses(field: Any) -> Iterator[str]:
    for address in filter(None, map(str.strip, field.get_subfields("u", "f"))):
        proxied = _BEHIND_A_PROXY.fullmatch(address)
        yield (proxied[1] or unquote(proxied[2])) if proxied else address
    for note in field.get_subfields("z"):
        yield from _IN_A_NOTE.findall(note)
