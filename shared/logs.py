"""Logs as JSON lines that carry the ids of the work in hand, and no secret."""

import json
import logging
import os
import re
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from urllib.parse import unquote

# The trace ids of the batch that the current task is handling.
traces: ContextVar[Sequence[str]] = ContextVar("traces", default=())

_URL_PASSWORD = r"://[^\s/:@]*:([^\s/]+)@"
_SECRET_WORDS = "token|secret|password|signature|credential|api_?key|access_?key"
_SECRET_SHAPES = re.compile(
    rf"{_URL_PASSWORD}|[?&][\w-]{{0,40}}(?:{_SECRET_WORDS})[\w-]{{0,40}}=([^\s&'\"]+)"
    r"|\bBearer ([\w.~+/=-]{16,})|\b((?:acc|ses)_[\w-]{40,})",
    re.IGNORECASE,
)
_SHORTEST_SECRET = 6  # a shorter value would match ordinary words


def only_trace() -> str | None:
    """The trace that a new message inherits, if the work in hand has just one."""
    current = traces.get()
    return current[0] if len(current) == 1 else None


def redact(text: str) -> str:
    """Hide the secrets among the settings, and whatever is shaped like one."""
    for secret in _configured_secrets():
        text = text.replace(secret, "***")
    return _SECRET_SHAPES.sub(
        lambda found: found[0].replace(found[found.lastindex or 0], "***"), text
    )


@cache
def _configured_secrets() -> list[str]:
    secrets = set()
    for name, value in os.environ.items():
        if name.startswith(("ACCESSIO_", "AWS_", "PG")):
            secrets.update(re.findall(_URL_PASSWORD, value))
            if re.search(f"({_SECRET_WORDS}|_KEY)$", name, re.IGNORECASE):
                secrets.add(value.strip())
    secrets |= set(map(unquote, secrets))
    return sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": redact(record.getMessage()),
        }
        if ids := getattr(record, "traces", traces.get()):
            line["traces"] = ids
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def log_to_stderr(service: str, level: str | None) -> None:
    """As JSON. A person at a terminal gets plain lines, and only of what needs attention."""
    is_watched = sys.stderr.isatty()
    plain = PlainFormatter("%(asctime)s %(message)s", "%H:%M:%S")
    level = level or ("warning" if is_watched else "info")
    handler = logging.StreamHandler()
    handler.setFormatter(plain if is_watched else JsonFormatter(service))
    # Libraries stay at warnings: below that they log whole URLs.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("accessio").setLevel(level.upper())
    # The broker's outages are reported once each, by the worker.
    logging.getLogger("pika").setLevel(logging.CRITICAL)
    logging.captureWarnings(True)
