"""Why a fetch failed."""

from typing import TYPE_CHECKING, Literal

from accessio.shared.errors import AccessioError

if TYPE_CHECKING:
    from accessio.shared.fetching.exchange import Response

Cause = Literal[
    "url", "refused", "dns", "connect", "tls", "lost", "timeout", "size", "encoding",
    "redirects", "status", "busy",
]  # fmt: skip


class FetchError(AccessioError):
    """The message is for staff and holds no secret. `transient`: a later try may succeed."""

    code = "fetch_failed"

    def __init__(
        self,
        message: str,
        cause: Cause = "lost",
        *,
        transient: bool = False,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.transient = transient
        self.status = status
        self.retry_after = retry_after
        # What had arrived when a request for wire bytes broke off.
        self.partial: Response | None = None

    @property
    def passing(self) -> bool:
        """The name under which the first version documented `transient`."""
        return self.transient


class HostBusy(FetchError):
    """The host asked for a long pause, so nothing was sent. Try again in `retry_after` seconds."""

    retry_after: float


def readable_size(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 1024:
            return f"{size:.4g} {unit}"
        size /= 1024
    return f"{size:.4g} TB"
