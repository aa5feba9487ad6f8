"""The inbox for Linked Data Notifications."""

import time
from typing import Annotated, Any

import msgspec
import sqlalchemy as sa
from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import Connection

from accessio.services.webhook.inbox.offers import offer_in
from accessio.services.webhook.inbox.tables import inbox_notifications as notifications
from accessio.shared.api.access import Reader, authorize
from accessio.shared.api.linked_data import (
    INBOX_PATH,
    JSON_LD,
    LDP,
    TURTLE,
    read_graph,
    self_contained,
)
from accessio.shared.api.web import LARGEST_ID, Ctx, Id, Limit, bearer_token, own_address, read_body
from accessio.shared.db.tables import short_hash
from accessio.shared.db.upsert import newly_inserted
from accessio.shared.errors import BadInput, Conflict, NotFound
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.links import PdfOffered
from accessio.shared.sources.address_secrets import MASK

MOST_BYTES = 1 << 20
DESCRIPTION_PATH = "/ldn"

router = APIRouter(tags=["notifications"])


class UnsupportedType(BadInput):
    code = "unsupported_media_type"
    http_status = 415


def _headers(request: Request) -> dict[str, str]:
    rules = f'<{own_address(request, "/openapi.json")}>; rel="{LDP}constrainedBy"'
    return {"Accept-Post": JSON_LD, "Link": f'<{LDP}Container>; rel="type", {rules}'}


def _linked_data(request: Request, document: Any, headers: dict[str, str]) -> Response:
    body, media_type = msgspec.json.encode(document), JSON_LD
    accepted = request.headers.get("accept", "")
    if TURTLE in accepted and JSON_LD not in accepted:
        graph = read_graph(body, JSON_LD, own_address(request, request.url.path))
        body, media_type = graph.serialize(format="turtle", encoding="utf-8"), TURTLE
    return Response(body, headers={**headers, "Vary": "Accept"}, media_type=media_type)


@router.get(DESCRIPTION_PATH)
@router.head(DESCRIPTION_PATH, include_in_schema=False)
def describe_service(request: Request) -> Response:
    """This service as a resource that advertises its inbox."""
    inbox = own_address(request, INBOX_PATH)
    service = {"@id": own_address(request, DESCRIPTION_PATH), f"{LDP}inbox": {"@id": inbox}}
    return _linked_data(request, service, {"Link": f'<{inbox}>; rel="{LDP}inbox"'})


@router.options(INBOX_PATH, include_in_schema=False)
async def inbox_options(request: Request) -> Response:
    return Response(headers={**_headers(request), "Allow": "GET, HEAD, OPTIONS, POST"})


@router.post(INBOX_PATH, status_code=201)
@router.post(INBOX_PATH.rstrip("/"), status_code=201, include_in_schema=False)
async def receive_notification(
    request: Request,
    context: Ctx,
    token: Annotated[str | None, Query(description="For senders that cannot set a header")] = None,
) -> Response:
    """Takes JSON-LD of up to 1 MB from the holder of a `push` token.

    A COAR Notify `Offer` of a PDF is answered, at `origin.inbox`, with an `Announce` of its links
    or with a `Reject`.
    """
    sender = await authorize(request, token or bearer_token(request), "push")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON_LD:
        raise UnsupportedType(f"Send the notification as {JSON_LD}")
    body = await read_body(request, MOST_BYTES)
    try:
        activity = msgspec.json.decode(body, type=dict[str, Any] | list[Any])
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The notification is not a JSON object: {error}") from None
    self_contained(activity)  # refuses what could not be served again
    offer = offer_in(activity)
    if offer and not context.settings.public_url:
        raise Conflict("This service cannot answer offers until ACCESSIO_PUBLIC_URL is set")
    if offer:
        offer.published = sender.may("review")
    identity = offer.recipient.in_reply_to if offer else None
    # DSpace repeats the address that it called, and readers must not learn the token from it.
    text = body.decode().replace(token, MASK) if token else body.decode()
    number = await context.database.write(_keep, sender.name, identity, text, offer)
    location = own_address(request, f"{INBOX_PATH}{number}")
    return Response(status_code=201, headers={**_headers(request), "Location": location})


def _keep(
    tx: Connection, sender: str, offer_id: str | None, body: str, offer: PdfOffered | None
) -> int:
    identity = short_hash(sender, offer_id or body)
    row = {"sender": sender, "identity": identity, "body": body, "received_at": time.time()}
    if newly_inserted(tx, notifications.c.id, [row]) and offer:
        outbox.send(tx, [offer])
    return int(tx.execute(sa.select(notifications.c.id).filter_by(identity=identity)).scalar_one())


@router.get(INBOX_PATH)
@router.head(INBOX_PATH, include_in_schema=False)
def list_notifications(
    request: Request,
    context: Ctx,
    caller: Reader,
    before: Annotated[int, Query(ge=1, le=LARGEST_ID)] = LARGEST_ID,
    limit: Limit = 1000,
) -> Response:
    """Newest first, under `ldp:contains`. A `Link` with `rel="next"` leads to older ones."""
    newest = sa.select(notifications.c.id).where(notifications.c.id < before)
    with context.database.reading() as connection:
        numbers = connection.scalars(newest.order_by(notifications.c.id.desc()).limit(limit)).all()
    inbox, headers = own_address(request, INBOX_PATH), _headers(request)
    if len(numbers) == limit:
        headers["Link"] += f', <{inbox}?before={numbers[-1]}&limit={limit}>; rel="next"'
    listing = {
        "@context": {"contains": {"@id": f"{LDP}contains", "@type": "@id"}},
        "@id": inbox,
        "@type": f"{LDP}Container",
        "contains": [f"{inbox}{number}" for number in numbers],
    }
    return _linked_data(request, listing, headers)


@router.get(INBOX_PATH + "{number}")
def read_notification(request: Request, context: Ctx, caller: Reader, number: Id) -> Response:
    """As it was received, but for the sender's token."""
    with context.database.reading() as connection:
        body = connection.scalar(sa.select(notifications.c.body).filter_by(id=number))
    if body is None:
        raise NotFound(f"There is no notification {number}")
    return _linked_data(request, msgspec.Raw(body), {})
