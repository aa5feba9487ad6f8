"""What a line's words say that it is: a body's name, a date, a label, running text."""

import re

from accessio.shared.text.dates import parse_date
from accessio.shared.text.months import MONTHS, SEASONS, fold


def word_set(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


LINKING = word_set(
    "a an and as at by for from in into of on or the to under with & de des du d la le les et "
    "pour sur en el del los las y para por e da do dos di della der die das und für im zu zur von "
    "van voor"
)
BODY_HEADS = word_set(
    "academy administration agency alliance archives assembly association authority bank board "
    "bureau center centers centre coalition college commission committee consortium corporation "
    "council court district department directorate division faculty federation foundation "
    "government inc institute institutes institution laboratory legislature library llc ltd gmbh "
    "ministry museum nations observatory office organisation organization parliament school "
    "secretariat senate society subcommittee union university agence banque conseil direction "
    "institut ministère université banco consejo departamento facultad instituto ministerio "
    "secretaría universidad universidade università ministero istituto banca bundesamt "
    "bundesministerium fakultät hochschule ministerium universität universiteit ministerie "
    "universitet yliopisto école ecole escuela escola faculdade faculté gobierno comisión "
    "comissão stiftung landesamt fachhochschule ayuntamiento municipalidad prefeitura mairie"
)
# The further ones end the names of bodies, and many titles too.
ANY_HEAD = BODY_HEADS | word_set(
    "force fund group press program programme service survey team trust"
)
_GENERIC = word_set(
    "advisory city executive main parish town product research review steering task working"
)
_POSTS = word_set("chair chairman clerk director head member members president secretary")
_KINDS_OF_WORK = word_set(
    "act agenda analysis assessment audit bulletin charter framework guidance guide guidelines "
    "handbook manual minutes newsletter plan playbook proceedings regulations report results "
    "review rapport informe bericht statement study thesis meeting submitted"
)
_LABEL_WORDS = word_set(
    "abstract access acknowledgements acknowledgments about analysis archived article background "
    "bachelorarbeit brief case communication confidential contents discussion dissertation "
    "doctoral document draft editorial executive fact final foreword immediate information inhalt "
    "inhaltsverzeichnis introduction investigation issue keywords letter master masterarbeit "
    "masters memo memorandum news note notes notice open original overview page paper papers "
    "policy preface preprint press release report research review résumé resumen s series sheet "
    "sommaire special staff summary table technical tesis thesis thèse unclassified white working"
)
_FURNITURE = re.compile(
    r"(?i)https?:|www\.|\S@\S|©|\bdoi\b|\bis[sb]n\b|^(?:page|p\.) \d|intentionally (?:left )?blank"
    r"|^(?:version|ver\.|v\.?|revision|rev\.|release|vol\.|volume|issue|no\.|number)\W{0,2}\d"
    r"|\b[A-Z]{2},? \d{5}\b|^\d+ cfr\b|^(?:tel|fax|phone|date|billing code)\b.{0,2}[:\d]"
    r"|^(?:an? )?(?:\w+ )?(?:thesis|dissertation) (?:submitted|presented)|partial fulfil"
)
_SERIES = re.compile(
    r"(?i)(?:\S+ ){0,4}(?:(?:working|discussion|occasional|staff|research) papers?|series)"
    r"(?: series)?(?:\W{1,3}(?:no\W{1,2})?[\w/-]*\d[\w/-]*)?|(?:an? )?(?:final )?report "
    r"(?:submitted |prepared )?to .{1,80}"
    r"|.{0,30}one hundred [\w-]+ congress.{0,40}|house of representatives|(?:first|second) session"
)
_NUMBERED = re.compile(r"\d[-–/.]\w|\b[A-Z]+-\d|(?i:\b(?:no|nr|n°)\.? ?\d)")
_LOCAL_GOVERNMENT = re.compile(
    r"(?i:city|town|village|township|borough|county|state|commonwealth|municipality|ville"
    r"|municipalité) (?i:of|de) (?!(?i:the|our|your)\b)[A-Z][\w.-]+(?: [A-Z][\w-]+)?"
)
_WORD = re.compile(r"[^\W\d_]+")
LONGEST_BODY = 12  # words


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def letters_of(text: str) -> str:
    """For comparing texts whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", fold(text))


def is_body(text: str, heads: frozenset[str] = BODY_HEADS) -> bool:
    """ "Office of Samples" and "Samples Council" are bodies. "Council Budget" is not."""
    name = re.sub(r" ?\(.*?\)", "", text)
    words = words_of(name)
    if heads is ANY_HEAD and _LOCAL_GOVERNMENT.fullmatch(name):
        return True
    if re.search(r"[()]|^(?i:title|chapter|part) [IVX\d]+\b|^(?i:district of columbia)$", name):
        return False
    if words[:1] and words[0] in _POSTS:
        return False
    if not 1 < len(words) <= LONGEST_BODY or heads.isdisjoint(words) or re.search(r"^\d|:", name):
        return False
    if not _KINDS_OF_WORK.isdisjoint(words[:2] + words[-1:]) and words[0] not in heads:
        return words[-1] in BODY_HEADS and len(words) < 5 and LINKING.isdisjoint(words)
    uncapitalised = [w for w in name.split() if w.islower() and fold(w) not in LINKING]
    at = next(n for n, word in enumerate(words) if word in heads)
    if uncapitalised and (at or not {"of", "and", "the", "for", "to"}.isdisjoint(words)):
        return False
    if words[-1] in _KINDS_OF_WORK - {"analysis", "assessment", "review"} or words[0] in LINKING - {
        "the"
    }:
        return False
    if all(word in heads or word in LINKING or word in _GENERIC for word in words):
        return False  # "Department and Agency", "Working Group"
    leads = words[at + 1 : at + 2] and words[at + 1] in LINKING and at < 5
    ends = words[-1] in heads and {"of", "for", "to", "in", "on"}.isdisjoint(words[:at])
    return bool(leads or ends or (at == 0 and words[0].startswith(("universi", "minist", "bund"))))


def is_label(text: str) -> bool:
    """A kind of document or a section's heading, such as "Working Paper 12" or "Contents"."""
    words = [word for word in words_of(text) if word not in LINKING and word not in ("no", "nr")]
    return (0 < len(words) <= 4 and _LABEL_WORDS.issuperset(words)) or bool(_SERIES.fullmatch(text))


def is_date(text: str) -> bool:
    words = words_of(text)
    others = [w for w in words if w not in MONTHS and w not in SEASONS and len(w) > 2]
    dated = len(others) <= (2 if len(words) > len(others) and re.search(r"\d,|:", text) else 1)
    is_bare_year = len(others) == len(words) == 1
    return dated and not is_bare_year and bool(re.search(r"\d\d", text) and parse_date(text))


def is_furniture(text: str) -> bool:
    """An address, a version, a number or a date: what stands around a title."""
    is_number = (
        bool(_NUMBERED.search(text)) and sum(len(w) > 3 for w in text.split() if w.isalpha()) < 2
    )
    return bool(_FURNITURE.search(text)) or is_number or is_date(text)


def is_legible(text: str) -> bool:
    """Not specks of a scan, letters spaced out, or a font whose characters are mislabelled."""
    letters = [letter for letter in text if letter.isalpha()]
    if len(letters) < 3 or 2 * len(letters) < len(text.replace(" ", "")):
        return False
    tokens = text.split()
    if len(tokens) > 2 and 2 * sum(len(token) == 1 for token in tokens) > len(tokens):
        return False
    accented = sum("\u00c0" <= letter <= "\u024f" for letter in letters)
    return 2 * accented < len(letters)


def is_prose(text: str) -> bool:
    words = text.split()
    sentences = len(re.findall(r"[a-z]{3}\.(?: [A-Z]|$)", text))
    return (
        len(words) > 40 or (sentences > 0 and len(words) > 8 and text[-1] == ".") or sentences > 1
    )
