"""Text that was saved as UTF-8 and read as Latin-1 or Windows-1252, as in "Paweł" to "PaweÅ‚"."""

import re

_BYTE_OF = {
    bytes([byte]).decode(encoding, "ignore"): byte
    for encoding in ("latin-1", "cp1252")
    for byte in range(0x80, 0x100)
}
_FOLLOWER = "[" + "".join(char for char, byte in _BYTE_OF.items() if byte < 0xC0) + "]"
_SEQUENCE = re.compile(f"[Â-ß]{_FOLLOWER}|[à-ï]{_FOLLOWER}{{2}}|[ð-ô]{_FOLLOWER}{{3}}")
_NEVER_MEANT = re.compile("[\x80-\x9f\ufffd]|â€|ï»¿|&(?:amp|quot|nbsp|[lr][sd]quo|#[0-9]{2,5});")
# What follows an accented letter in sound text: „Gruß“, CAFÉ’S, « été », Úžice.
_AFTER_A_WORD = "’‘”“»«›‹…–—®™°¹²³´·†‡•\xa0\xad"
_CARONS = "ŠšŽž"


def find_garbled(text: str) -> str | None:
    """The first garbled word of `text`."""
    if text.isascii() and "&" not in text:
        return None
    match = _NEVER_MEANT.search(text) or next(filter(_is_garbled, _SEQUENCE.finditer(text)), None)
    if not match:
        return None
    before = text[max(match.start() - 30, 0) : match.start()].rpartition(" ")[2]
    after = text[match.end() : match.end() + 30].partition(" ")[0]
    return before + match[0] + after


def repair(text: str) -> str:
    """Undo the misreading where its bytes are all still there."""
    for _ in range(2):  # it can have happened twice
        if find_garbled(text):
            text = _SEQUENCE.sub(lambda match: _decoded(match[0]) or match[0], text)
    return text


def _decoded(sequence: str) -> str:
    return bytes(_BYTE_OF[char] for char in sequence).decode("utf-8", "ignore")


def _is_garbled(match: re.Match[str]) -> bool:
    lead, rest, text = match[0][0], match[0][1:], match.string
    if not _decoded(match[0]):
        return False
    before, after = text[max(match.start() - 1, 0) : match.start()], text[match.end() :][:1]
    if lead == "×":
        return bool(_SEQUENCE.match(text, match.end()))
    if lead == "Â" or (lead.isupper() and before.islower()):
        return True
    if lead in "ÃÄÅÐÑÎÏ":
        ends_a_word = before.isupper() and not after.isalpha()
        return not (rest in _AFTER_A_WORD and (ends_a_word or (rest == "\xa0" and lead == "Å")))
    if any(char not in _AFTER_A_WORD + _CARONS for char in rest):
        return True
    return bool(_SEQUENCE.match(text, match.end()))
