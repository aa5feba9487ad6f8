"""The demo's steps. Each is done by the code that does it for a real source."""

from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Any

from accessio.cli.commands.robustify import work_on_links, write_files
from accessio.cli.commands.run import summary
from accessio.demo.publisher import SamplePublisher
from accessio.running import follow_up, run_source
from accessio.services.harvester.runs.views import read_log
from accessio.services.harvester.sources.saving import save_source, set_paused
from accessio.services.ingest.exports.folders import Export
from accessio.services.ingest.finding_aids.indexing import index_all
from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.records.views import find_records
from accessio.services.ingest.register.comparing import compare_waiting
from accessio.services.ingest.review import decisions
from accessio.services.linkrobust.documents import views
from accessio.services.linkrobust.exports.files import file_stem
from accessio.services.linkrobust.exports.formats import robust_link
from accessio.services.search.answers import Question, search
from accessio.services.search.following import follower_of
from accessio.shared.context import Context
from accessio.shared.records.access import Audience
from accessio.shared.register.entries import Part, entries
from accessio.shared.sources.source import load_source

# What happened, as data and in words.
Step = tuple[dict[str, Any], str]


async def tour(context: Context, publisher: SamplePublisher, folder: Path) -> AsyncIterator[Step]:
    text = Path(__file__).with_name("source.yaml").read_text("utf-8")
    (source_file := folder / "source.yaml").write_text(text.replace("ORIGIN", publisher.origin))
    source = load_source(source_file)
    await context.database.write(save_source, source, "demo")

    async def run(step: str, story: str) -> Step:
        ended = await run_source(context, source.id, recheck=True)
        log = await context.database.read(
            read_log, ended["id"], ["new", "revised", "failed"], 0, 50
        )
        lines = [
            f"   {entry['outcome']:<8} {entry['title'] or ''}"
            + ("" if entry["outcome"] == "new" else f": {entry['reason']}")
            for entry in log["items"]
        ]
        return {"step": step, **ended}, "\n".join([story, *lines, f"   {summary(ended)}\n"])

    yield await run(
        "first run", "1. The first run downloads three PDFs and a table, and prints a web page."
    )

    held = await context.database.read(find_records, Search(), None, 50)
    whole = {record["id"]: None for record in held["items"] if record["sha256"]}
    await context.database.write(decisions.act_on, whole, partial(decisions.approve, actor="demo"))
    files = [done async for done in Export(context, folder / "export", False, None).run()]
    lines = [f"   {Path(done.pdf or '').relative_to(folder)} and .xml" for done in files]
    story = "2. Approved, each is exported as its files with a MODS record."
    yield {"step": "export", "files": files}, "\n".join([story, *lines, ""])

    publisher.banner = "Closed on Monday."
    publisher.oldest_first = True
    publisher.saved_at = "20240410120000Z"
    story = "3. The office changes its banner, reorders its list and saves every PDF again."
    yield await run("nothing new", story)

    publisher.inflation = "2.7"
    yield await run("revision", "4. It corrects one figure in a release and in its table.")

    yield await _robust_links(context, folder)

    yield await _search(context, f'"{publisher.inflation} per cent"')
    yield await _register(context)

    await follow_up(context)
    # Its site ends with the demo.
    await context.database.write(set_paused, source.id, True)


async def _robust_links(context: Context, folder: Path) -> Step:
    await work_on_links(context)
    lines, cited = (
        ["5. The links in each PDF are archived, and a copy points to the snapshots."],
        [],
    )
    newest_first = await context.database.read(views.list_documents, [], 50)
    for listed in {document.record_id: document for document in reversed(newest_first)}.values():
        document = await context.database.read(
            views.document_with_links, context.settings, listed.id
        )
        copy = await write_files(context, document, folder / "links", file_stem(document.title))
        cited += [robust_link(link, beside=True) for link in document.cited]
        kept = document.counts.get("archived", 0)
        lines.append(f"   {copy.relative_to(folder)}: {kept} of {len(document.cited)} archived")
    failed = sum(not link["versionurl"] for link in cited)
    return {"step": "links", "links": cited, "failed": failed}, "\n".join([*lines, ""])


async def _search(context: Context, query: str) -> Step:
    await follower_of(context).catch_up()
    answer = await search(context, Question(query, Audience.STAFF, {}, 0, 5))
    lines = [f"6. A search for {query} finds the corrected figure."]
    for hit in answer.hits:
        lines += [f"   {hit.title}, page {hit.page}:", f"   {shorten(hit.snippet, 120)}"]
    facts = {"step": "search", "hits": [hit.plain() for hit in answer.hits]}
    return facts | {"failed": int(not answer.hits)}, "\n".join([*lines, ""])


async def _register(context: Context) -> Step:
    await index_all(context)
    await compare_waiting(context)
    found = (await context.database.read(entries, Part.CHANGED, Audience.STAFF))["items"]
    lines = ["7. The register of changes shows what the office altered."]
    for entry in found:
        lines.append(f"   {entry.title}")
        for file in entry.files:
            for one in file.passages:
                place = f"{file.label}, {one.leading}" if file.label else f"Page {one.page}:"
                lines.append(f"     {place} {one.removed} became {one.added}")
    facts = {"step": "register", "entries": [entry.model_dump(mode="json") for entry in found]}
    return facts | {"failed": int(not found)}, "\n".join([*lines, ""])
