"""What is believed of a provider, and of the settings."""

import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

from accessio.services.dashboard.accounts import oidc
from accessio.services.dashboard.accounts.campus_settings import OidcSettings
from accessio.shared.errors import BadInput
from accessio.shared.settings import Settings
from tests.support.site import Reply


@pytest.mark.anyio
async def test_only_a_sound_token_is_believed(site):
    key, attempt = ECKey.generate_key(auto_kid=True), oidc.Attempt("/")
    campus = OidcSettings(oidc_issuer=site.origin, oidc_client_id="us", oidc_client_secret="s")
    endpoints = {name: site.url(f"/{name}") for name in ("token_endpoint", "jwks_uri")}
    provider = {"issuer": site.origin, "authorization_endpoint": site.url(), **endpoints}
    site["/.well-known/openid-configuration"] = json.dumps(provider)
    site["/jwks_uri"] = json.dumps(KeySet([key]).as_dict(private=False))
    sound = {"iss": site.origin, "sub": "p", "aud": "us", "nonce": attempt.nonce}
    sound |= {"iat": int(time.time()), "exp": int(time.time()) + 60}

    def claims(signer=key, **changes):
        token = jwt.encode({"alg": "ES256", "kid": key.kid}, sound | changes, signer)
        site["/token_endpoint"] = json.dumps({"id_token": token, "access_token": "a"})
        return oidc.claims_for(campus, attempt, site.url(), "code")

    assert await claims() == sound
    other = {"signer": ECKey.generate_key()}
    for fault in (
        {"iss": "https://other.example"},
        {"aud": "b"},
        {"nonce": "n"},
        {"exp": 1},
        other,
    ):
        with pytest.raises(oidc.ProviderFault, match="not valid"):
            await claims(**fault)
    site["/token_endpoint"] = Reply('{"error": "invalid_client"}', 401)
    with pytest.raises(oidc.ProviderFault, match="id and secret"):
        await oidc.claims_for(campus, attempt, site.url(), "code")


def test_settings_that_could_not_work_are_named():
    whole = {"oidc_issuer": "https://id.example", "oidc_client_id": "a", "oidc_client_secret": "s"}
    whole |= {"oidc_viewers": "staff", "oidc_groups_claim": "realm_access.roles"}
    common, campus = Settings(public_url="https://library.example"), OidcSettings(**whole)
    campus.check_against(common)
    assert campus.role_of(campus.groups_in({"realm_access": {"roles": ["staff"]}})) == "viewer"
    assert campus.role_of([""]) is None
    for name, value in {"issuer": "http://id.example", "client_secret": "", "viewers": ";"}.items():
        with pytest.raises(BadInput, match="ACCESSIO_OIDC_"):
            OidcSettings(**whole | {f"oidc_{name}": value}).check_against(common)
