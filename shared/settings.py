"""Settings. A field `name` of any settings group is the variable `ACCESSIO_NAME`."""

import os
import re
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, cast
from urllib.parse import urlsplit

import msgspec

from accessio import __version__
from accessio.shared.errors import BadInput
from accessio.shared.text.decoding import is_utf8

USER_AGENT = f"Mozilla/5.0 (compatible; Accessio/{__version__})"
CHILD_MEMORY_MB = 2048


class FromEnvironment(msgspec.Struct, frozen=True, kw_only=True):
    """A group of settings. A service keeps its own group beside its code.

    Not pydantic-settings, whose import would add 0.3 s to every command.
    """

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Read the environment; a flag that is not None wins over its variable."""
        values: dict[str, Any] = {}
        for name in cls.__struct_fields__:
            if flags.get(name) is not None:
                values[name] = flags[name]
            elif text := os.environ.get(f"ACCESSIO_{name.upper()}", "").strip():
                if not (is_utf8(text) or name == "data" or os.path.lexists(text)):
                    raise BadInput(f"Bad setting: ACCESSIO_{name.upper()} is not UTF-8 text")
                values[name] = text
        try:
            return msgspec.convert(values, cls, strict=False)
        except msgspec.ValidationError as error:
            cause = re.sub(r"`\$\.(\w+)`", lambda m: f"ACCESSIO_{m[1].upper()}", str(error))
            raise BadInput(f"Bad setting: {cause}") from None

    def check_against(self, common: "Settings") -> None:
        """Raise `BadInput` if the group needs something that the common settings lack."""

    def __repr__(self) -> str:
        # Values can hold passwords.
        return f"<{type(self).__name__}>"


Group = TypeVar("Group", bound=FromEnvironment)


class Settings(FromEnvironment, frozen=True, kw_only=True, dict=True):
    """What every service reads. A process loads it once, and passes it to all that need it."""

    data: str = "accessio-data"
    database_url: str | None = None
    broker_url: Annotated[str, msgspec.Meta(pattern="^amqps?://")] | None = None
    store_url: Annotated[str, msgspec.Meta(pattern="^(file|s3)://")] | None = None
    public_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/]")] | None = None
    allow_networks: str = ""
    # None leaves the choice to the job: harvests may go faster than the rest.
    host_connections: Annotated[int, msgspec.Meta(ge=1)] | None = None
    host_rate: Annotated[float, msgspec.Meta(ge=0)] | None = None
    lease_seconds: Annotated[float, msgspec.Meta(ge=1)] = 20
    user_agent: str = USER_AGENT
    chromium: str | None = None
    browser_sandbox: Literal["auto", "on", "off"] = "auto"
    browser_pages: Annotated[int, msgspec.Meta(ge=1)] = 4
    child_processes: Annotated[int, msgspec.Meta(ge=1)] | None = None
    child_memory_mb: Annotated[int, msgspec.Meta(ge=64, le=1 << 30)] = CHILD_MEMORY_MB
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    def __post_init__(self) -> None:
        allowed_networks(self.allow_networks)
        if self.public_url and not _is_base_address(self.public_url):
            raise BadInput(
                "Bad setting: ACCESSIO_PUBLIC_URL takes an address such as https://library.example"
            )

    def of(self, group: type[Group]) -> Group:
        """A service's own settings. A bad value raises when they are first asked for."""
        if group not in self._groups:
            loaded = group.load()
            loaded.check_against(self)
            self._groups[group] = loaded
        return cast(Group, self._groups[group])

    @cached_property
    def _groups(self) -> dict[type[FromEnvironment], FromEnvironment]:
        return {}

    @property
    def data_folder(self) -> Path:
        return Path(self.data).expanduser().absolute()

    def public(self, path: str) -> str | None:
        """The address at which others reach `path`, if this installation has one."""
        return self.public_url.rstrip("/") + path if self.public_url else None


def _is_base_address(url: str) -> bool:
    try:
        return urlsplit(url).port != 0 and not re.search("[?#]", url)
    except ValueError:
        return False


def allowed_networks(text: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(word, strict=False) for word in text.replace(",", " ").split()]
    except ValueError as error:
        raise BadInput(
            f"Bad setting: ACCESSIO_ALLOW_NETWORKS takes ranges such as 10.1.0.0/16; {error}."
        ) from None
