"""Addresses that a site signs anew for each visit, and what stays the same in them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote

# The longest that S3 and Google Cloud Storage let a signature last, and a day.
SHORT_LIVED_SECONDS = 8 * 86_400

_SIGNATURE = re.compile(r"(?i)(x-(amz|goog)-)?signature|sig|hmac")
# These may also be all that says which file is meant.
_TOKEN = re.compile(r"(?i)_*token_*|hdnts|md5")
_TERMS = re.compile(
    r"(?i)x-(amz|goog)-.*|expires?|expiry|exp|ts|timestamp|nonce|policy|key-pair-id"
    r"|awsaccesskeyid|googleaccessid|s[etpvr]|spr|sk(oid|tid|[tesv])"
)
NAMES_FILE = re.compile(r"(?i)\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|zip|epub)$")
_SESSION = r"(?:jsessionid|phpsessid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid)=[^&;?#/]*"
# These may name a meeting or a file too, so they count only where the path names the file.
_PERHAPS_SESSION = re.compile(r"(?i)(?:sid|sessid|session_?id)=(?=.*\d)(?=.*[a-z])[a-z0-9]{24,}")
_SESSION_IN_PATH = re.compile(rf"(?i);(?:{_SESSION})|/\((?:[A-Z]\([\w-]+\))+\)(?=/)")
_SESSION_IN_QUERY = re.compile(rf"(?i){_SESSION}")


def has_session(text: str) -> bool:
    """Whether some address within the text may hold a visitor's id."""
    return any(p.search(text) for p in (_SESSION_IN_PATH, _SESSION_IN_QUERY, _PERHAPS_SESSION))


def without_session(url: str) -> str:
    """Without the visitor's id, which Java, PHP and ASP.NET write into links."""
    if "=" not in url and "/(" not in url:
        return url
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    path, pairs = _SESSION_IN_PATH.sub("", path), query.split("&")
    kept = [pair for pair in pairs if not _SESSION_IN_QUERY.fullmatch(pair)]
    if NAMES_FILE.search(path):
        kept = [pair for pair in kept if not _PERHAPS_SESSION.fullmatch(pair)]
    has_query = "?" in address and (kept == pairs or any(kept))
    return f"{path}{'?' * has_query}{'&'.join(kept)}{mark}{fragment}"


def unsigned(url: str) -> str:
    """Without a session, a signature and the terms that were signed."""
    url = without_session(url)
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    pairs = [(pair.partition("=")[0], pair) for pair in query.split("&")]
    signs = [_SIGNATURE, _TOKEN] if NAMES_FILE.search(path) else [_SIGNATURE]
    rest = [(name, pair) for name, pair in pairs if not any(s.fullmatch(name) for s in signs)]
    if len(rest) == len(pairs):
        return url
    kept = "&".join(pair for name, pair in rest if not _TERMS.fullmatch(name))
    return f"{path}{'?' * bool(kept)}{kept}{mark}{fragment}"


def lasting_address(url: str, now: float) -> str:
    """`unsigned`, if the address itself shows that it was signed for these few days only."""
    url = without_session(url)
    if "?" not in url or (bare := unsigned(url)) == url:
        return url
    pairs = set(url.partition("#")[0].partition("?")[2].split("&"))
    pairs -= set(bare.partition("#")[0].partition("?")[2].split("&"))
    moments = [moment for pair in pairs if (moment := _moment(unquote(pair.partition("=")[2])))]
    return bare if moments and abs(max(moments) - now) < SHORT_LIVED_SECONDS else url


def _moment(value: str) -> float | None:
    if seconds := re.search(r"(?:^|\bexp=)([0-9]{10})(?:[0-9]{3})?(?:$|~)", value):
        return float(seconds[1])
    if re.match(r"[0-9-]{8,10}T", value):
        with suppress(ValueError):
            return datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp()
    return None
