"""OpenID Connect's code flow with PKCE. Authlib and joserfc build the requests and judge the token.

The provider is the operator's setting, as the mail server is, so it may be on a private network.
"""

import secrets
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx
import msgspec
from msgspec import Struct, field

from accessio.services.dashboard.accounts.campus_settings import OidcSettings, is_protected
from accessio.shared.errors import AccessioError

T = TypeVar("T")

SECONDS = 15
CLOCK_LEEWAY = 120
# Only those with public keys: the client's secret must not be enough to make a token.
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]


class ProviderFault(AccessioError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Campus sign-in is not working: {cause}. A local account still works.")


def _random() -> str:
    return secrets.token_urlsafe(32)


class Attempt(Struct, frozen=True):
    """Kept by the browser that began it, so that no other can finish it."""

    next: str
    state: str = field(default_factory=_random)
    nonce: str = field(default_factory=_random)
    verifier: str = field(default_factory=_random)


class _Provider(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    scopes_supported: list[str] = []
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class _Tokens(Struct):
    id_token: str
    access_token: str


class _Refusal(Struct):
    error: str


async def sign_in_address(campus: OidcSettings, attempt: Attempt, return_to: str) -> str:
    from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
    from authlib.oauth2.rfc7636 import create_s256_code_challenge

    async with httpx.AsyncClient(timeout=SECONDS) as client:
        provider = await _discover(client, campus)
    usual = ["profile", "email"] + ["groups"] * ("groups" in provider.scopes_supported)
    scopes = dict.fromkeys(["openid", *(campus.oidc_scopes.replace(",", " ").split() or usual)])
    return prepare_grant_uri(
        provider.authorization_endpoint,
        campus.oidc_client_id,
        "code",
        redirect_uri=return_to,
        scope=" ".join(scopes),
        state=attempt.state,
        nonce=attempt.nonce,
        code_challenge=create_s256_code_challenge(attempt.verifier),
        code_challenge_method="S256",
    )


async def claims_for(
    campus: OidcSettings, attempt: Attempt, return_to: str, code: str
) -> dict[str, Any]:
    """Of the ID token, with what the provider tells only when asked."""
    async with httpx.AsyncClient(timeout=SECONDS) as client:
        provider = await _discover(client, campus)
        grant = {"grant_type": "authorization_code", "code": code, "redirect_uri": return_to}
        tokens = await _redeem(
            client, campus, provider, grant | {"code_verifier": attempt.verifier}
        )
        keys = await _ask(client, dict[str, Any], "GET", provider.jwks_uri)
        claims = _verified(campus, provider, tokens, keys, attempt.nonce)
        is_whole = "preferred_username" in claims and campus.groups_in(claims) is not None
        if is_whole or not provider.userinfo_endpoint:
            return claims
        bearer = {"Authorization": f"Bearer {tokens.access_token}"}
        more = await _ask(client, dict[str, Any], "GET", provider.userinfo_endpoint, headers=bearer)
    if more.get("sub") != claims["sub"]:
        raise ProviderFault("the provider described another person than the one who signed in")
    return more | claims


async def _discover(client: httpx.AsyncClient, campus: OidcSettings) -> _Provider:
    issuer = campus.oidc_issuer.rstrip("/")
    provider = await _ask(client, _Provider, "GET", f"{issuer}/.well-known/openid-configuration")
    if provider.issuer.rstrip("/") != issuer:
        raise ProviderFault(f"ACCESSIO_OIDC_ISSUER should be {provider.issuer:.200}")
    return provider


async def _redeem(
    client: httpx.AsyncClient, campus: OidcSettings, provider: _Provider, grant: dict[str, str]
) -> _Tokens:
    from authlib.oauth2.auth import ClientAuth

    takes_basic = "client_secret_basic" in provider.token_endpoint_auth_methods_supported
    method = "client_secret_basic" if takes_basic else "client_secret_post"
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    auth = ClientAuth(campus.oidc_client_id, campus.oidc_client_secret, method)
    url, headers, body = auth.prepare("POST", provider.token_endpoint, form, urlencode(grant))
    return await _ask(client, _Tokens, "POST", url, headers=headers, content=body)


def _verified(
    campus: OidcSettings, provider: _Provider, tokens: _Tokens, keys: Any, nonce: str
) -> dict[str, Any]:
    from authlib.oidc.core import CodeIDToken
    from joserfc import jwt
    from joserfc.errors import JoseError
    from joserfc.jwk import KeySet
    from joserfc.jws import JWSRegistry

    ours = {"client_id": campus.oidc_client_id, "nonce": nonce, "access_token": tokens.access_token}
    try:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        token = jwt.decode(tokens.id_token, KeySet.import_key_set(keys), registry=registry)
        claims = CodeIDToken(token.claims, token.header, {"iss": {"value": provider.issuer}}, ours)
        claims.validate(leeway=CLOCK_LEEWAY)
    except (JoseError, ValueError, KeyError) as fault:
        raise ProviderFault(f"the provider's ID token is not valid ({fault})") from None
    return dict(claims)


async def _ask(client: httpx.AsyncClient, shape: type[T], method: str, url: str, **parts: Any) -> T:
    if not is_protected(url):
        raise ProviderFault("the provider names an address that is not https")
    try:
        answer = await client.request(method, url, **parts)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ProviderFault(f"the provider cannot be reached ({error!r:.200})") from None
    try:
        if answer.is_success:
            return msgspec.json.decode(answer.content, type=shape)
        said = msgspec.json.decode(answer.content, type=_Refusal).error
    except msgspec.DecodeError:
        said = f"HTTP {answer.status_code}, and not as OpenID Connect has it"
    hint = "; check the client's id and secret" * (
        said in ("invalid_client", "unauthorized_client")
    )
    raise ProviderFault(f"the provider answered {said:.200}{hint}")
