"""Finds an inbox and posts to it, as the LDN Recommendation has a sender do."""

from contextlib import suppress
from typing import Any

import httpx
import msgspec

from accessio.shared.api.linked_data import JSON_LD, LDP, TURTLE, read_graph
from accessio.shared.context import Context
from accessio.shared.errors import BadInput
from accessio.shared.fetching import FetchError, Request, redacted
from accessio.shared.fetching.exchange import TRANSIENT_STATUSES, parse_retry_after
from accessio.shared.fetching.urls import resolve
from accessio.shared.html.parsing import parse_html

INBOX = f"{LDP}inbox"
LARGEST_DESCRIPTION = 5 << 20


async def discover_inbox(context: Context, target: str) -> str:
    """Raises `FetchError`."""
    accept = {"Accept": f"{JSON_LD}, {TURTLE};q=0.9, text/html;q=0.5, */*;q=0.1"}
    # A header speaks of the whole resource, and so not of a fragment's subject.
    whole = "#" not in target
    # HEAD first, since the target may be a large PDF.
    for method in ("HEAD", "GET") if whole else ("GET",):
        response = await context.fetcher.fetch(
            Request(target, method, accept, max_bytes=LARGEST_DESCRIPTION)
        )
        inbox = _in_header(response.headers.get("link", "")) if whole else None
        if not inbox and method == "GET":
            body = response.raise_for_status().content
            inbox = await context.pool.call(
                _in_body, body, response.media_type, response.url, target
            )
        if inbox and (address := resolve(inbox, response.url)):
            return address
    raise FetchError(f"{redacted(target)} advertises no inbox.", "url")


def _in_header(header: str) -> str | None:
    links = httpx.Response(200, headers={b"Link": header.encode()}).links
    return next(
        (link["url"] for link in links.values() if INBOX in link.get("rel", "").split()), None
    )


def _in_body(body: bytes, media_type: str, base: str, target: str) -> str | None:
    from rdflib import URIRef

    descriptions = [(body, TURTLE if media_type == TURTLE else JSON_LD)]
    if "html" in media_type:
        root = parse_html(body)
        for node in root.css("[rel][href], [property][href], [rel][resource]"):
            relations = f"{node.attrs.get('rel')} {node.attrs.get('property')}".split()
            if {INBOX, "ldp:inbox"} & set(relations) and "#" not in target:
                return node.attrs.get("href") or node.attrs.get("resource")
        descriptions = [(n.text().encode(), JSON_LD) for n in root.css(f'script[type="{JSON_LD}"]')]
    subjects = (target, base + "".join(target.partition("#")[1:]))
    for description, kind in descriptions:
        with suppress(BadInput):
            graph = read_graph(description, kind, base)
            for subject in subjects:
                if inbox := graph.value(URIRef(subject), URIRef(INBOX)):
                    return str(inbox)
    return None


async def post(context: Context, inbox: str, activity: dict[str, Any]) -> tuple[int, str | None]:
    """The status, and where the receiver keeps the notification. Raises `FetchError`."""
    body, media_type, address = msgspec.json.encode(activity), JSON_LD, inbox
    try:
        async with context.fetcher.client() as client:
            for _ in range(5):
                request = client.stream(
                    "POST", address, content=body, headers={"Content-Type": media_type}
                )
                async with context.fetcher.turn(address), request as answer:
                    status, headers = answer.status_code, answer.headers
                location = resolve(headers["location"], address) if "location" in headers else None
                if status in (301, 307, 308) and location:
                    address = location
                elif (
                    status == 415
                    and media_type == JSON_LD
                    and TURTLE in headers.get("accept-post", "")
                ):
                    graph = read_graph(body, JSON_LD, address)
                    body, media_type = graph.serialize(format="turtle", encoding="utf-8"), TURTLE
                else:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise FetchError(
            f"{redacted(inbox)} gave no answer ({type(error).__name__}).", transient=True
        ) from None
    if 200 <= status < 300:
        return status, location
    raise FetchError(
        f"{redacted(inbox)} answered HTTP {status}.",
        "status",
        transient=status in TRANSIENT_STATUSES,
        retry_after=parse_retry_after(headers.get("retry-after")),
    )
