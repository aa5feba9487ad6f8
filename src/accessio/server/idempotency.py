"""`Idempotency-Key`: a call that is sent again gets its first answer, and is not done again."""

import hashlib
import hmac
import re
import secrets
import time
from contextlib import suppress
from typing import Any

import msgspec
import sqlalchemy as sa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from fastapi import Request
from sqlalchemy import Connection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accessio.server.error_answers import error_response
from accessio.server.tables import KEPT_SECONDS
from accessio.server.tables import idempotent_calls as calls
from accessio.shared.api.tokens import holder_of
from accessio.shared.api.web import API, bearer_token
from accessio.shared.db.database import Database
from accessio.shared.db.upsert import newly_inserted
from accessio.shared.errors import AccessioError, BadInput, Conflict, Unavailable

_WRITING = frozenset(("POST", "PUT", "PATCH", "DELETE"))
_NONCE_BYTES = 12
_KEY_PATTERN = "^[ -~]{1,255}$"
_KEY_PARAMETER = {
    "name": "Idempotency-Key",
    "in": "header",
    "required": False,
    "description": "A new random value for each call. For 24 hours, a repeat of a call that "
    "succeeded gets the same answer, with `Idempotent-Replayed: true`, and is not done again.",
    "schema": {"type": "string", "pattern": _KEY_PATTERN},
}


class InProgress(Conflict):
    code = "in_progress"


class KeyReused(BadInput):
    code = "key_reused"


class _Answer(msgspec.Struct):
    target: str
    sent_digest: bytes | None = None  # of the request's body, if the route read it
    sent_bytes: int = 0
    status: int = 500
    headers: list[tuple[bytes, bytes]] = []
    body: bytes = b""


class Idempotency:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") in _WRITING:
            for name, value in scope["headers"]:
                if name == b"idempotency-key" and scope["path"].startswith(f"{API}/"):
                    request = Request(scope, receive)
                    try:
                        return await self._once(request, value, send)
                    except AccessioError as error:
                        response = await error_response(request, error)
                        return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _once(self, request: Request, key: bytes, send: Send) -> None:
        database: Database = request.app.state.context.database
        token = bearer_token(request) or request.query_params.get("token")
        # A stranger must not make us write, nor a revoked token be answered.
        if not token or await database.read(holder_of, token) is None:
            return await self._app(request.scope, request.receive, send)
        if not re.fullmatch(_KEY_PATTERN.encode(), key):
            raise BadInput("An Idempotency-Key has 1 to 255 printable ASCII characters")
        # The database has neither the token nor the key, so it cannot open what it keeps.
        secret = hmac.digest(token.encode(), key, "sha256")
        call_id = hashlib.sha256(secret).hexdigest()
        target = f"{request.method} {request.scope['path']!r} {request.scope['query_string']!r}"
        if kept := await database.write(_claim, call_id):
            answer = _decrypt(secret, kept)
            if answer.target != target or not await _has_same_body(request, answer):
                raise KeyReused("This Idempotency-Key was used for another call. Make a new one.")
            answer.headers.append((b"idempotent-replayed", b"true"))
        else:
            answer = _Answer(target)
            try:
                await self._record(request, answer)
            finally:
                # Only a success is kept, so a call that was refused can be mended and sent again.
                sealed = _encrypt(secret, answer) if answer.status < 400 else None
                with suppress(Unavailable):
                    await database.write(_keep_answer, call_id, sealed)
        await send(
            {"type": "http.response.start", "status": answer.status, "headers": answer.headers}
        )
        return await send({"type": "http.response.body", "body": answer.body})

    async def _record(self, request: Request, answer: _Answer) -> None:
        digest, pieces = hashlib.sha256(), []

        async def receive() -> Message:
            message = await request.receive()
            if message["type"] == "http.request":
                digest.update(body := message.get("body", b""))
                answer.sent_bytes += len(body)
                answer.sent_digest = None if message.get("more_body") else digest.digest()
            return message

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                answer.status, answer.headers = message["status"], list(message.get("headers", ()))
            pieces.append(message.get("body", b""))

        await self._app(request.scope, receive, send)
        answer.body = b"".join(pieces)


def with_key_described(description: dict[str, Any]) -> dict[str, Any]:
    """Adds the header to an OpenAPI description, since no route declares it."""
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            is_covered = method.upper() in _WRITING and path.startswith(f"{API}/")
            if is_covered and _KEY_PARAMETER not in operation.setdefault("parameters", []):
                operation["parameters"].append(_KEY_PARAMETER)
    return description


async def _has_same_body(request: Request, answer: _Answer) -> bool:
    if answer.sent_digest is None:
        return True
    digest, size = hashlib.sha256(), 0
    while (message := await request.receive())["type"] == "http.request":
        digest.update(body := message.get("body", b""))
        if (size := size + len(body)) > answer.sent_bytes or not message.get("more_body"):
            break
    return digest.digest() == answer.sent_digest


def _claim(tx: Connection, call_id: str) -> bytes | None:
    """The earlier answer, or None if this call is the first."""
    now = time.time()
    tx.execute(calls.delete().where(calls.c.expires_at < now))
    if newly_inserted(tx, calls.c.id, [{"id": call_id, "expires_at": now + KEPT_SECONDS}]):
        return None
    kept: bytes | None = tx.scalar(sa.select(calls.c.answer).filter_by(id=call_id))
    if kept is None:
        raise InProgress(
            "A call with this Idempotency-Key is under way, or the server stopped during it. "
            "Try again shortly. If this stays, look at what it did before using a new key."
        )
    return kept


def _keep_answer(tx: Connection, call_id: str, answer: bytes | None) -> None:
    ours = calls.c.id == call_id
    tx.execute(
        calls.update().where(ours).values(answer=answer) if answer else calls.delete().where(ours)
    )


def _encrypt(secret: bytes, answer: _Answer) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(secret).encrypt(nonce, msgspec.msgpack.encode(answer), None)


def _decrypt(secret: bytes, kept: bytes) -> _Answer:
    plain = AESGCM(secret).decrypt(kept[:_NONCE_BYTES], kept[_NONCE_BYTES:], None)
    return msgspec.msgpack.decode(plain, type=_Answer)
