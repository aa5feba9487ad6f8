"""Tells the names of people from other capitalised phrases."""

import re

from accessio.shared.describing.front_matter import FrontMatter
from accessio.shared.describing.wording import BODY_HEADS, is_label, word_set, words_of
from accessio.shared.text.months import fold
from accessio.shared.text.names import is_corporate, split_names

BYLINE = re.compile(
    r"(?i)(?:(?:this \w+ was )?"
    r"(?:prepared|written|authored|submitted|presented|compiled|analysis|report)"
    r" by\b|(?:vorgelegt|eingereicht|verfasst|erstellt|bearbeitet) von\b"
    r"|(?:presentad[oa]|elaborad[oa]|realizad[oa]|preparado) por\b"
    r"|(?:présentée?|rédigée?|soutenue?|réalisée?) par\b"
    r"|(?:by|von|par|por)(?= ?:|$)|by(?= (?-i:[A-Z]))"
    r"|(?:authors?|author\(s\)|auteure?s?|autor(?:a|es|as|in|en)?|verfasser(?:in)?"
    r"|alumn[oa]|tesista|étudiante?|stagiaire|candidate|student|forfatter(?:e)?)(?= ?:|$)) ?:?"
)
_PARTICLES = word_set(
    "al bin da das de del della den der di do dos du el la le ten ter van von t y"
)
# Words of covers that a short document need not also use in lower case.
_NO_NAMES = word_set(
    "abstract act acting admin administrator advisor analyst annual anonymous assistant associate "
    "author avenue chair chairman chief city commissioner county deputy director district edition "
    "editor engineer executive fellow final fiscal general guide inspector journal kingdom lead "
    "manager manual member new north officer owner paper plan president principal professor "
    "republic report road scientist secretary senior series south state street suite summary "
    "united page user version volume year january february july september october november "
    "december the"
)
_ABSTRACT_NOUN = re.compile(
    r"\w{3}(?:tions?|sions?|ments?|ities|olog(?:y|ic)|ical|ics|ships?|ness|ives?|[mn]ance|liance"
    r"|ference|gence|ility)$"
)
_MARKS = re.compile(r"[*∗†‡§¶⋆♠♣♦♢♡¹²³⁰-⁹]+|  +|(?<=[a-zà-ÿ]{2}),?\d(?:,\d)*(?=,? |$)")
_ACRONYM = re.compile(r"[a-z][A-Z]{2}|[a-z] (?:[^AEIOUY\W]{3}|[BCDFGMPTV][BCDFGKMPT])[A-Z]{0,2}$")
_DEGREES = re.compile(
    r"^(?:(?:Dra?|Prof|Mr|Mrs|Ms|Mme|Mlle|Lic|Ing|Mg|Herr|Frau)\.? )+"
    r"|,(?! (?:Jr|Sr|II|III)\b).*| ?\(.*"
)

Vocabulary = frozenset[str]


def vocabulary_of(front: FrontMatter) -> Vocabulary:
    """The words that the document writes in lower case, which therefore are no names."""
    rows = (row for page in front.pages for row in page.text.split("\n") if "@" not in row)
    tokens = {token.strip(".,;:()") for row in rows for token in row.split()}
    return frozenset(fold(token) for token in tokens if token.isalpha() and token.islower())


def people_in(text: str, vocabulary: Vocabulary) -> list[str]:
    """The people that the text starts with. After them may come a post or an affiliation."""
    if not text or not (text[0].isupper() or text.startswith(("and ", "& "))):
        return []
    people: list[str] = []
    text = re.split(r" (?:on behalf of|for the|[–—-]) ", text)[0]
    for piece in _MARKS.split(text):
        for written in split_names(piece):
            for name in _separate(written):
                if not _is_person(name, vocabulary):
                    return people
                people.append(name)
    return people


def _separate(written: str) -> list[str]:
    """A byline has its names in speaking order, so what follows a comma is not the forename."""
    surname, _, initials = written.partition(", ")
    if " " not in surname and re.fullmatch(r"(?!D\.C|U\.[SK]|N\.Y)(?:[A-Z]\.[ -]?)+", initials):
        return [f"{initials} {surname}"]
    name = re.sub(r"(?<=[a-z]) ?ID$", "", _DEGREES.sub("", written).strip())  # ORCID's icon
    name = re.sub(r"(?<=\w{3})\.$", "", name)
    return [name] if name else []


def _is_person(name: str, vocabulary: Vocabulary) -> bool:
    parts = [part for part in name.split() if fold(part).strip("’'") not in _PARTICLES]
    if not 2 <= len(parts) <= 5 or re.search(r"[^\w .,'’-]|[\d_]", name):
        return False
    if re.fullmatch(r"\w\.?", parts[-1]) or _ACRONYM.search(name):
        return False
    if not all(part[0].isupper() for part in parts) or is_corporate(name) or is_label(name):
        return False
    if (
        name.isupper()
        and len(parts[0]) > 2
        and re.search(r"^[^AEIOUY\W]{3}\b|^US[A-Z]{0,3} ", name)
    ):
        return False
    if not name.isupper() and any(len(p) > 2 and p.isalpha() and p.isupper() for p in parts[:-1]):
        return False  # an acronym; a surname in capitals comes last
    words = [word for word in words_of(name) if len(word) > 2 and word not in _PARTICLES]
    if not words or not (_NO_NAMES.isdisjoint(words) and BODY_HEADS.isdisjoint(words)):
        return False
    common = sum(word in vocabulary or bool(_ABSTRACT_NOUN.search(word)) for word in words)
    has_initial = bool(re.search(r"\b[A-Z]\. ", name))
    return common == 0 or (common < len(words) and has_initial)
