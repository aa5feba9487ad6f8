"""In whose name the public pages appear, and how their records are cited."""

from typing import Annotated
from urllib.parse import urlsplit

import msgspec

from accessio.shared.errors import BadInput
from accessio.shared.settings import FromEnvironment, Settings

_XML_LINE = r"^[^\x00-\x1f\ufffe\uffff]+$"
_BETANUMERIC = "[0-9bcdfghjkmnpqrstvwxz]"


class PublicSettings(FromEnvironment, frozen=True, kw_only=True):
    repository_name: Annotated[str, msgspec.Meta(pattern=_XML_LINE)] | None = None
    ark_naan: Annotated[str, msgspec.Meta(pattern=f"^{_BETANUMERIC}{{5,16}}$")] | None = None
    ark_shoulder: Annotated[str, msgspec.Meta(pattern=f"^{_BETANUMERIC}{{1,16}}$")] = "x1"
    persistent_url: Annotated[str, msgspec.Meta(pattern=r'^https?://[^\s<>"]+$')] | None = None
    public_register: bool = False
    feeds_dpla: bool = False

    def check_against(self, common: Settings) -> None:
        pattern = self.persistent_url
        if pattern and "{id}" not in pattern and "{ark}" not in pattern:
            raise BadInput(
                "Bad setting: ACCESSIO_PERSISTENT_URL needs {id} or {ark}, "
                "as in https://purl.library.example/documents/{id}"
            )
        if pattern and "{ark}" in pattern and not self.ark_naan:
            raise BadInput("Bad setting: {ark} in ACCESSIO_PERSISTENT_URL needs ACCESSIO_ARK_NAAN")


def library_name(settings: Settings) -> str:
    host = urlsplit(settings.public_url or "").hostname
    return settings.of(PublicSettings).repository_name or host or "Accessio"
