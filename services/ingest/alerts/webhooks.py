"""Calls a subscriber's address, signed as the Standard Webhooks specification has it."""

import asyncio
import base64
import hmac
import secrets
import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec

from accessio.shared.fetching import FetchError

if TYPE_CHECKING:
    import httpx

SECONDS = 15
_SECRET_PREFIX = "whsec_"


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def body_of(event: str, at: float, data: dict[str, Any]) -> bytes:
    times = {name: _iso(t) for name, t in data.items() if name.endswith("_at") and t}
    return msgspec.json.encode({"type": event, "timestamp": _iso(at), "data": data | times})


async def call(client: "httpx.AsyncClient", url: str, secret: str, key: str, body: bytes) -> int:
    """Returns the status. Redirects are not followed, and no answer is a `FetchError`."""
    import httpx  # noqa: PLC0415 (most commands need none)

    sent_at = str(int(time.time()))
    signed = f"{key}.{sent_at}.".encode() + body
    signature = hmac.digest(base64.b64decode(secret.removeprefix(_SECRET_PREFIX)), signed, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": key,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        async with (
            asyncio.timeout(SECONDS),
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            # A short answer is read, so that the connection can be used again.
            if int(response.headers.get("content-length", 1 << 20)) < 1 << 16:
                async for _ in response.aiter_raw():
                    pass
            return response.status_code
    except (TimeoutError, httpx.TimeoutException):
        raise FetchError(f"The address did not answer in {SECONDS} seconds.", "timeout") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise FetchError(f"The address cannot be reached: {cause}.", "connect") from None


def _iso(at: float) -> datetime:
    return datetime.fromtimestamp(int(at), UTC)
