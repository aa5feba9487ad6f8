"""The settings of campus sign-in, and the role that they give a person."""

from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlsplit

from accessio.shared.api.tokens import Role
from accessio.shared.errors import BadInput
from accessio.shared.settings import FromEnvironment, Settings


class OidcSettings(FromEnvironment, frozen=True, kw_only=True):
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    oidc_scopes: str = ""
    oidc_groups_claim: str = "groups"
    # Parted by semicolons, since a directory's names hold commas and spaces.
    oidc_administrators: str = ""
    oidc_reviewers: str = ""
    oidc_viewers: str = ""

    def check_against(self, common: Settings) -> None:
        if not (self.oidc_issuer or self.oidc_client_id):
            return
        groups = self.oidc_administrators + self.oidc_reviewers + self.oidc_viewers
        needed = {
            "OIDC_ISSUER": self.oidc_issuer,
            "OIDC_CLIENT_ID": self.oidc_client_id,
            "OIDC_CLIENT_SECRET": self.oidc_client_secret,
            "PUBLIC_URL": common.public_url,
            "OIDC_REVIEWERS, or the groups of another role": groups.strip("; "),
        }
        for name in (name for name, value in needed.items() if not value):
            raise BadInput(f"Bad setting: campus sign-in also needs ACCESSIO_{name}")
        if not is_protected(self.oidc_issuer):
            raise BadInput("Bad setting: ACCESSIO_OIDC_ISSUER must begin with https://")

    def groups_in(self, claims: Mapping[str, Any]) -> list[str] | None:
        """None where the claim is missing. A dotted name may be a path, as Keycloak's are."""
        found: Any = claims.get(self.oidc_groups_claim)
        if found is None:
            found = claims
            for step in self.oidc_groups_claim.split("."):
                found = found.get(step) if isinstance(found, Mapping) else None
        if found is None:
            return None
        return [str(group) for group in (found if isinstance(found, list) else [found])]

    def role_of(self, groups: Collection[str]) -> Role | None:
        """The highest that any of the groups gives."""
        ranked: dict[Role, str] = {
            "administrator": self.oidc_administrators,
            "reviewer": self.oidc_reviewers,
            "viewer": self.oidc_viewers,
        }
        for role, listed in ranked.items():
            if any(name and name in groups for name in map(str.strip, listed.split(";"))):
                return role
        return None


def is_protected(url: str) -> bool:
    """By TLS, or by never leaving this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
    return is_local or (parts.scheme == "https" and bool(parts.hostname))
