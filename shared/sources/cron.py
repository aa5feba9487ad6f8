"""Schedules as five cron fields in a time zone. The checks raise ValueError, for pydantic."""

from datetime import UTC, datetime
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from accessio.shared.text.spelling import suggestion

_WORDS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
}


def checked_cron(text: str | None) -> str | None:
    if text is None or not text.strip():
        return None
    line = _WORDS.get(text.strip().lower().lstrip("@"), " ".join(text.split()))
    if len(line.split()) != 5:
        raise ValueError(f"'{text}' needs five fields: minute, hour, day, month and weekday")
    try:
        next(CronSim(line, datetime.now(UTC)))
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "it never comes"
        raise ValueError(f"'{text}' is not a schedule: {cause}") from None
    return line


def checked_zone(name: str) -> str:
    if name == "UTC":
        return name
    if zone := _zones().get(name.strip().replace(" ", "_").casefold()):
        return zone
    hint = suggestion(name, [zone for zone in _zones().values() if "/" in zone])
    hint = hint if len(hint) < 80 else "Write one such as America/New_York."
    raise ValueError(f"'{name}' is not a time zone. {hint}")


def cron_times(line: str, zone: str, after: float, count: int) -> list[datetime]:
    times = CronSim(line, datetime.fromtimestamp(after, ZoneInfo(zone)))
    # In the hour that autumn repeats, the next time on the clock's face may have been already.
    return list(islice((moment for moment in times if moment.timestamp() > after), count))


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
