"""Rows to drafts, and drafts filled again once their PDF has been read."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection

from accessio.services.transformer.drafting import make_drafts, refill
from accessio.services.transformer.kept_rows import drafts_with_rows, remade
from accessio.services.transformer.template import runs_regexes
from accessio.shared.context import Context
from accessio.shared.errors import BadInput
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import (
    DRAFTS_PER_MESSAGE,
    DraftsMade,
    RefillDraft,
    Remade,
    RemakeDrafts,
    RowsFound,
)
from accessio.shared.records.drafts import Draft, Flag, RowProblem
from accessio.shared.service import Commit
from accessio.shared.sources.memos import Memo
from accessio.shared.sources.queries import saved_version
from accessio.shared.sources.saved import saved_source
from accessio.shared.sources.source import Source, parse_source

T = TypeVar("T")

SECONDS = 60
SECONDS_PER_ROW = 0.01
# Beyond this, a thread would hold up the other services of the process.
ROWS_IN_A_THREAD = 5000
FEWEST_ROWS_REMEMBERED = 500


async def drafts_of(
    context: Context, source: Source, rows: list[dict[str, Any]]
) -> tuple[list[Draft], list[RowProblem]]:
    """`make_drafts`, out of the event loop and unable to hang. Previews use it too."""
    return await _apart(context, len(rows), make_drafts, source, rows)


async def _apart(
    context: Context, rows: int, function: Callable[..., T], source: Source, *arguments: Any
) -> T:
    if rows <= ROWS_IN_A_THREAD and not source.refine and not runs_regexes(source):
        return await asyncio.to_thread(function, source, *arguments)
    try:
        seconds = SECONDS + rows * SECONDS_PER_ROW
        return await context.pool.call(function, source, *arguments, seconds=seconds)
    except ChildFailed as error:
        raise BadInput(f"Filling the template {error}") from None


async def transform(context: Context, batch: list[RowsFound]) -> Commit:
    short: dict[str, list[RowsFound]] = {}
    for found in batch:
        if len(found.rows) < FEWEST_ROWS_REMEMBERED:
            short.setdefault(found.source_id, []).append(found)
    long = [found for found in batch if len(found.rows) >= FEWEST_ROWS_REMEMBERED]
    commits = await asyncio.gather(
        *(_transform_short(context, runs) for runs in short.values()),
        *(_transform_long(context, run) for run in long),
    )
    return lambda tx: [commit(tx) for commit in commits]


async def _transform_short(context: Context, runs: list[RowsFound]) -> Commit:
    """Webhooks bring many small runs, so those of one source leave the event loop together."""
    try:
        answers = await _answers(context, await saved_source(context, runs[0].source_id), runs)
    except BadInput as error:
        answers = [_refusal(run, error) for run in runs]
    return lambda tx: outbox.send(tx, answers)


async def _transform_long(context: Context, run: RowsFound) -> Commit:
    """A long listing seldom changes, and the same rows give the same drafts."""
    try:
        source = await saved_source(context, run.source_id)
        # A history that asks for the time may not.
        moment = run.run_id if "now(" in str(source.refine) else None
        inputs = [source.with_masks().model_dump_json(), moment, run.rows]
        memo = Memo(DraftsMade, run.source_id, "drafts", inputs)
        if not await context.database.read(memo.recall):
            answers = await _answers(context, source, [run])
            if not answers[0].drafts:  # perhaps for lack of time, so it is tried again
                return partial(outbox.send, outgoing=answers)
            await asyncio.to_thread(memo.note, answers)
    except BadInput as error:
        return partial(outbox.send, outgoing=[_refusal(run, error)])

    def commit(tx: Connection) -> None:
        memo.save(tx)
        for made in memo.parts():
            outbox.send(tx, [msgspec.structs.replace(made, run_id=run.run_id)])

    return commit


async def _answers(context: Context, source: Source, runs: list[RowsFound]) -> list[DraftsMade]:
    rows = [run.rows for run in runs]
    results = await _apart(context, sum(map(len, rows)), drafts_with_rows, source, rows)
    return [
        DraftsMade(
            run_id=run.run_id,
            source_id=run.source_id,
            drafts=drafts[start : start + DRAFTS_PER_MESSAGE],
            problems=[] if start else problems,
        )
        for run, (drafts, problems) in zip(runs, results, strict=True)
        for start in range(0, len(drafts) or 1, DRAFTS_PER_MESSAGE)
    ]


def _refusal(run: RowsFound, error: BadInput) -> DraftsMade:
    problems = [RowProblem(None, str(error))]
    return DraftsMade(run_id=run.run_id, source_id=run.source_id, problems=problems)


async def refill_drafts(context: Context, batch: list[RefillDraft]) -> Commit:
    answers = []
    for message in batch:
        captured, document = message.captured, message.captured.outcome.document
        draft = captured.draft
        if document and document.first_page_text is not None:
            try:
                source = await saved_source(context, message.source_id)
                draft = await _apart(context, 1, refill, source, draft, document.first_page_text)
            except BadInput as error:
                flag = Flag("unusable_value", f"The PDF's first page was not used. {error}")
                draft = msgspec.structs.replace(draft, flags=(*draft.flags, flag))
        answers.append(msgspec.structs.replace(captured, draft=draft))
    return lambda tx: outbox.send(tx, answers)


async def remake_drafts(context: Context, batch: list[RemakeDrafts]) -> Commit:
    (ask,) = batch
    drafts: dict[int, Draft | None] = dict.fromkeys(held.record_id for held in ask.held)
    for version in {held.made_with for held in ask.held}:
        own = [held for held in ask.held if held.made_with == version]
        read = context.database.read
        saved = [await read(saved_version, ask.source_id, n) for n in (version, ask.source_version)]
        with suppress(BadInput, ChildFailed):
            if saved[0] and saved[1]:
                before, now = parse_source(saved[0].definition), parse_source(saved[1].definition)
                seconds = SECONDS + len(own) * SECONDS_PER_ROW
                drafts |= await context.pool.call(remade, before, now, own, seconds=seconds)
    made = Remade(drafts=list(drafts.items()), source_version=ask.source_version, fixes=ask.fixes)
    answer = DraftsMade(run_id=ask.run_id, source_id=ask.source_id, remade=made)
    return lambda tx: outbox.send(tx, [answer])
