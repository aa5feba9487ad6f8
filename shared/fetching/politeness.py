"""How fast each host is asked. Each host has its own gate, so none holds up another."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from time import monotonic

from accessio.shared.fetching.exchange import Request
from accessio.shared.fetching.failures import HostBusy
from accessio.shared.settings import Settings

POLITE_CONNECTIONS, POLITE_RATE = 2, 2.0
HARVEST_CONNECTIONS, HARVEST_RATE = 8, 50.0
_IDLE_GATES_KEPT = 4096


class RateLimiter:
    """Admits requests to one host, in order of arrival."""

    def __init__(
        self, host: str, settings: Settings, ask: Callable[["RateLimiter"], None] | None
    ) -> None:
        self.host = host
        self.open = 0
        self.last_start = -math.inf
        self.paused_until = 0.0
        # Among several processes, only the one whose turn it is starts requests.
        self.turn_until = -math.inf if ask else math.inf
        self.open_elsewhere = 0
        self.waiting: deque[tuple[asyncio.Future[None], Request]] = deque()
        self._ask = ask
        self._connections = settings.host_connections
        self._rate = settings.host_rate
        self._timer: asyncio.TimerHandle | None = None
        self._harvest_rate = POLITE_RATE
        self._strained = False
        self._latency = self._best_latency = math.inf

    def limits(self, request: Request) -> tuple[int, float]:
        """Connections at a time, and seconds from one start to the next."""
        connections, rate = POLITE_CONNECTIONS, POLITE_RATE
        if request.pace == "harvest":
            rate = self._harvest_rate
            connections = min(HARVEST_CONNECTIONS, POLITE_CONNECTIONS + int(rate / 4))
        if self._rate is not None:
            rate = self._rate
        return self._connections or connections, max(request.delay, 1 / rate if rate else 0)

    def enter_now(self, request: Request) -> bool:
        return not self.waiting and self._start(request) == 0

    async def enter(self, request: Request) -> None:
        admitted = asyncio.get_running_loop().create_future()
        self.waiting.append((admitted, request))
        if self._too_long(request):
            self.waiting.pop()
            raise self._busy()
        if len(self.waiting) == 1:
            self.admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if admitted.done() and not admitted.cancelled() and not admitted.exception():
                self.leave()
            raise

    def leave(self) -> None:
        self.open -= 1
        if self.waiting:
            self.admit()

    def admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self.waiting:
            admitted, request = self.waiting[0]
            if not admitted.done():
                if wait := self._start(request):
                    if wait < math.inf:
                        self._timer = admitted.get_loop().call_later(wait + 0.0005, self.admit)
                    return
                admitted.set_result(None)
            self.waiting.popleft()

    def pause(self, seconds: float) -> None:
        """Obey Retry-After. Requests that cannot wait so long are sent back."""
        if seconds > 0:
            self.paused_until = max(self.paused_until, monotonic() + seconds)
            for admitted, request in self.waiting:
                if not admitted.done() and self._too_long(request):
                    admitted.set_exception(self._busy())
        self.admit()

    def observe(self, latency: float | None) -> None:
        """Adapt the harvest pace to one answer's latency; None is an error or an overload."""
        rate = self._harvest_rate
        if latency is None:
            rate, self._strained = rate / 2, True
        else:
            first = self._latency == math.inf
            self._latency = latency if first else 0.8 * self._latency + 0.2 * latency
            # The best drifts up, so that a host which is slow for good is not starved.
            self._best_latency = min(self._best_latency * 1.01, self._latency)
            if self._latency > 2 * self._best_latency + 0.1:
                rate, self._strained = rate * 0.9, True
            else:
                rate = rate + 0.5 if self._strained else rate * 2
        self._harvest_rate = min(max(rate, POLITE_RATE), HARVEST_RATE)

    @property
    def idle(self) -> bool:
        return not self.open and not self.waiting

    def _start(self, request: Request) -> float:
        """Start the request and return 0, or return how long it must wait."""
        now = monotonic()
        if self._ask and now >= self.turn_until:
            self._ask(self)
            return math.inf
        connections, interval = self.limits(request)
        if self.open + self.open_elsewhere >= connections:
            return math.inf
        wait = max(self.last_start + interval, self.paused_until) - now
        if wait > 0:
            return wait
        self.open += 1
        self.last_start = now
        return 0

    def _too_long(self, request: Request) -> bool:
        return self.paused_until - monotonic() > request.patience

    def _busy(self) -> HostBusy:
        seconds = self.paused_until - monotonic()
        message = f"{self.host} asked to be left alone for another {math.ceil(seconds)} seconds."
        return HostBusy(message, "busy", transient=True, retry_after=seconds)


class RateLimiters(dict[str, RateLimiter]):
    def __init__(
        self, settings: Settings, ask: Callable[[RateLimiter], None] | None = None
    ) -> None:
        self._settings = settings
        self._ask = ask
        self._tidy_at = _IDLE_GATES_KEPT

    def __missing__(self, host: str) -> RateLimiter:
        if len(self) >= self._tidy_at:
            long_ago = monotonic() - 600
            for limiter in list(self.values()):
                if limiter.idle and max(limiter.last_start, limiter.paused_until) < long_ago:
                    del self[limiter.host]
            self._tidy_at = len(self) + _IDLE_GATES_KEPT
        limiter = self[host] = RateLimiter(host, self._settings, self._ask)
        return limiter
