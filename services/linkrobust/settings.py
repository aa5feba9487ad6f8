"""How links are archived, watched and announced."""

from typing import Annotated, Literal

from msgspec import Meta

from accessio.shared.errors import BadInput
from accessio.shared.processes.backoff import backoff
from accessio.shared.settings import FromEnvironment, Settings

DAY = 86_400
_Address = Annotated[str, Meta(pattern=r"^https?://[^\s/]\S*$")]

_Addresses = Annotated[str, Meta(pattern=r"^(https?://[^\s,]+([\s,]+|$))*$")]


class LinkSettings(FromEnvironment, frozen=True, kw_only=True):
    snapshot_reuse_days: Annotated[float, Meta(ge=0)] = 7
    snapshot_browser: Literal["auto", "always", "never"] = "auto"
    link_check_days: Annotated[float, Meta(ge=0)] = 30
    link_retry_seconds: Annotated[float, Meta(gt=0)] = 60
    save_page_now_key: Annotated[str, Meta(pattern=r"^[!-9;-~]+:[!-~]+$")] | None = None
    save_page_now_url: _Address = "https://web.archive.org"
    save_page_now_per_minute: Annotated[float, Meta(gt=0)] = 6
    save_page_now_per_day: Annotated[int, Meta(ge=1)] = 30_000
    memento_timegate: _Address | None = None
    ldn_targets: _Addresses = ""
    ldn_inboxes: _Addresses = ""
    ldn_context: Literal["inline", "linked"] = "inline"

    def check_against(self, common: Settings) -> None:
        if (self.ldn_targets or self.ldn_inboxes) and not common.public_url:
            raise BadInput(
                "Bad setting: ACCESSIO_LDN_TARGETS and ACCESSIO_LDN_INBOXES "
                "need ACCESSIO_PUBLIC_URL"
            )

    def retry_delay(self, tries: int, error: object = None) -> float | None:
        """Seconds until the try after `tries` failed ones: by default over some 26 hours."""
        return backoff([self.link_retry_seconds * 6.0**n for n in range(5)], tries, error)
