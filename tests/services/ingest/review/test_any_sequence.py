"""Whatever the publisher and staff do, in any order, records follow a plain model."""

import os
import random
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

import pytest
import sqlalchemy as sa

from accessio.services.harvester.sources.saving import save_source
from accessio.services.ingest.authorities import decisions as names
from accessio.services.ingest.authorities.own_list import index_list, replace_list
from accessio.services.ingest.batches import starting, working
from accessio.services.ingest.batches.choosing import Choice
from accessio.services.ingest.batches.orders import Action, Change, Order
from accessio.services.ingest.identity.judging import judge_runs
from accessio.services.ingest.identity.listed import compare_drafts
from accessio.services.ingest.records import views
from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.review import decisions
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.errors import Conflict
from accessio.shared.queue.messages.pipeline import DraftsMade, JudgeRun, new_run_id
from accessio.shared.records.mods import describe
from accessio.shared.records.mods.fields import Operation
from accessio.shared.records.queries import is_published, published_versions
from accessio.shared.sources.source import parse_source

pytestmark = pytest.mark.anyio

IDS = (1, 2, 3)
WRITTEN = "Example, Ann"
SEEDS = range(60 if os.environ.get("LONG_PROPERTY_TESTS") else 3)


@dataclass
class Model:
    """A description is a dict of layers: the publisher's `row`, staff's changes, a `heading`."""

    shown: dict
    listed: tuple
    public: dict | None = None
    status: str = "pending"
    access: str = "public"

    def become(self, **layers):
        self.shown = self.shown | layers
        if self.public and said(self.public) == said(self.shown):
            self.public, self.status = self.shown, "approved"
        else:
            self.status = "pending"

    @property
    def is_open(self):
        return self.status in ("pending", "approved")

    def approve(self):
        self.public, self.status = self.shown, "approved"

    def reject(self):
        if self.status == "pending" and self.public:
            self.shown, self.status = self.public, "approved"
        else:
            self.public, self.status = None, "rejected"

    def withdraw(self):
        if self.public:
            self.public, self.status = None, "withdrawn"


def said(layers):
    title, abstract, rights = layers["row"]
    return layers["title"] or title, abstract, rights, layers["subjects"], [layers["heading"]]


def read(mods):
    found = describe(mods)
    return found.title, found.abstract, found.rights, set(found.subjects), found.names


