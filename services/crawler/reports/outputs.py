"""The indexes and reports of a crawl that has ended."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.crawls import state as crawl_state
from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.frontier.entries import Found
from accessio.services.crawler.frontier.links import MEDIA_KINDS, unpack_links
from accessio.services.crawler.frontier.visits import TAKEN_DOWN, Visit, decode_visit
from accessio.services.crawler.recording.warc_storage import warc_sizes
from accessio.services.crawler.reports import changes
from accessio.services.crawler.reports.evidence import STILL_QUEUED, Evidence, scope_rows
from accessio.services.crawler.reports.tables import Table
from accessio.services.crawler.reports.writing import write_reports
from accessio.services.crawler.tables import crawl_urls, crawl_visits
from accessio.shared.warc.indexes import CDX_HEADER, IndexEntry

_u, _v = crawl_urls.c, crawl_visits.c


def write_indexes(connection: Connection, crawl: Crawl, folder: Path) -> None:
    """One CDXJ and one CDX file for each WARC."""
    query = sa.select(_v.visit).where(_v.crawl_id == crawl.id).order_by(_v.id)
    visits = (decode_visit(row[0]) for row in crawl_state.streamed(connection, query))
    for number, captures in groupby((v for v in visits if v.warc >= 0), lambda v: v.warc):
        name = crawl.warc_name(number)
        pairs = [_entry(visit, name).lines() for visit in captures if TAKEN_DOWN not in visit.notes]
        for at, (suffix, heading) in enumerate(((".cdxj", []), (".cdx", [CDX_HEADER]))):
            with (folder / name.replace(".warc.gz", suffix)).open("w", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in (*heading, *sorted(p[at] for p in pairs)))


def write_own_reports(connection: Connection, crawl: Crawl, folder: Path) -> dict[str, Any]:
    """Returns the summary."""
    state = crawl_state.state(connection, crawl.id)

    def visits() -> Iterator[tuple[Visit, Sequence[str]]]:
        query = sa.select(_v.visit, _v.links).where(_v.crawl_id == crawl.id).order_by(_v.id)
        for packed, links in crawl_state.streamed(connection, query):
            visit = decode_visit(packed)
            found = unpack_links(links) if visit.has_media else ()
            yield visit, [link for link in found if link[0] in MEDIA_KINDS]

    def unvisited() -> Iterator[Found]:
        query = sa.select(_u.url, _u.path, _u.via, _u.seed, _u.reason).where(
            _u.crawl_id == crawl.id, _u.reason.is_not(None) | _u.queue.is_not(None)
        )
        for url, path, via, seed, reason in crawl_state.streamed(connection, query):
            yield Found(url, path, via, seed, reason or STILL_QUEUED)

    sizes = warc_sizes(connection, crawl.id)
    evidence = Evidence(
        name=crawl.name,
        status=f"Finished - {state.ending}" if state.ending else "Finished",
        started=state.started_at,
        ended=state.worked_at,
        seconds=state.seconds,
        seeds=[(seed.text, seed.url) for seed in crawl.seed_list.seeds],
        seed_list=crawl.plan.seed_list,
        scope=scope_rows(crawl.seed_list, state.widened),
        warcs=[(crawl.warc_name(number), size) for number, size in sizes.items()],
        visits=visits,
        unvisited=unvisited(),
    )
    summary = write_reports(folder, evidence)
    if crawl.previous_id:
        rows = changes.changes(crawl.id, crawl.previous_id)
        query = sa.select(rows.c.change, rows.c.url, rows.c.status, rows.c.earlier_status)
        with Table(folder, "changes", "change url status earlier_status") as table:
            for row in crawl_state.streamed(connection, query.where(rows.c.change != "unchanged")):
                table.add(*row)
    return summary


def _entry(visit: Visit, filename: str) -> IndexEntry:
    kind = visit.media_type if visit.novelty == "novel" else "warc/revisit"
    place = visit.length, visit.offset, filename
    kind = "" if kind == "no-type" else kind
    return IndexEntry(visit.url, visit.started, kind, visit.content_status, visit.digest, *place)
