"""The dashboard's settings."""

from typing import Annotated

import msgspec

from accessio.shared.settings import FromEnvironment


class DashboardSettings(FromEnvironment, frozen=True, kw_only=True):
    # Where the other services answer, when the dashboard runs without them.
    api_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/]")] | None = None
