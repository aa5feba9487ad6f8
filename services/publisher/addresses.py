"""Where the publisher's documents are, and in whose name they appear."""

import re
from functools import cached_property
from typing import Annotated
from urllib.parse import quote, urlsplit

import msgspec

from accessio.shared.public.arks import ark_of
from accessio.shared.public.links import ROOT, public_link, record_path
from accessio.shared.public.settings import PublicSettings, library_name
from accessio.shared.settings import FromEnvironment, Settings

EVERYTHING = ""  # the scope that covers all sources
_DOMAIN = r"[a-zA-Z][a-zA-Z0-9-]*(\.[a-zA-Z][a-zA-Z0-9-]*)+"


class PublisherSettings(FromEnvironment, frozen=True, kw_only=True):
    admin_email: Annotated[str, msgspec.Meta(pattern=r"^\S+@(\S+\.)+\S+$")] | None = None
    oai_namespace: Annotated[str, msgspec.Meta(pattern=f"^{_DOMAIN}$")] | None = None


class Addresses:
    """Every address here is safe to put in XML or a header as it is."""

    def __init__(self, base: str, settings: Settings) -> None:
        self._settings = settings.of(PublisherSettings)
        self._common = settings
        self.name = library_name(settings)
        self.base = quote(base.rstrip("/"), safe=":/[]%")
        self.records = f"{self.base}{ROOT}/records/"
        self.description = f"{self.base}/.well-known/resourcesync"
        self.oai = f"{self.base}/oai"
        self.about = f"{self.base}{ROOT}/"
        self._public_host = urlsplit(settings.public_url or "").hostname or ""

    def record(self, record_id: int, version: int | None = None) -> str:
        return self.base + record_path(record_id, version)

    def link(self, record_id: int, version: int | None = None) -> str:
        """The one to cite. A library's own pattern may still need escaping."""
        return public_link(self._common, record_id, version=version, base=self.base)

    def identifiers(self, record_id: int) -> dict[str, str]:
        """Those that the library gives its records, by their type in MODS."""
        own = self._common.of(PublicSettings)
        given = {"ark": ark_of(own, record_id), "uri": own.persistent_url and self.link(record_id)}
        return {kind: value for kind, value in given.items() if value}

    def document(self, scope: str, name: str, part: int | None = None) -> str:
        folder = f"/sources/{scope}" if scope else ""
        return f"{self.base}{ROOT}{folder}/{name}{'' if part is None else f'-{part}'}.xml"

    def package(self, package_id: int, moment: int) -> str:
        return f"{self.base}{ROOT}/dumps/{package_id}-{moment}.zip"

    @cached_property
    def namespace(self) -> str:
        """Of OAI identifiers. It never follows the request, since they must not change."""
        own = self._public_host if re.fullmatch(_DOMAIN, self._public_host) else "accessio.invalid"
        return self._settings.oai_namespace or own

    @property
    def admin_email(self) -> str:
        return self._settings.admin_email or f"postmaster@{self.namespace}"

    def identifier(self, record_id: int) -> str:
        return f"oai:{self.namespace}:{record_id}"


def lasting(settings: Settings) -> Addresses | None:
    """Those that are written into records, which never follow a request."""
    return Addresses(settings.public_url, settings) if settings.public_url else None
