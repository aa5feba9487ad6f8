"""Heritrix's crawl.log: twelve columns, with `-` for what is empty."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache

from accessio.services.crawler.frontier.visits import Visit, reported_type

_NOVELTY_NOTES = {"duplicate": "duplicate:digest", "not-modified": "duplicate:server-not-modified"}
_NOTES = re.compile(r'(?:[^,"]|"[^"]*")+')


def log_line(visit: Visit, source: str) -> str:
    notes = list(visit.notes)
    if visit.novelty != "novel":
        notes.append(_NOVELTY_NOTES[visit.novelty])
    size = fetch = digest = "-"
    if visit.status > 0:
        notes.append(f"content-size:{visit.counted_bytes}")
        size, digest = str(visit.size), f"sha1:{visit.digest}" if visit.digest else "-"
        fetch = f"{_second(int(visit.started))[1]}{int(visit.started % 1 * 1000):03}"
        fetch += f"+{int(visit.seconds * 1000)}"
    if visit.tries > 1:
        notes.append(f"{visit.tries}t")
    return (
        f"{iso_time(visit.started + visit.seconds)} {visit.status:5} {size:>10} {visit.url} "
        f"{visit.path or '-'} {visit.via or '-'} {visit.media_type} #000 {fetch} {digest} "
        f"{source or '-'} {','.join(notes) or '-'}\n"
    )


def read_line(line: str) -> tuple[Visit, str]:
    """A visit and its source. `counted_bytes` is 0 unless the line has a `content-size`.

    Raises ValueError for a line of another kind.
    """
    columns = [column if column != "-" else "" for column in line.split(None, 12)]
    if len(columns) == 11:
        columns.insert(10, "")  # early versions have no source
    logged, status, size, url, path, via, kind, _, fetch, digest, source, notes = columns[:12]
    moment = datetime.fromisoformat(logged)
    started = ended = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    seconds = 0.0
    if fetch:
        began, _, took = fetch.partition("+")
        started = datetime.strptime(began + "+0000", "%Y%m%d%H%M%S%f%z").timestamp()
        seconds = int(took or 0) / 1000
        # Some versions write this column in local time.
        ahead = started + seconds - ended
        zone = round(ahead / 1800) * 1800
        started -= zone if abs(ahead - zone) < 60 else 0
    visit = Visit(url, path, via, -1, int(status), started, seconds, reported_type(kind))
    visit.size, visit.digest = int(size or 0), digest.removeprefix("sha1:")
    if visit.status == 304:
        visit.novelty = "not-modified"
    for note in _NOTES.findall(notes):
        if note.startswith("content-size:"):
            visit.counted_bytes = int(note.partition(":")[2])
        elif note.startswith("duplicate:"):
            visit.novelty = "not-modified" if visit.status == 304 else "duplicate"
        elif note[:-1].isdigit() and note[-1] == "t":
            visit.tries = int(note[:-1])
        else:
            visit.notes += (note,)
    return visit, source


def iso_time(when: float) -> str:
    return f"{_second(int(when))[0]}.{int(when % 1 * 1000):03}Z"


@lru_cache(64)
def _second(when: int) -> tuple[str, str]:
    moment = time.gmtime(when)
    return time.strftime("%Y-%m-%dT%H:%M:%S", moment), time.strftime("%Y%m%d%H%M%S", moment)
