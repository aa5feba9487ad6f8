"""The issuing body: named as such, or set on a line of its own on the cover."""

import re
from collections import Counter
from collections.abc import Iterator

from accessio.shared.describing.front_matter import (
    FrontMatter,
    Line,
    Page,
    beneath,
    is_within_text,
    joined,
    labelled,
    same_size,
    step,
)
from accessio.shared.describing.titles import Title
from accessio.shared.describing.wording import (
    ANY_HEAD,
    BODY_HEADS,
    LINKING,
    is_body,
    letters_of,
    words_of,
)

WEIGHTS = {
    "named_as_issuer": 5.0,  # after "Published by" or "Agency:"
    "own_line": 3.0,
    "copyright": 2.6,
    "mention": 0.5,  # each time that the running text names it, up to MOST_MENTIONS
    "in_properties": 1.5,  # the file's Author
    "letterhead": 0.8,  # above the title
    "lesser_head": -1.1,  # a programme or a team
    "later_page": -0.9,  # for each page after the title's
    "affiliation": -3.0,  # in an article, an author's employer did not issue it
    "addressee": -3.0,
}

ENOUGH = 1.4
MOST_MENTIONS = 3
_ISSUER = re.compile(
    r"(?i)(?:(?:published|issued|produced|prepared|developed|submitted) by\b|(?:publisher|agency"
    r"|herausgeber|éditeur) ?:|herausgegeben vo[nm]\b|publié par\b|publicado por\b) ?:?"
)
_ADDRESSEE = re.compile(
    r"(?i)(?:to|cc|applies to) ?:|(?:submitted|presented) to\b|prepared for ?:|the honorable"
)
_COPYRIGHT = re.compile(r"(?:©|Copyright)[ ©\d,–-]*(?:by )?([^\d.;©\n]{5,90})")
_RIGHTS_RESERVED = re.compile(r"(?i)[, ]*all rights reserved.*")
_NAME = re.compile(
    r"(?:U\.S\. )?[A-Z][\w-]+(?: (?:(?:of|for|on|and|&) (?:the )?)?[A-Z][\w-]+){1,7}"
)
_ARTICLE = re.compile(r"(?im)^abstract\b|\b10\.\d{4,9}/")


def find_body(front: FrontMatter, title: Title | None, authors: int) -> str | None:
    first = title.page if title else 0
    stated = letters_of(front.properties.get("Author", ""))
    text = " ".join(word for page in front.pages for word in page.text.split())
    mentions = Counter(filter(is_body, (_tidy(name) for name in _NAME.findall(text))))
    is_article = any(
        (authors > 0 and _ARTICLE.search(page.text)) or (authors > 1 and not page.is_cover)
        for page in front.pages[first : first + 1]
    )
    found: list[tuple[str, dict[str, int]]] = [
        (name, signs | {"later_page": abs(at - first)})
        for at, page in enumerate(front.pages)
        for name, signs in _named_on(page, title if at == first else None, is_article)
    ]
    found += [
        (name, {"mention": min(count, MOST_MENTIONS), "affiliation": is_article})
        for name, count in mentions.items()
    ]
    if is_body(author := _tidy(front.properties.get("Author", "").partition(", ")[0])):
        found.append((author, {}))

    def score(name: str, signs: dict[str, int]) -> float:
        signs = signs | {"in_properties": letters_of(name) in stated}
        return sum(WEIGHTS[sign] * strength for sign, strength in signs.items())

    best = max(found, key=lambda entry: score(*entry), default=None)
    return best[0] if best and score(*best) >= ENOUGH else None


def _named_on(
    page: Page, title: Title | None, is_article: bool
) -> Iterator[tuple[str, dict[str, int]]]:
    for _, lines in labelled(_ISSUER, page):
        if is_body(name := _tidy(_whole_name(lines[0], page).split(", ")[0]), ANY_HEAD):
            yield name, {"named_as_issuer": True}
    for holder in map(_tidy, _COPYRIGHT.findall(page.text)):
        if is_body(holder := _RIGHTS_RESERVED.sub("", holder), ANY_HEAD):
            yield holder, {"copyright": True}
    addressed = {line for _, lines in labelled(_ADDRESSEE, page) for line in lines}
    in_title = title.lines if title else ()
    for line in page.lines:
        if len(line.text) > 90 or re.search(r"\b(?:19|20)\d\d\b", line.text):
            continue
        if line in in_title or not line.text[0].isupper():
            continue
        if is_body(name := _tidy(_whole_name(line, page)), ANY_HEAD):
            if is_within_text(line, page):
                continue
            is_above = bool(in_title) and line.baseline < in_title[0].baseline
            signs = {
                "own_line": 1,
                "letterhead": is_above,
                "lesser_head": not is_body(name),
                "affiliation": is_article and not is_above,
                "addressee": line in addressed,
            }
            yield name, signs


def _whole_name(line: Line, page: Page) -> str:
    """With the next line, where the name plainly runs on."""
    words = words_of(line.text)
    if not words or len(words) > 8:
        return joined([line])
    for below in beneath(line, page)[:1]:
        parts = words[-1:] + words_of(below.text)[:1]
        is_cut = not LINKING.isdisjoint(parts) or (len(words) > 2 and words[-2] == "and")
        is_cut = is_cut and not (is_body(line.text) and is_body(below.text))
        lacks_head = (
            len(words) < 4 and words_of(below.text) == parts[-1:] and parts[-1] in BODY_HEADS
        )
        is_cut = is_cut or lacks_head
        if is_cut and same_size(line, below) and step(line, below) < 1.7:
            return joined([line, below])
    return joined([line])


def _tidy(name: str) -> str:
    return re.sub(
        r"^(?:[Tt]he|THE) |[ ,;*¹²³⁰-⁹´˜ˆ]+$|(?<=[a-z]{4})\.$", "", " ".join(name.split())
    )
