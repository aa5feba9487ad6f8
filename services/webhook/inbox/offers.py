"""Reads a COAR Notify offer of a PDF."""

import re
from typing import Any

from accessio.shared.errors import BadInput
from accessio.shared.queue.messages.links import PdfOffered, Recipient

_WEB_ADDRESS = re.compile(r'https?://[^\x00-\x20<>"{}|\\^`]{1,4000}')


def offer_in(activity: Any) -> PdfOffered | None:
    """None for any other notification."""
    if not isinstance(activity, dict) or not {"Offer", "as:Offer"} & set(
        map(str, _all(activity, "type"))
    ):
        return None
    offer_id = activity.get("id", activity.get("@id"))
    if not isinstance(offer_id, str) or not re.fullmatch(
        r"[a-zA-Z][\w+.-]*:[!#-;=?-\[\]_a-z~]{1,2000}", offer_id
    ):
        raise BadInput("An Offer needs an `id` that is a URI, such as urn:uuid:…")
    offered, origin = _first(activity, "object"), _first(activity, "origin")
    files = [*_all(offered, "ietf:item"), *_all(offered, "url")]
    pdfs = [file for file in files if "application/pdf" in _all(file, "mediaType")]
    inbox = _first(origin, "inbox")
    called = _first(_first(activity, "target"), "inbox")
    return PdfOffered(
        pdf_url=_address([*pdfs, *files, offered][0], "the PDF, in `object.ietf:item.id`"),
        identifier=_address(offered, "the publication, in `object.id`"),
        recipient=Recipient(
            _address(origin, "the repository, in `origin.id`"),
            _address(inbox, "the repository's inbox, in `origin.inbox`") if inbox else None,
            offer_id,
            called if isinstance(called, str) and _WEB_ADDRESS.fullmatch(called) else None,
        ),
    )


def _all(node: Any, key: str) -> list[Any]:
    value = node.get(key, node.get(f"@{key}", [])) if isinstance(node, dict) else []
    return value if isinstance(value, list) else [value]


def _first(node: Any, key: str) -> Any:
    return next(iter(_all(node, key)), None)


def _address(node: Any, meaning: str) -> str:
    address = _first(node, "id") if isinstance(node, dict) else node
    if not isinstance(address, str) or not _WEB_ADDRESS.fullmatch(address):
        raise BadInput(f"An Offer needs the http or https address of {meaning}")
    return address
