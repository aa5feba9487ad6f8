"""Reads the addresses that a page prints, following each across gaps and line breaks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from accessio.services.linkrobust.extraction import addresses, layout, wording
from accessio.services.linkrobust.extraction.found import FoundLink
from accessio.services.linkrobust.extraction.layout import Piece
from accessio.services.linkrobust.extraction.page_text import BREAK_HYPHEN, PageText

NextPage = Callable[[PageText], PageText | None]

_GAP = rf"[ {addresses.INVISIBLE}]?"
# Separate patterns that begin with a literal are searched many times faster than one choice.
_STARTS = [
    re.compile(pattern)
    for pattern in (
        rf"h{_GAP}t{_GAP}t{_GAP}p(?:{_GAP}s)?(?:\s*{_GAP}:|(?=\r\n))",
        r"H(?:TTPS?|ttps?):",
        r"ftp:",
        r"www(?<![\w@./]www)(?:\s?\.|(?=\r\n\.))",
        r"WWW\.(?<![\w@./]WWW\.)(?=\w)",
        r"10\.(?<![\w.]10\.)(?:\d{4,9}(?:/|\s+/)|(?=\s+\d{4,9}/)|\d{1,4}(?=\r\n\d{1,4}/))",
    )
]
_BARE_SUFFIX = re.compile(r"\.(?:com|org|gov|edu|net|int|io|eu|(?:ac|co|gov|org)\.[a-z]{2})/\w")
_BARE_HOST = re.compile(r"(?<![^\s(\[<“\":])(?:[A-Za-z\d][A-Za-z\d-]*\.)*[A-Za-z\d][A-Za-z\d-]+$")
# Angle brackets end an address, except within the DOIs that were made from SICI codes.
_RUN = re.compile(rf"(?:{addresses.CHARACTER}|<(?=\w+:[:A-Z])|>(?=\d\.\d\.[cC]))+{BREAK_HYPHEN}?")
_SPACE = re.compile(r"[ \t\u00a0\u2009\u200a\u202f]*")
_LINE_END = re.compile(r"[ \t\u00a0]*(?:\d{1,4} *)?(?:\r|\n|$)")
_SECOND_ADDRESS = re.compile(r"[,;|](?=https?://|www\.)|(?<=[\w.)])(?=https?://)")
_MOST_PIECES = 60
_DOUBT = 2.0
_BEYOND_GEOMETRY = 8.0  # evidence that no look at the lines around would overturn


@dataclass
class Reading:
    """An address as it grows. `spelled[i]` is what `pieces[i]` adds to it."""

    pieces: list[Piece]
    spelled: list[str]
    # The weakest evidence among its joins.
    confidence: float = wording.CERTAIN
    # By piece: another spelling of it.
    respelled: dict[int, str] = field(default_factory=dict)
    passed_over: str = ""

    @property
    def address(self) -> str:
        return "".join(self.spelled)


def printed_links(page: PageText, next_page: NextPage) -> Iterator[tuple[FoundLink, float]]:
    """Each printed address, with the confidence that its pieces belong together."""
    taken: list[Piece] = []
    for start in _starts(page.text):
        if any(piece.start <= start < piece.end for piece in taken):
            continue
        if not (opening := _piece(page, start)):
            continue
        reading = Reading([opening], [_spelled(opening)])
        while len(reading.pieces) < _MOST_PIECES and _extend(reading, next_page):
            pass
        if link := _link(reading):
            taken = [p for p in taken + reading.pieces if p.page is page and p.end > start]
            yield link, reading.confidence


def _starts(text: str) -> list[int]:
    starts = {found.start() for pattern in _STARTS for found in pattern.finditer(text)}
    for suffix in _BARE_SUFFIX.finditer(text):
        if host := _BARE_HOST.search(text, max(suffix.start() - 60, 0), suffix.start()):
            starts.add(host.start())
    return sorted(starts)


def _piece(page: PageText, start: int) -> Piece | None:
    """A run of characters, across the spaces that letter-spacing puts into a page's text."""
    piece = last = _run(page, start)
    while piece and last and page.text.startswith(" ", last.end) and last.end - start < 2000:
        following = _run(page, last.end + 1)
        if not following or not layout.is_narrower_than_a_space(last, following):
            break
        piece, last = piece._replace(end=following.end), following
    return piece


def _spelled(piece: Piece) -> str:
    return addresses.spell(piece.text.replace(" ", ""))


def _run(page: PageText, start: int) -> Piece | None:
    run = _RUN.match(page.text, start, start + addresses.LONGEST + 1)
    if not run:
        return None
    second = _SECOND_ADDRESS.search(page.text, start + 1, run.end())
    piece = Piece(page, start, second.start() if second else run.end())
    # No space comes before a footnote's raised mark, nor always before a page's number.
    if digits := re.search(r"(?<=.)\d{1,3}(?=[.,]?$)", piece.text):
        for at in range(start + digits.start(), start + digits.end()):
            before, digit = page.glyph(at - 1), page.glyph(at)
            raised = digit.baseline - before.baseline > 0.2 * before.size
            if raised or abs(digit.left - before.right) > before.size:
                return piece._replace(end=at)
    return piece


def _extend(reading: Reading, next_page: NextPage) -> bool:
    head = reading.pieces[-1]
    page, text = head.page, head.page.text
    if text[head.end - 1] != BREAK_HYPHEN:
        space = _SPACE.match(text, head.end)
        assert space
        following = space.end()
        if not _LINE_END.match(text, head.end):
            if following == head.end:
                return False
            if layout.follows_on_line(head.last, page.glyph(following)):
                return _bridge_gap(reading, following)
        elif (
            text[following : following + 1].isdigit()
            and layout.follows_on_line(head.last, page.glyph(following))
            and not layout.ends_at_line_number(head)
        ):
            return _bridge_gap(reading, following)
    return any(
        _join_line(reading, tail, evidence)
        for start, where, evidence in layout.continuations(head, lambda: next_page(page))
        if (tail := _piece(where, start))
    )


