"""Messages as format 1 wrote them, where row 0 stood for a recheck or for no row."""

from contextlib import closing

import msgspec
from alembic import command

from accessio.shared.db import schema
from accessio.shared.db.database import Database
from accessio.shared.queue import inspection
from accessio.shared.queue.messages import pipeline
from accessio.shared.queue.table import messages

DRAFT = {
    "key": "k",
    "digest": "d",
    "title": "T",
    "filename": "a.pdf",
    "s3_path": "/",
    "mods": "<mods/>",
}
RUN = {"run_id": "r", "source_id": "s"}
CAPTURED = RUN | {
    "draft": DRAFT | {"row_number": 0},
    "outcome": {"result": "same"},
    "fetched_at": 1.0,
}
QUEUED = [
    ("RunSettled", {"run_id": "r", "counts": {"new": 1}}),
    ("DraftsMade", RUN | {"problems": [{"row_number": n, "message": "Failed."} for n in (0, 7)]}),
    ("CaptureDocument", RUN | {"draft": DRAFT | {"row_number": 0}, "capture": {}}),
    ("CaptureDocument", RUN | {"draft": DRAFT | {"row_number": 3}, "capture": {}}),
    ("DocumentCaptured", CAPTURED),
    ("RefillDraft", RUN | {"captured": CAPTURED}),
]


def test_work_queued_in_format_1_keeps_its_meaning(either_database, settings):
    times = dict.fromkeys(("created_at", "waiting_since", "due_at"), 1.0)
    with closing(Database(settings)) as database, database.writing() as tx:
        rows = [
            {"kind": k, "lane": "", "body": msgspec.msgpack.encode(b), **times} for k, b in QUEUED
        ]
        tx.execute(messages.insert(), rows)
        tx.execute(schema._stamp.update().values(version_num="0004"))
        command.upgrade(schema.alembic_config(tx), "0005")

        assert inspection.queued(tx, pipeline.RunJudged) == [pipeline.RunJudged(run_id="r")]
        (made,) = inspection.queued(tx, pipeline.DraftsMade)
        assert [problem.row_number for problem in made.problems] == [None, 7]
        asked = inspection.queued(tx, pipeline.CaptureDocument)
        assert {one.draft.row_number: one.listed for one in asked} == {0: False, 3: True}
        assert not inspection.queued(tx, pipeline.DocumentCaptured)[0].listed
        assert not inspection.queued(tx, pipeline.RefillDraft)[0].captured.listed
