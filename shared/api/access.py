"""Who is calling the API. A route names its caller as `Reader`, `Reviewer`, `Pusher` or `Admin`."""

import time
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from accessio.shared.api.tokens import SESSION_PREFIX, Caller, Scope, holder_of
from accessio.shared.errors import BadInput

# How long a revoked token may still be honoured, for sparing each call a query.
REMEMBER_SECONDS = 1.0
SESSION_COOKIE = "accessio_session"

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


class NotSignedIn(BadInput):
    code = "unauthorized"
    http_status = 401


class Forbidden(BadInput):
    code = "forbidden"
    http_status = 403


async def authorize(request: Request, token: str | None, scope: Scope) -> Caller:
    if not token and request.method in ("GET", "HEAD"):
        # So that the dashboard can link to files. A change needs the header, which no other
        # site can make a browser send.
        token = request.cookies.get(SESSION_COOKIE)
    caller = await identify(request, token)
    if not caller.may(scope):
        raise Forbidden(f"This needs the scope `{scope}`")
    return caller


async def identify(request: Request, token: str | None) -> Caller:
    if not token:
        raise NotSignedIn("Send an API token as `Authorization: Bearer TOKEN`")
    remembered: dict[str, tuple[Caller, float]] = request.app.state.callers
    caller, until = remembered.get(token) or (None, 0.0)
    if caller is None or until < time.monotonic():
        caller = await request.app.state.context.database.read(holder_of, token)
        if caller is None:
            remembered.pop(token, None)
            raise NotSignedIn(
                "This API token is unknown or has been revoked, or its maker is switched off"
            )
        if not token.startswith(SESSION_PREFIX):
            remembered[token] = (caller, time.monotonic() + REMEMBER_SECONDS)
    return caller


def _requires(scope: Scope) -> Any:
    async def caller(request: Request, bearer: _Bearer) -> Caller:
        return await authorize(request, bearer.credentials if bearer else None, scope)

    return Depends(caller)


Reader = Annotated[Caller, _requires("read")]
Reviewer = Annotated[Caller, _requires("review")]
Pusher = Annotated[Caller, _requires("push")]
Admin = Annotated[Caller, _requires("admin")]