def _weigh_wording(reading: Reading, tail: Piece) -> float:
    opening = reading.pieces[0]
    lead = opening.page.text[max(opening.start - 60, 0) : opening.start]
    bracketed = max(map(lead.rfind, "([")) > max(map(lead.rfind, ")]"))
    after = layout.rest_of_line(tail)
    evidence = wording.weigh(reading.address, _spelled(tail), after, bracketed)
    return evidence + 4 * (lead.endswith(("<", "〈", "⟨")) and after.startswith((">", "〉", "⟩")))


def _bridge_gap(reading: Reading, start: int) -> bool:
    """Stretched type, or an underscore drawn as a rule, reads as a space."""
    head = reading.pieces[-1]
    page = head.page
    if not (tail := _piece(page, start)):
        return False
    gap = (tail.first.left - head.last.right) / head.last.size
    in_path = "/" in reading.address.replace("://", "")
    if in_path and (rules := layout.underscores_in_gap(reading.pieces[0], head, tail)):
        return _add(reading, tail, 5, "_" * rules)
    evidence = _weigh_wording(reading, tail)
    if evidence < 0:
        return False
    evidence += layout.weigh_style(reading.pieces[0], head, tail) - 5.5
    if head.text[-1] in "-_=" and tail.text[0].isdigit():
        evidence += 4
    if len(reading.pieces) > 1 and layout.follows_on_line(reading.pieces[-2].last, head.first):
        evidence += 2  # this address has been spread out before
    if evidence > -3 and gap * head.last.size < 0.7 * layout.word_space(head):
        evidence += 3
    return evidence > 0 and _add(reading, tail, evidence)


def _join_line(reading: Reading, tail: Piece, evidence: float) -> bool:
    head = reading.pieces[-1]
    evidence += _weigh_wording(reading, tail)
    if evidence < -10:
        return False
    if _may_split_a_number(reading, tail):
        reading.passed_over = _spelled(tail)
    style = layout.weigh_style(reading.pieces[0], head, tail)
    # Any address on the next page would share the style.
    evidence += style if tail.page is head.page else min(style, 1.5)
    if evidence < -4:
        return False
    if evidence < _BEYOND_GEOMETRY:
        evidence += layout.weigh_geometry(head, tail)
    if evidence > -3 and style >= 0 and layout.has_underscore_at_break(head, tail):
        return _add(reading, tail, 5, "_")
    if evidence <= 0:
        if evidence > -_DOUBT:
            reading.passed_over = _spelled(tail)
        return False
    if reading.address.endswith("-"):
        last = len(reading.spelled) - 1
        reading.respelled[last] = reading.spelled[last][:-1]
        if wording.hyphen_was_added(reading.address, _spelled(tail), head.page.text):
            reading.spelled[last], reading.respelled[last] = (
                reading.respelled[last],
                reading.spelled[last],
            )
    return _add(reading, tail, evidence)


def _may_split_a_number(reading: Reading, tail: Piece) -> bool:
    """After a full line that ends in `/12`, `345.` may be its rest as well as a list's number."""
    digits = reading.address[-1].isdigit() and addresses.trim(tail.text).isdigit()
    return digits and layout.weigh_geometry(reading.pieces[-1], tail) >= 0


def _add(reading: Reading, tail: Piece, evidence: float, between: str = "") -> bool:
    reading.pieces.append(tail)
    reading.spelled.append(between + _spelled(tail))
    reading.confidence = min(reading.confidence, evidence)
    reading.passed_over = ""
    return True


def _link(reading: Reading) -> FoundLink | None:
    address = addresses.trim(reading.address)
    if not (url := addresses.to_url(address)):
        address = re.sub(r"\.[A-Z][a-z]+$|(?<=[a-z])\.?\d{1,3}$", "", address)
        url = addresses.to_url(address)
    if not url or (addresses.is_unfinished(address) and addresses.host_and_path(address)[1][1:]):
        return None
    others = [
        "".join([*reading.spelled[:index], spelling, *reading.spelled[index + 1 :]])
        for index, spelling in reading.respelled.items()
    ] + [reading.address + reading.passed_over]
    candidates = dict.fromkeys(addresses.to_url(addresses.trim(other)) for other in others)
    host = addresses.host_and_path(url)[0]
    lines = _lines(reading, len(address))
    return FoundLink(
        url=url,
        page=lines[0].page.number,
        text=address,
        found_by="text",
        boxes=[line.page.box(line.start, line.end) for line in lines],
        alternatives=[
            other
            for other in candidates
            if other and other != url and addresses.host_and_path(other)[0] == host
        ][:3],
    )


def _lines(reading: Reading, length: int) -> list[Piece]:
    """The first `length` characters of the address, as one piece a line."""
    lines: list[Piece] = []
    for piece, spelled in zip(reading.pieces, reading.spelled, strict=True):
        if length <= 0:
            break
        end = max(piece.end - max(len(spelled) - length, 0), piece.start + 1)
        length -= len(spelled)
        if (
            lines
            and lines[-1].page is piece.page
            and layout.follows_on_line(lines[-1].last, piece.first)
        ):
            lines[-1] = lines[-1]._replace(end=end)
        else:
            lines.append(piece._replace(end=end))
    return lines
