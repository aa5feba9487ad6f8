"""What a request says of its sender, and of the address at which it reached us."""

from fastapi import Request
from fastapi.security.utils import get_authorization_scheme_param


def bearer_token(request: Request) -> str | None:
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    return token if scheme.lower() == "bearer" else None


def own_address(request: Request, path: str) -> str:
    """For an answer to this request only. What lasts or leaves needs `Settings.public`."""
    public: str | None = request.app.state.context.settings.public(path)
    return public or f"{request.base_url}{path[1:]}"
