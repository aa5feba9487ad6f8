"""A MARC record, within the format's limits of length, and its two serialisations."""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from xml.sax.saxutils import escape

from msgspec import Struct

NAMESPACE = "http://www.loc.gov/MARC21/slim"
SCHEMA = "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"
LONGEST_FIELD = 9_999  # bytes, with indicators, subfield codes and terminator
LONGEST_RECORD = 99_999
SHORTENED = "Record shortened to fit the MARC format."

_SUBFIELD, _FIELD_END, _RECORD_END = "\x1f", "\x1e", "\x1d"
_LEADER_BYTES, _ENTRY_BYTES = 24, 12
_CONTROLS = re.compile("[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_CONTINUED = ("500", "505", "520")  # a long one goes on in another field
# What a record that is too long does without, first to last.
_DISPENSABLE = ("505", "500", "653", "520", "246", "655", "650", "651", "720", "700", "710")
_ESSENTIAL = ("0", "1", "245", "264", "3", "506")


class Status(StrEnum):
    """Position 05 of the leader."""

    NEW = "n"
    CORRECTED = "c"
    DELETED = "d"


class Field(Struct, frozen=True):
    """A control field has `data`. Any other has indicators and subfields."""

    tag: str
    indicators: str = ""
    subfields: tuple[tuple[str, str], ...] = ()
    data: str = ""

    def encoded(self) -> bytes:
        subfields = "".join(_SUBFIELD + code + text for code, text in self.subfields)
        return (self.data + self.indicators + subfields + _FIELD_END).encode()


class Record(Struct, frozen=True):
    kind: str  # positions 06 and 07 of the leader
    fields: list[Field]
    is_shortened: bool = False
    status: Status = Status.NEW

    @property
    def leader(self) -> str:
        base = _LEADER_BYTES + _ENTRY_BYTES * len(self.fields) + 1
        # Unicode, minimal level, ISBD punctuation.
        return f"{_length(self.fields):05}{self.status}{self.kind} a22{base:05}7i 4500"


def field(tag: str, indicators: str, *subfields: tuple[str, str | None]) -> Field:
    """Empty subfields are left out, and the text of the others is made one clean line."""
    cleaned = ((code, one_line(text or "")) for code, text in subfields)
    return Field(tag, indicators, tuple((code, text) for code, text in cleaned if text))


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROLS.sub(" ", text).strip())


def fitted(kind: str, fields: list[Field]) -> Record:
    """In order of tags, without repeats, and no longer than ISO 2709 can state."""
    whole = [each for each in dict.fromkeys(fields) if each.data or each.subfields]
    kept = [piece for each in whole for piece in _pieces(each)]
    is_cut = any(len(f.encoded()) > LONGEST_FIELD and f.tag not in _CONTINUED for f in whole)
    is_shortened = is_cut or _length(kept) > LONGEST_RECORD
    if is_shortened:
        note = field("588", "  ", ("a", SHORTENED))
        excess, dropped = _length([*kept, note]) - LONGEST_RECORD, set()
        for number in sorted(range(len(kept)), key=lambda n: (_worth(kept[n].tag), -n)):
            if excess <= 0:
                break
            excess -= _ENTRY_BYTES + len(kept[number].encoded())
            dropped.add(number)
        kept = [each for number, each in enumerate(kept) if number not in dropped] + [note]
    return Record(kind, sorted(kept, key=lambda each: each.tag), is_shortened)


def as_iso2709(record: Record) -> bytes:
    directory, data = "", b""
    for each in record.fields:
        encoded = each.encoded()
        directory += f"{each.tag}{len(encoded):04}{len(data):05}"
        data += encoded
    return (record.leader + directory + _FIELD_END).encode() + data + _RECORD_END.encode()


def as_marcxml(record: Record, attributes: str = "") -> bytes:
    """A `record` element. Outside a collection, its `attributes` must declare the namespace."""
    lines = [f"<record{attributes}>\n  <leader>{record.leader}</leader>"]
    for each in record.fields:
        if each.data:
            lines.append(f'  <controlfield tag="{each.tag}">{escape(each.data)}</controlfield>')
            continue
        first, second = each.indicators[0], each.indicators[1]
        lines.append(f'  <datafield tag="{each.tag}" ind1="{first}" ind2="{second}">')
        lines += [f'    <subfield code="{c}">{escape(t)}</subfield>' for c, t in each.subfields]
        lines.append("  </datafield>")
    return "\n".join([*lines, "</record>\n"]).encode()


def _length(fields: list[Field]) -> int:
    return _LEADER_BYTES + sum(_ENTRY_BYTES + len(each.encoded()) for each in fields) + 2


def _worth(tag: str) -> int:
    if tag in _DISPENSABLE:
        return _DISPENSABLE.index(tag)
    is_essential = tag.startswith(_ESSENTIAL) and not tag.startswith("02")
    return len(_DISPENSABLE) + (2 if is_essential else tag == "856")


def _pieces(whole: Field) -> Iterator[Field]:
    """Itself if it fits. Otherwise a note is continued, an address dropped, and the rest cut."""
    while (excess := len(whole.encoded()) - LONGEST_FIELD) > 0:
        subfields = list(whole.subfields)
        longest = max(range(len(subfields)), key=lambda n: len(subfields[n][1].encode()))
        code, text = subfields[longest]
        if code == "u":
            return
        encoded = text.encode()
        room = max(len(encoded) - excess, min(len(encoded), LONGEST_FIELD) // 2) - 8
        head = encoded[:room].decode(errors="ignore")
        head = head.rpartition(" ")[0] if " " in head[-100:] else head
        if whole.tag in _CONTINUED:
            yield field(whole.tag, whole.indicators, (code, head))
            subfields[longest] = code, text[len(head) :].lstrip()
        else:
            # The punctuation that leads to the next subfield stays.
            mark = next(filter(text.endswith, (" :", " ;", " /", ",")), "")
            subfields[longest] = code, f"{head} ...{mark}"
        whole = Field(whole.tag, whole.indicators, tuple(subfields))
    yield whole
