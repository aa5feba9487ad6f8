"""One key for the ways in which people write the same address."""

import re
from html import unescape
from urllib.parse import parse_qsl, unquote, urlsplit

from accessio.shared.db.tables import short_hash
from accessio.shared.fetching.signed_addresses import NAMES_FILE, unsigned
from accessio.shared.fetching.urls import resolve
from accessio.shared.warc.indexes import index_key

LONGEST_PASTED = 4000
_TRACKING = re.compile(r"(?i)(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|_ga|_gl|_hs\w+)(=.*)?")
_FOLDER_PAGE = re.compile(r"(?i)/(index|default)\.(html?|php|aspx?)$")
# As the Wayback Machine, Archive-It and our own snapshots write it.
_IN_ARCHIVE = re.compile(r"(?i)/(?:[0-9]{4,14}(?:[a-z]{2}_)?|\*)/(https?:/.*|www\..*)")
_WRAPPING = re.compile(r"(?i)[?&](?:url|qurl|q|u)=(https?:.*)")


def address_keys(url: str) -> list[str]:
    """Its own key. A file's address also has a looser one, without its query."""
    key = index_key(plain_address(resolve(url) or url))
    path = key.partition("?")[0]
    return [short_hash(key), *([short_hash(path, "?")] if NAMES_FILE.search(path) else [])]


def plain_address(url: str) -> str:
    """Without what names a visit or a campaign and not the document."""
    path, _, query = unsigned(url).partition("#")[0].partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _TRACKING.fullmatch(pair))
    return _FOLDER_PAGE.sub("/", path) + "?" * bool(kept) + kept


def readings(pasted: str) -> list[str]:
    """The addresses that pasted text may stand for, the most literal first."""
    text = pasted[:LONGEST_PASTED].replace("&amp;", "&").replace("\u200b", "").replace("\xad", "")
    text = text.strip().lstrip("<([\"'“‘")
    if re.match(r"(?i)https?%3A", text):
        text = unquote(text)
    text = re.sub(r"(?i)^(doi:\s*)?(?=10\.\d{4,}/)", "https://doi.org/", text)
    bare = text.rstrip(".,;:!>)]\"'”’ ")
    # A line may have been broken within it.
    written = [text, bare, *("".join(one.split()) for one in (text, bare))]
    written += [inner for one in written for inner in _wrapped_in(one)]
    found = (resolve(_with_scheme(one)) for one in written if "." in one or ":" in one)
    return list(dict.fromkeys(filter(None, found)))


def spellings(url: str) -> set[str]:
    """For what is kept under its exact address. `url` is one of `readings`."""
    found = {url}
    for one in (url, plain_address(url)):
        path, mark, query = one.partition("://")[2].removeprefix("www.").partition("?")
        starts = ("http://", "https://", "http://www.", "https://www.")
        paths = {path, path.removesuffix("/"), path.removesuffix("/") + "/"}
        found |= {f"{start}{each}{mark}{query}" for start in starts for each in paths}
    return found


def words_in(url: str) -> str:
    """Those of its last step, which often say what the document is called."""
    name = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\.\w{1,5}$", "", name))[:12])


def addresses_in(mods: str) -> set[str]:
    """Those that a description gives as its own places or identifiers, less its related items'."""
    own = re.sub(r"(?s)<(?:\w+:)?relatedItem\b[^>]*(?<!/)>.*?</(?:\w+:)?relatedItem>", "", mods)
    found = re.findall(r"<(?:\w+:)?(?:url|identifier)\b[^>]*>\s*((?:https?:|10\.)[^<]+)", own)
    texts = (unescape(text.strip()) for text in found)
    return {text if text.startswith("http") else f"https://doi.org/{text}" for text in texts}


def _wrapped_in(text: str) -> list[str]:
    """By an archive, a mail filter, a search engine or a library's proxy."""
    inner = [value for _, value in parse_qsl(text.partition("?")[2]) if value.startswith("http")]
    return inner + [found[1] for each in (_IN_ARCHIVE, _WRAPPING) if (found := each.search(text))]


def _with_scheme(text: str) -> str:
    scheme = re.match(r"(?i)(https?):/*", text)
    return f"{scheme[1]}://{text[scheme.end() :]}" if scheme else f"http://{text.lstrip('/')}"
