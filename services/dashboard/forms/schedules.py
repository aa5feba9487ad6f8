"""Schedules in plain words, and their cron lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import available_timezones

from accessio.shared.errors import BadInput

WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
ZONES = {
    zone: zone.replace("_", " ")
    for zone in sorted(available_timezones())
    if "/" in zone or zone == "UTC"
}

# By name: the choice's label, its cron line, and the sentence for a chosen one.
RHYTHMS = {
    "never": ("Only when I start it", "", "Only when started"),
    "quarter": ("Every 15 minutes", "*/15 * * * *", "Every 15 minutes"),
    "hour": ("Every hour", "0 * * * *", "Every hour"),
    "day": ("Every day", "{minute} {hour} * * *", "Every day at {time}"),
    "workday": ("Monday to Friday", "{minute} {hour} * * 1-5", "Monday to Friday at {time}"),
    "week": ("Once a week", "{minute} {hour} * * {weekday}", "Every {weekday} at {time}"),
    "month": ("Once a month", "{minute} {hour} {day} * *", "On day {day} of each month at {time}"),
    "other": ("Another rhythm (cron)", "{cron}", "By the cron line {cron}"),
}
_PATTERNS = {
    "minute": r"\d+",
    "hour": r"\d+",
    "weekday": "[0-6]",
    "day": r"1?\d|2[0-8]",
    "cron": ".*",
}


@dataclass(frozen=True)
class Schedule:
    rhythm: str = "never"
    time: str = "06:00"
    weekday: str = "1"
    day: str = "1"
    cron: str = ""

    @classmethod
    def of_cron(cls, line: str | None) -> "Schedule":
        groups = {name: f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()}
        for rhythm, (_, shape, _) in RHYTHMS.items():
            if match := re.fullmatch(shape.replace("*", r"\*").format(**groups), line or ""):
                found = {"hour": "6", "minute": "0"} | match.groupdict()
                time = f"{int(found.pop('hour')):02}:{int(found.pop('minute')):02}"
                return cls(rhythm, time, **found | {"cron": line or ""})
        return cls()

    @classmethod
    def of_form(cls, field: Callable[[str], str]) -> "Schedule":
        return cls(**{name: field(name) for name in cls.__dataclass_fields__ if field(name)})

    @property
    def line(self) -> str | None:
        time = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)", self.time)
        if self.rhythm not in RHYTHMS or not time:
            raise BadInput("Choose how often the source runs, and a time such as 06:00.")
        return (
            RHYTHMS[self.rhythm][1].format(**vars(self), hour=int(time[1]), minute=int(time[2]))
            or None
        )

    @property
    def sentence(self) -> str:
        return RHYTHMS[self.rhythm][2].format(
            **vars(self) | {"weekday": WEEKDAYS[int(self.weekday)]}
        )
