"""JSON-LD that is written and read without the network, and the terms of LDN and COAR Notify."""

from typing import TYPE_CHECKING, Any

import msgspec

from accessio.shared.errors import BadInput

if TYPE_CHECKING:
    from rdflib import Graph

JSON_LD = "application/ld+json"
TURTLE = "text/turtle"
LDP = "http://www.w3.org/ns/ldp#"
INBOX_PATH = "/inbox/"
NOTIFY_CONTEXTS = ("https://www.w3.org/ns/activitystreams", "https://coar-notify.net")
DEEPEST = 40

_TYPES = "Accept Announce Application Document Offer Organization Page Person Reject Service Undo"
_REFERENCES = "actor context inReplyTo object origin target url"

# The part of those two contexts that notifications about links use.
NOTIFY_TERMS: dict[str, Any] = {
    "as": "https://www.w3.org/ns/activitystreams#",
    "coar-notify": "http://coar-notify.net/specification/vocabulary/",
    "ietf": "http://www.iana.org/assignments/relation/",
    "ldp": LDP,
    "sorg": "http://schema.org/",
    "id": "@id",
    "type": "@type",
    "inbox": {"@id": "ldp:inbox", "@type": "@id"},
    **{term: f"as:{term}" for term in f"{_TYPES} name summary mediaType".split()},
    **{term: {"@id": f"as:{term}", "@type": "@id"} for term in _REFERENCES.split()},
}


def self_contained(value: Any, depth: int = 0) -> Any:
    """JSON-LD with the known contexts written out, and references to other contexts left out."""
    if depth > DEEPEST:
        raise BadInput(f"The JSON is nested more than {DEEPEST} deep")
    if isinstance(value, list):
        return [self_contained(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    result = {
        key: self_contained(item, depth + 1) for key, item in value.items() if key != "@import"
    }
    if "@context" in result:
        contexts = (
            result["@context"] if isinstance(result["@context"], list) else [result["@context"]]
        )
        known = [NOTIFY_TERMS] if any(map(_is_notify_context, contexts)) else []
        # A context within a context is another way to name a remote one.
        result["@context"] = known + [
            c for c in contexts if isinstance(c, dict) and "@context" not in c
        ]
    return result


def _is_notify_context(context: object) -> bool:
    return isinstance(context, str) and any(word in context for word in ("activitystreams", "coar"))


def read_graph(body: bytes, media_type: str, base: str) -> "Graph":
    """From JSON-LD or Turtle."""
    from rdflib import Graph

    try:
        if media_type == TURTLE:
            return Graph().parse(data=body, format="turtle", publicID=base)
        document = msgspec.json.encode(self_contained(msgspec.json.decode(body)))
        return Graph().parse(data=document, format="json-ld", publicID=base)
    except BadInput:
        raise
    except Exception as error:  # rdflib's parsers raise whatever their input provokes
        raise BadInput(f"The body is not valid {media_type}: {str(error)[:200]}") from None
