"""Records without documents, made in process, and batches run on them at once."""

from functools import partial

from accessio.services.harvester.sources.saving import save_source
from accessio.services.ingest.batches import starting, working
from accessio.services.ingest.batches import views as batch_views
from accessio.services.ingest.batches.choosing import Choice
from accessio.services.ingest.batches.orders import Action, Change, Order
from accessio.services.ingest.identity.judging import judge_runs
from accessio.services.ingest.identity.listed import compare_drafts
from accessio.services.ingest.records import views
from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.review import decisions
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.queue.messages.pipeline import DraftsMade, JudgeRun, new_run_id
from accessio.shared.records.mods.fields import values_of
from accessio.shared.sources.source import parse_source

SOURCE = {
    "id": "series",
    "key": "{n}",
    "date": "{date}",
    "metadata": {
        "titleInfo": {"title": "{title}"},
        "name": {"namePart": "Example, Ann", "role": {"roleTerm": "editor"}},
        "subject": {"topic": "Misc"},
    },
}


def papers(count):
    return [{"n": str(n), "title": f"Paper {n}", "date": "2024-03-04"} for n in range(1, count + 1)]


class Stacks:
    """Each call is a transaction of its own."""

    def __init__(self, database):
        self.database = database

    def do(self, change, *args):
        with self.database.writing() as tx:
            return change(tx, *args)

    def lists(self, rows):
        source, run = parse_source(SOURCE), {"run_id": new_run_id(), "source_id": "series"}
        self.do(save_source, source, "test")
        self.do(compare_drafts, [DraftsMade(drafts=make_drafts(source, rows)[0], **run)])
        self.do(judge_runs, [JudgeRun(**run)])

    def colleague(self, act, record_id=1, **details):
        act = partial(getattr(decisions, act), actor="colleague", **details)
        self.do(decisions.act_on_one, record_id, None, act)

    def sets(self, record_id=1, **fields):
        self.colleague("edit", record_id, changes={"fields": fields})

    def start(self, *changes, action="edit", approve=False, choice=None):
        order = Order(Action(action), [Change(*change) for change in changes], approve)
        return self.do(starting.start, choice or Choice(search=Search()), order, "staff")

    def finish(self, batch_id):
        while self.do(working.work, batch_id):
            pass
        found = self.do(batch_views.find_batch_records, batch_id, None, True, None, 100)["items"]
        messages = {item["id"]: item["message"] for item in found}
        return self.do(batch_views.show_batch, batch_id) | {"messages": messages}

    def batch(self, *changes, **options):
        return self.finish(self.start(*changes, **options))

    def undo(self, batch):
        return self.finish(self.do(starting.start_undo, batch["id"], "staff"))

    def record(self, record_id=1):
        record = self.do(views.show_record, record_id)
        return record | {"fields": values_of(record["mods"])}

    def state(self, record_id=1):
        names = ("status", "published_version", "mods", "edited", "own_access", "filename")
        return [self.record(record_id)[name] for name in names]
