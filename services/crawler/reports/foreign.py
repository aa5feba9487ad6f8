"""Evidence from another crawler's WARCs and log, with what they cannot tell marked as such."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from accessio.services.crawler.fetch.outlinks import body_links
from accessio.services.crawler.frontier.entries import Found
from accessio.services.crawler.frontier.links import LARGEST_READ, MEDIA_KINDS, has_links
from accessio.services.crawler.frontier.visits import Visit, reported_type
from accessio.services.crawler.reports.crawl_log import read_line
from accessio.services.crawler.reports.evidence import Evidence, scope_rows
from accessio.services.crawler.scope.plans import Plan
from accessio.services.crawler.scope.seed_lists import read_seed_list
from accessio.services.crawler.scope.surts import typed_url
from accessio.shared.errors import BadInput
from accessio.shared.fetching import FetchError
from accessio.shared.warc.reading import DamagedWarc, Record, read_records

_TRUNCATIONS = {"length": "lenTrunc", "time": "timeTrunc"}
# Not the id alone, which some writers leave out or repeat.
_IDENTITY = ("warc-record-id", "warc-type", "warc-target-uri", "warc-date")


class _Captures:
    """What WARCs tell."""

    def __init__(self) -> None:
        self.visits: list[Visit] = []
        self.by_url: dict[str, Visit] = {}
        self.sources: dict[str, str] = {}
        self.seeds: list[str] = []
        self.media: dict[str, list[str]] = {}
        self.outlinks: dict[str, tuple[str, str]] = {}  # the hop, and the page
        self.has_paths = False
        self.sizeless_revisits = 0
        self.files: list[Path] = []  # but for those that only repeat others
        self._sizes: dict[str, int] = {}
        self._seen: set[tuple[str | None, ...]] = set()

    def read(self, path: Path, faults: list[str]) -> None:
        """What comes before a fault counts: a crawler that is killed leaves half a record."""
        number, known, repeats = len(self.files), len(self._seen), False
        try:
            with path.open("rb") as file:
                for record in read_records(file, keep=LARGEST_READ):
                    if (identity := tuple(map(record.headers.get, _IDENTITY))) in self._seen:
                        repeats = True
                        continue
                    self._seen.add(identity)
                    if record.kind in ("response", "revisit") or _is_fetched_resource(record):
                        self._add_capture(record, number)
                    elif record.kind == "metadata" and record.url in self.by_url:
                        self._add_metadata(record, self.by_url[record.url])
        except DamagedWarc as error:
            faults.append(f"{path} {error}")
        if len(self._seen) > known or not repeats:
            self.files.append(path)

    def size_revisits(self) -> None:
        """Heritrix counts a repeat at the size of what it repeats."""
        for visit in self.visits:
            if visit.novelty != "novel":
                size = self._sizes.get(visit.digest, visit.size or None)
                self.sizeless_revisits += size is None
                visit.counted_bytes += size or 0
                visit.size = (size or 0) if visit.novelty == "duplicate" else 0

    def _add_capture(self, record: Record, number: int) -> None:
        response, url = record.response(), "%20".join(record.url.split())
        visit = Visit(url, "", "", -1, response.status, record.started, size=record.body_size)
        visit.media_type = reported_type(response.media_type)
        visit.counted_bytes = len(record.http_head) + record.body_size
        visit.digest = record.headers.get("warc-payload-digest", "").removeprefix("sha1:")
        visit.warc, visit.offset, visit.length = number, record.offset, record.length
        if record.kind == "resource" or not (record.http_head or url.startswith("http")):
            visit.status = 200 if record.kind == "resource" else 1
            visit.media_type = reported_type(record.headers.get("content-type", ""))
        elif url.startswith("http"):
            visit.location = response.location
        if record.kind == "revisit":
            declared = response.headers.get("content-length", "")
            visit.novelty, visit.size = "duplicate", int(declared) if declared.isdecimal() else 0
            visit.status = visit.status or 200
            if "not-modified" in record.headers.get("warc-profile", ""):
                visit.novelty, visit.status = "not-modified", 304
        else:
            self._sizes[visit.digest] = record.body_size
            if cause := record.headers.get("warc-truncated"):
                visit.notes = (_TRUNCATIONS.get(cause, "cutOff"),)
            self._add_links(record, url)
        self.visits.append(visit)
        self.by_url[url] = visit

    def _add_links(self, record: Record, url: str) -> None:
        response = record.response()
        if not url.startswith(("http://", "https://")) or url.count("/") < 3:
            return
        try:
            links = body_links(response, "") if has_links(response, "") else []
        except (FetchError, ValueError):
            return
        if media := [link for link in links if link[0] in MEDIA_KINDS]:
            self.media[url] = media
        for link in links:
            self.outlinks.setdefault(link[1:], ("E" if link[0] in MEDIA_KINDS else link[0], url))

    def _add_metadata(self, record: Record, visit: Visit) -> None:
        for line in record.body.read().decode(errors="replace").splitlines():
            name, _, value = (part.strip() for part in line.partition(":"))
            if name == "hopsFromSeed":
                visit.path, self.has_paths = value, True
            elif name == "via":
                visit.via = value
            elif name == "sourceTag":
                self.sources[visit.url] = value
            elif name == "seed":
                self.seeds.append(visit.url)
            elif name == "fetchTimeMs" and value.isdecimal():
                visit.seconds = int(value) / 1000
            elif name == "response-head":
                visit.counted_bytes += len(value) + 2 + 2 * value.startswith("HTTP/")
            elif name == "outlink" and value.startswith("http"):
                url, hop, *_ = [*value.split(), "L"]
                self.outlinks.setdefault(url, (hop, visit.url))


def foreign_evidence(
    name: str, warcs: Sequence[Path], logs: Sequence[Path], seed_list: bytes | None
) -> Evidence:
    """`logs` are the parts of one log, in order. What several files hold counts once."""
    captures, faults = _Captures(), list[str]()
    for path in warcs:
        captures.read(path, faults)
    captures.size_revisits()
    estimated = {"seconds": "from the first fetch to the last; so are the rates"}
    visits, sources = captures.visits, captures.sources
    if logs:
        lines = (line for log in logs for line in _read_log(log, faults))
        logged = {(v.url, v.started, v.status, v.path): (v, tag) for v, tag in lines}.values()
        visits = [visit for visit, _ in logged]
        sources = {visit.url: source for visit, source in logged if source}
        if headless := sum(not _complete(visit, captures) for visit in visits):
            estimated["bytes"] = f"{headless} documents are counted without their headers"
    elif captures.sizeless_revisits:
        estimated["bytes"] = f"{captures.sizeless_revisits} revisits' originals were not given"
    if not visits:
        causes = faults or ["These files hold no capture and no line of a crawl log"]
        raise BadInput(f"{causes[0]}.")
    if faults:
        estimated["documents"] = "counted without what could not be read: " + "; ".join(faults)

    listed = read_seed_list(Plan(seed_list or b""))
    seeds = {seed.url: seed.text for seed in listed.seeds}
    if not seeds:
        starts = [visit.url for visit in visits if not visit.path] if logs else captures.seeds
        seeds = {url: sources.get(url, url) for url in starts}
    has_paths = bool(logs) or captures.has_paths
    _attribute(visits, list(seeds), sources)
    fetched = {visit.url: visit for visit in visits}
    unvisited = [
        Found(url, fetched[via].path + hop if has_paths else "", via, fetched[via].seed, "unknown")
        for url, (hop, via) in captures.outlinks.items()
        if url not in fetched and via in fetched
    ]
    started = min(visit.started for visit in visits)
    ended = max(visit.started + visit.seconds for visit in visits)
    estimated["discovered_not_harvested"] = (
        "from the links in the WARCs" if warcs else "a log has no links, nor their hosts"
    )
    return Evidence(
        name=name,
        status="Unknown",
        started=started,
        ended=ended,
        seconds=max(ended - started, 1),
        seeds=[(text, url) for url, text in seeds.items()],
        seed_list=seed_list,
        scope=scope_rows(listed),
        warcs=[(path.name, path.stat().st_size) for path in captures.files],
        visits=lambda: ((visit, captures.media.get(visit.url, ())) for visit in visits),
        unvisited=unvisited,
        unknown=_unknown(bool(logs), bool(warcs), bool(seed_list), bool(seeds), has_paths),
        estimated=estimated,
    )


def _is_fetched_resource(record: Record) -> bool:
    """Crawlers also keep their own logs and screenshots as resources, under other schemes."""
    return record.kind == "resource" and record.url.startswith(("http:", "https:", "ftp:"))


def _read_log(path: Path, faults: list[str]) -> Iterator[tuple[Visit, str]]:
    opener, odd = gzip.open if path.suffix == ".gz" else open, []
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
        try:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        yield read_line(line)
                except ValueError:
                    odd.append(number)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            faults.append(f"{path} is damaged or cut off")
    if odd:
        faults.append(
            f"{path}: line {odd[0]} does not have the twelve columns of a Heritrix crawl.log"
            + f", nor do {len(odd) - 1:,} more" * (len(odd) > 1)
        )


def _complete(visit: Visit, captures: _Captures) -> bool:
    """Add what the WARCs know to a line of the log. False if its full size stays unknown."""
    if visit.status <= 0:
        return True
    if (capture := captures.by_url.get(visit.url)) and capture.status == visit.status:
        visit.counted_bytes = visit.counted_bytes or capture.counted_bytes
        visit.location, visit.warc, visit.offset = capture.location, capture.warc, capture.offset
    known = visit.counted_bytes > 0 or not visit.url.startswith("http")
    visit.counted_bytes = visit.counted_bytes or visit.size
    return known


def _attribute(visits: list[Visit], seed_urls: list[str], sources: dict[str, str]) -> None:
    """To a seed by its source tag, else by the chain of referrers. Also finds redirects."""
    seed_of = {url: number for number, url in enumerate(seed_urls)}
    by_url = {visit.url: visit for visit in visits}
    for visit in visits:
        referrer = by_url.get(visit.via)
        if referrer and visit.path.endswith("R") and 300 <= referrer.status < 400:
            referrer.location = referrer.location or visit.url
    tagged = {source: seed_of.get(typed_url(source) or "") for source in set(sources.values())}
    # Prerequisites are logged before their referrers, hence twice.
    for visit in (*visits, *visits):
        by_tag = tagged.get(sources.get(visit.url, ""))
        visit.seed = (
            seed_of.get(visit.url, seed_of.get(visit.via, -1)) if by_tag is None else by_tag
        )
        if visit.seed >= 0:
            seed_of.setdefault(visit.url, visit.seed)


def _unknown(log: bool, warcs: bool, seed_list: bool, seeds: bool, paths: bool) -> dict[str, str]:
    gaps = [
        (False, "status remaining hosts.remaining", "neither a log nor a WARC shows the queue"),
        (log, "failures disregards hosts.robots", "only a log has what was not fetched"),
        (warcs, "warc_count warc_bytes", "no WARC was given"),
        (seed_list, "scope", "no seed list was given"),
        (seeds, "seeds_harvested seeds_not_harvested", "no seed list or log was given"),
        (
            paths,
            "seeds.urls seeds.bytes seeds.depth seeds.link_depth seeds.not_harvested",
            "the WARCs do not say how each address was reached",
        ),
    ]
    return {name: why for known, names, why in gaps if not known for name in names.split()}
