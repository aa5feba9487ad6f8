"""Notifications in the shape of COAR Notify."""

import uuid
from typing import Any

import msgspec

from accessio.services.linkrobust.documents.views import DocumentWithLinks
from accessio.services.linkrobust.exports.formats import LINK_TERMS, citations, identifier_of
from accessio.shared.api.linked_data import INBOX_PATH, NOTIFY_CONTEXTS, NOTIFY_TERMS
from accessio.shared.fetching import redacted
from accessio.shared.links.snapshots import as_uri
from accessio.shared.links.statuses import DocumentStatus
from accessio.shared.queue.messages.links import Recipient

_REFERENCES = LINK_TERMS["cites"]["@id"]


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
    if document.status == DocumentStatus.FAILED:
        refused = {"id": recipient.in_reply_to, "type": "Offer", "object": cited}
        body |= {"type": "Reject", "summary": document.problem}
        body["object"] = refused if recipient.in_reply_to else cited
    else:
        own = f"{home}/api/v1/link-documents/{document.id}"
        result = f"{own}/links.jsonld"
        if not cited["id"].startswith(("http://", "https://")):
            # COAR Notify wants a web address here.
            cited |= {"id": own, "sorg:identifier": cited["id"]}
        body |= {"type": "Announce", "object": {"id": result, "type": "Document"}}
        body["context"] = {**cited, "cites": citations(document, beside=False)}
    name = uuid.uuid5(
        uuid.NAMESPACE_URL, msgspec.json.encode([document.id, edits, recipient, body]).decode()
    )
    if context == "inline" and not recipient.in_reply_to:
        return {"@context": NOTIFY_TERMS | LINK_TERMS, "id": name.urn, **body}
    # DSpace reads only a list of addresses. None defines `cites`, so RDF gets it spelt out.
    if about := body.get("context"):
        about[_REFERENCES] = [{"@id": link["@id"]} for link in about["cites"]]
    return {"@context": list(NOTIFY_CONTEXTS), "id": name.urn, **body}
