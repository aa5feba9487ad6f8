"""Outside archives: the Internet Archive's Save Page Now, and any Memento TimeGate."""

import re
import time
from datetime import UTC, datetime
from email.utils import format_datetime, parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
from sqlalchemy import Connection

from accessio.services.linkrobust.settings import DAY, LinkSettings
from accessio.services.linkrobust.tables import archive_turns
from accessio.shared.db.upsert import insert_missing
from accessio.shared.errors import AccessioError
from accessio.shared.fetching import Fetcher, FetchError, Request
from accessio.shared.fetching.exchange import parse_retry_after

_TRY_LATER = {
    "user-session-limit", "too-many-requests", "no-browsers-available", "cannot-fetch",
    "job-failed", "internal-server-error", "celery", "proxy-error", "capture-location-error",
    "browsing-timeout",
}  # fmt: skip


class Memento(NamedTuple):
    url: str
    at: float


class ArchiveRefused(AccessioError):
    def __init__(self, reason: str, *, transient: bool = False, wait: float | None = None) -> None:
        super().__init__(f"The Internet Archive took no snapshot: {reason}.")
        self.transient = transient
        self.wait = wait


async def nearest_memento(fetcher: Fetcher, timegate: str, url: str, when: float) -> Memento | None:
    """None also where the nearest is the memento of an error page."""
    wanted = format_datetime(datetime.fromtimestamp(when, UTC), usegmt=True)
    gate = f"{timegate.rstrip('/')}/{url.partition('#')[0]}"
    try:
        found = await fetcher.fetch(Request(gate, "HEAD", {"Accept-Datetime": wanted}, seconds=60))
        at = parsedate_to_datetime(found.headers.get("memento-datetime", ""))
    except (FetchError, ValueError):
        return None
    return Memento(found.url, at.replace(tzinfo=at.tzinfo or UTC).timestamp()) if found.ok else None


def take_turn(tx: Connection, settings: LinkSettings, now: float) -> float:
    """Zero if a page may be submitted now, which is then counted; else seconds to wait."""
    today = int(now // DAY)
    insert_missing(tx, archive_turns, [{"archive": "save", "next_at": 0, "day": today, "taken": 0}])
    turn = tx.execute(archive_turns.select().with_for_update()).one()
    taken = turn.taken if turn.day == today else 0
    if taken >= settings.save_page_now_per_day:
        return (today + 1) * DAY - now
    if turn.next_at > now:
        return float(turn.next_at - now)
    next_at = now + 60 / settings.save_page_now_per_minute
    tx.execute(archive_turns.update().values(next_at=next_at, day=today, taken=taken + 1))
    return 0


class SavePageNowClient:
    def __init__(self, fetcher: Fetcher, settings: LinkSettings) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._base = settings.save_page_now_url.rstrip("/")

    async def advance(self, url: str, job_id: str | None) -> Memento | str:
        """Submit `url`, or ask after its job. Gives the snapshot, or the job to wait for."""
        if job_id:
            reply = await self._call("GET", f"/save/status/{quote(job_id, safe='')}")
        else:
            within = int(self._settings.snapshot_reuse_days * DAY)
            form = {"url": url, "if_not_archived_within": within, "skip_first_archive": 1}
            reply = await self._call("POST", "/save", form)
        code = str(reply.get("status_ext", "")).removeprefix("error:")
        if reply.get("status") == "success":
            return self._snapshot(reply)
        if reply.get("status") != "error" and (job := job_id or reply.get("job_id")):
            return str(job)
        # Neither an error nor a job means that it has a recent snapshot.
        has_recent = reply.get("status") != "error" or code == "too-many-daily-captures"
        if has_recent and (
            recent := await nearest_memento(self._fetcher, f"{self._base}/web", url, time.time())
        ):
            return recent
        reason = f"{str(reply.get('message', ''))[:200].rstrip('.')} ({code or 'no job'})"
        if code.startswith(("max-daily-", "too-many-daily-")):
            raise ArchiveRefused(reason.strip(), transient=True, wait=DAY - time.time() % DAY)
        raise ArchiveRefused(reason.strip(), transient=code in _TRY_LATER or has_recent)

    def _snapshot(self, reply: dict[str, Any]) -> Memento:
        stamp, original = str(reply.get("timestamp")), str(reply.get("original_url"))
        if str(reply.get("http_status", 200))[0] in "45":
            raise ArchiveRefused(f"the page answered HTTP {str(reply['http_status'])[:3]}")
        try:
            at = datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        except ValueError:
            raise ArchiveRefused("its answer has no date", transient=True) from None
        return Memento(
            re.sub(r"[\x00-\x20]", "", f"{self._base}/web/{stamp}/{original}"), at.timestamp()
        )

    async def _call(
        self, method: str, path: str, form: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        key = self._settings.save_page_now_key
        headers = {"Authorization": f"LOW {key}", "Accept": "application/json"}
        try:
            async with self._fetcher.client(headers=headers) as client:
                answer = await client.request(method, self._base + path, data=form)
            if answer.status_code == 401:
                raise ArchiveRefused("it does not accept ACCESSIO_SAVE_PAGE_NOW_KEY")
            if not answer.is_success:
                wait = parse_retry_after(answer.headers.get("retry-after"))
                transient = answer.status_code == 429 or answer.is_server_error
                raise ArchiveRefused(f"HTTP {answer.status_code}", transient=transient, wait=wait)
            return dict(answer.json())
        except (httpx.HTTPError, FetchError, ValueError, TypeError) as error:
            raise ArchiveRefused(
                f"no usable answer ({type(error).__name__})", transient=True
            ) from None
