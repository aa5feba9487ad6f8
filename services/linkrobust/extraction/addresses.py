"""The spelling of printed addresses: where one starts and ends, and whether it is whole."""

import functools
import re
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

import publicsuffixlist

LONGEST = 4000

_SCHEME = re.compile(r"(?:https?|ftp)://", re.I)
_PARTS = re.compile(r"(?:(?:https?|ftp)://(?:[^/?#@]*@)?)?([^/?#]*)(.*)", re.I | re.S)
_HOST = re.compile(r"((?:[^\W_](?:[\w-]*[^\W_])?\.)*[^\W_](?:[\w-]*[^\W_])?)(?::\d{1,5})?")
_NUMERIC_HOST = re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\])(?::\d{1,5})?", re.I)
_DOI = re.compile(r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/(?:doi:)?)?(10\.\d{4,9}/.+)", re.I)
_DOI_BEGUN = re.compile(r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/?|(?=10\.))[\d.]*/?", re.I)
_BRACKET = re.compile(r"[()\[\]{}<>]")
_OPENER = {")": "(", "]": "[", "}": "{", ">": "<"}
# Names that only a private network resolves. They are listed, and the fetcher judges them.
_PRIVATE_SUFFIXES = {"localhost", "local", "internal", "intranet", "lan", "corp"}

INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad"
_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–−\ufffe\x02", "-")
    | dict.fromkeys("˜∼⁓\u0303", "~")
    | dict.fromkeys("⁄∕", "/")
    | {"¼": "="}  # the equals sign of a common mathematics font
    | dict.fromkeys(INVISIBLE, "")
)
# Chinese and Japanese follow an address without a space, so their letters end it.
CHARACTER = rf"[!#-;=?-\[\]_a-z~|{{}}À-ÖØ-öø-ɏ\u0300-ԯﬀ-ﬆ‐‑‒–−˜∼⁓⁄∕¼{INVISIBLE}]"


def spell(printed: str) -> str:
    """Printed characters as they would be typed."""
    if printed.isascii() and "\x02" not in printed:
        return printed
    return unicodedata.normalize("NFKC", printed.translate(_LOOKALIKES))


def host_and_path(address: str) -> tuple[str, str]:
    parts = _PARTS.match(address)
    assert parts
    return parts[1], parts[2]


@functools.lru_cache(1024)
def is_host(host: str) -> bool:
    if _NUMERIC_HOST.fullmatch(host):
        return True
    name = _HOST.fullmatch(host) if len(host) < 260 else None
    if not name:
        return False
    rest, _, suffix = name[1].lower().rpartition(".")
    if not rest:
        return suffix == "localhost"
    return rest != "www" and (suffix in _PRIVATE_SUFFIXES or suffix in _top_level_domains())


@functools.cache
def _top_level_domains() -> frozenset[str]:
    # Building the package's own index takes longer than reading most PDFs.
    rules = Path(publicsuffixlist.PSLFILE).read_text("utf-8").partition("===END ICANN")[0]
    names = {rule.rpartition(".")[2] for rule in rules.splitlines() if rule and rule[0] != "/"}
    return frozenset(
        names | {"xn--" + name.encode("punycode").decode() for name in names if not name.isascii()}
    )


def doi_of(address: str) -> str | None:
    found = _DOI.fullmatch(address)
    return found[1] if found else None


def is_unfinished(address: str) -> bool:
    """Whether something must follow: no host yet, or a DOI without its suffix."""
    if _DOI_BEGUN.fullmatch(address):
        return True
    return not address.startswith("10.") and not is_host(host_and_path(trim(address))[0])


@functools.lru_cache(256)
def trim(address: str) -> str:
    """Leave out the punctuation of the sentence around an address."""
    opened: list[re.Match[str]] = []
    for bracket in _BRACKET.finditer(address):
        if bracket[0] not in _OPENER:
            opened.append(bracket)
        elif opened and opened[-1][0] == _OPENER[bracket[0]]:
            opened.pop()
        else:
            address = address[: bracket.start()]
            break
    if opened:
        address = address[: opened[0].start()]
    if stop := re.search(r"[,;.]\[\d|(?<=[a-z/])\[\d[\d,–-]*\][.,;]?$|\.\.\.+$", address):
        address = address[: stop.start()]
    host, path = host_and_path(address)
    if not address.startswith("10.") and (stop := re.search(r"[,;'(|–]|:(?!\d|$)", host)):
        address = address if host[0] == "[" else address[: stop.start() - len(host) - len(path)]
    return address.rstrip(".,;:!?'*|")


def to_url(address: str) -> str | None:
    """The URL that a printed address stands for, if it is one."""
    if address.startswith("10."):
        return "https://doi.org/" + quote(address, "/:;()[]<>+,=%") if doi_of(address) else None
    if len(address) > LONGEST or not is_host(host_and_path(address)[0]):
        return None
    if scheme := _SCHEME.match(address):
        return scheme[0].lower() + address[scheme.end() :]
    return ("https://" if doi_of(address) else "http://") + address


def identity(url: str) -> str:
    """Equal for the spellings that a printed address and its annotation may differ in."""
    url = unquote(url, errors="surrogateescape")
    if doi := doi_of(url):
        return "doi.org/" + doi.lower().rstrip("/")
    host, path = host_and_path(url)
    return host.lower() + path.rstrip("/")
