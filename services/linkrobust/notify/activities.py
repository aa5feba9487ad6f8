"""Notifications in the shape of COAR Notify."""

import uuid
from typing import Any

import msgspec

from accessio.services.linkrobust.archive.mementos import as_uri
from accessio.services.linkrobust.documents.views import DocumentWithLinks
from accessio.services.linkrobust.exports.formats import LINK_TERMS, citations, identifier_of
from accessio.shared.api.linked_data import INBOX_PATH, NOTIFY_CONTEXTS, NOTIFY_TERMS
from accessio.shared.fetching import redacted
from accessio.shared.queue.messages.links import Recipient


def activity(
    document: DocumentWithLinks, edits: int, recipient: Recipient, public_url: str, context: str
) -> dict[str, Any]:
    """Its id follows from its content and the count of `edits`, so an undone change is news too."""
    home = public_url.rstrip("/")
    service = {"id": f"{home}/ldn", "type": "Service"}
    body: dict[str, Any] = {
        "actor": {**service, "name": "Accessio"},
        "origin": {**service, "inbox": home + INBOX_PATH},
        "target": {"id": as_uri(redacted(recipient.target)), "type": "Service"},
    }
    if recipient.in_reply_to:
        body["inReplyTo"] = recipient.in_reply_to
    cited = {"id": identifier_of(document), "type": "Document"}
    if document.status == "failed":
        refused = {"id": recipient.in_reply_to, "type": "Offer", "object": cited}
        body |= {"type": "Reject", "summary": document.problem}
        body["object"] = refused if recipient.in_reply_to else cited
    else:
        result = f"{home}/api/v1/link-documents/{document.id}/links.jsonld"
        body |= {"type": "Announce", "object": {"id": result, "type": "Document"}}
        body["context"] = {**cited, "cites": citations(document, beside=False)}
    name = uuid.uuid5(
        uuid.NAMESPACE_URL, msgspec.json.encode([document.id, edits, recipient, body]).decode()
    )
    terms = [*NOTIFY_CONTEXTS, LINK_TERMS] if context == "linked" else NOTIFY_TERMS | LINK_TERMS
    return {"@context": terms, "id": name.urn, **body}