@dataclass
class World:
    tx: object
    draw: random.Random
    rights: str = "Free"
    heading: str = WRITTEN
    rows: dict = field(default_factory=lambda: {n: (f"Title {n}", "First") for n in IDS})
    models: dict = field(default_factory=dict)

    def run(self):
        metadata = {"titleInfo": {"title": "{title}"}, "abstract": "{abstract}"}
        metadata |= {"name": {"namePart": WRITTEN}, "accessCondition": self.rights}
        source = parse_source({"id": "series", "key": "{n}", "metadata": metadata})
        save_source(self.tx, source, "test")
        rows = [{"n": str(n), "title": t, "abstract": a} for n, (t, a) in self.rows.items()]
        run = {"run_id": new_run_id(), "source_id": "series"}
        compare_drafts(self.tx, [DraftsMade(drafts=make_drafts(source, rows)[0], **run)])
        judge_runs(self.tx, [JudgeRun(**run)])
        for n in IDS:
            row = (*self.rows[n], self.rights)
            fresh = {"row": row, "title": None, "subjects": set(), "heading": self.heading}
            model = self.models.setdefault(n, Model(fresh, row))
            if model.is_open and row != model.listed:
                model.listed = row
                model.become(row=row, heading=self.heading)

    def publisher_changes(self):
        n = self.draw.choice(IDS)
        self.rows[n] = f"{self.draw.choice(['Title', 'Name'])} {n}", self.draw.choice(["First", ""])
        self.run()

    def template_is_edited(self):
        self.rights = self.draw.choice(["Free", "Reserved"])
        self.run()

    def name_is_matched(self):
        self.heading = self.draw.choice(["Example, Ann, 1950-", "Example, Ann, 1980-"])
        names.confirm(self.tx, WRITTEN, self.heading, "", "staff", None)
        for model in self.models.values():
            if model.status == "pending":
                model.become(heading=self.heading)

    def staff_edit(self):
        model, word = self.models[n := self.draw.choice(IDS)], self.draw.choice(["Oak", "Elm"])
        subjects, mods = model.shown["subjects"], views.show_record(self.tx, n)["mods"]
        typed = mods.replace("</mods>", f"<subject><topic>{word}</topic></subject></mods>")
        typed = mods if word in subjects else typed
        changes, operations, layers = self.draw.choice(
            [
                ({"title": word}, [], {"title": word}),
                ({"mods": typed}, [], {"subjects": subjects | {word}}),
                ({}, [Operation("add", "subject", word)], {"subjects": subjects | {word}}),
                ({}, [Operation("remove", "subject", word)], {"subjects": subjects - {word}}),
            ]
        )
        refusals = self.act([n], "edit", changes=changes, operations=operations)[1]
        assert bool(refusals) != model.is_open
        if model.is_open and said(model.shown | layers) != said(model.shown):
            model.become(heading=self.heading, **layers)

    def access_is_set(self):
        before, level = deepcopy(self.models), self.draw.choice(["public", "description", "staff"])
        acted, _ = self.act([n := self.draw.choice(IDS)], "edit", changes={"access": level})
        self.models[n].access = level
        self.perhaps_undo(acted, before)

    def staff_decide(self):
        before, ticked = deepcopy(self.models), self.draw.sample(IDS, self.draw.randint(1, 3))
        action = self.draw.choice(["approve"] * 4 + ["reject", "reject", "withdraw"])
        acted, _ = self.act(ticked, action)
        for n in ticked:
            getattr(self.models[n], action)()
        self.perhaps_undo(acted, before)

    def batch_edits(self):
        before, word = deepcopy(self.models), self.draw.choice(["Oak", "Elm"])
        change, layers = self.draw.choice(
            [
                (Change("set", "title", word), lambda _: {"title": word}),
                (Change("add", "subject", word), lambda held: {"subjects": held | {word}}),
                (Change("remove", "subject", word), lambda held: {"subjects": held - {word}}),
                (
                    Change("replace", "subject", word, "Ash"),
                    lambda held: {"subjects": {"Ash" if each == word else each for each in held}},
                ),
            ]
        )
        level, approve = self.draw.choice([None, None, "public", "staff"]), self.draw.random() < 0.5
        changes = [change] + [Change("set", "access", level)] * bool(level)
        batch = self.batch(Choice(search=Search()), Order(Action.EDIT, changes, approve))
        edited = []
        for n, model in ((n, model) for n, model in self.models.items() if model.is_open):
            model.access, new = level or model.access, layers(model.shown["subjects"])
            if said(model.shown | new) != said(model.shown):
                model.become(heading=self.heading, **new)
                edited.append(n)
            if approve:
                model.approve()
        self.perhaps_undo_batch(batch, before, edited)

    def batch_decides(self):
        before, named = deepcopy(self.models), self.draw.sample(IDS, self.draw.randint(1, 3))
        action = self.draw.choice(["approve", "approve", "reject", "withdraw"])
        batch = self.batch(Choice(named), Order(Action(action)))
        for n in named:
            getattr(self.models[n], action)()
        self.perhaps_undo_batch(batch, before)

    def batch(self, choice, order):
        batch = starting.start(self.tx, choice, order, "staff")
        assert not working.work(self.tx, batch)
        return batch

    def perhaps_undo_batch(self, batch, before, edited=()):
        """Also after a later batch that has itself been undone."""
        self.check()
        if self.models == before or self.draw.random() < 0.4:
            return
        if self.draw.random() < 0.5:
            later = self.batch(Choice(IDS), Order(Action(self.draw.choice(["approve", "reject"]))))
            with suppress(Conflict):  # it changed nothing
                working.work(self.tx, starting.start_undo(self.tx, later, "staff"))
            self.check()
        working.work(self.tx, starting.start_undo(self.tx, batch, "staff"))
        # A version that waits has its names matched anew whenever it is described.
        for old in (before[n] for n in edited if before[n].status == "pending"):
            old.become(heading=self.heading)
        self.models = before

    def perhaps_undo(self, acted, before):
        if self.draw.random() < 0.3:
            self.check()
            assert self.act(acted, "undo") == (acted, {})
            self.models = before

    def act(self, ids, action, **details):
        act = partial(getattr(decisions, action), actor="staff", **details)
        return decisions.decide_on(self.tx, dict.fromkeys(ids), act)

    def check(self):
        public = published_versions(self.tx, IDS)
        for n, model in self.models.items():
            record = views.show_record(self.tx, n)
            assert (record["status"], read(record["mods"])) == (model.status, said(model.shown))
            assert (n in public) == bool(model.public and model.access != "staff")
            has_snapshots = self.tx.scalar(sa.select(is_published(sa.literal(n))))
            assert has_snapshots == bool(model.public and model.access == "public")
            if n in public:
                assert read(public[n].mods) == said(model.public)
                assert public[n].is_open == (model.access == "public")


@pytest.mark.parametrize("seed", SEEDS)
async def test_records_follow_the_model(library, seed):
    world = World(None, random.Random(seed))

    def take(tx, step):
        """Each in a transaction of its own, since the lists' index sees only what is committed."""
        world.tx = tx
        step()
        world.check()

    await library.write(replace_list, index_list(b"name\nBo Other\n", "names.csv"))
    await library.write(take, world.run)
    steps = [world.publisher_changes, world.staff_edit, world.staff_decide] * 3
    steps += [world.template_is_edited, world.name_is_matched, world.access_is_set, world.run]
    steps += [world.batch_edits, world.batch_edits, world.batch_decides]
    for _ in range(70):
        await library.write(take, world.draw.choice(steps))
