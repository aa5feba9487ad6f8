"""An operator's steps in any order. `LONG_PROPERTY_TESTS=1` draws many more.

What each copy knows is read from its own files and tables, without Accessio.
"""

import hashlib
import json
import os
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.accessio.preservation.holdings import flip
from tests.support.office import Office
from tests.support.operator import KILLED, Operator, manifests_in
from tests.support.site import Site

EXAMPLES, STEPS = (60, 25) if os.environ.get("LONG_PROPERTY_TESTS") else (4, 14)
KILLS = st.none() | st.integers(0, 20)
RECORDS = "SELECT id, revision, created_at, key FROM records"


def latest(rows):
    """By number: the revision, the time of creation, and whether it is taken down."""
    found = {}
    for number, revision, created_at, key in sorted(rows, key=lambda row: row[1]):
        assert found.get(number, (0, created_at))[1] == created_at, f"{number} was given twice"
        found[number] = (revision, created_at, key == "")
    return found


def rows_in(store):
    records = (manifest["record"] for manifest in manifests_in(store))
    return [(r["id"], r["revision"], r["created_at"], r["key"]) for r in records]


def sound_files(store):
    paths = store.glob("documents/*/*.pdf")
    return {p.stem for p in paths if hashlib.sha256(p.read_bytes()).hexdigest() == p.stem}


class Operations(RuleBasedStateMachine):
    def __init__(self, folder, postgres):
        super().__init__()
        self.postgres, self.site = postgres, Site().__enter__()
        self.office, self.names = Office(self.site), count()
        self.operator, self.backup = Operator(folder), folder / "backup"
        self.snapshots = []

    def teardown(self):
        try:
            if self.snapshots:
                self.recover(None)
                self.operator.clock_offset = 0
                self.command("run", "reports", "--recheck")
        finally:
            self.site.__exit__()

    @property
    def has_backup(self):
        return (self.backup / "backup.json").exists()

    def in_backup(self, statement):
        if not self.has_backup:
            return []
        name = json.loads((self.backup / "backup.json").read_text())["database"]
        with closing(sqlite3.connect(f"file:{self.backup / name}?immutable=1", uri=True)) as tables:
            return tables.execute(statement).fetchall()

    def anywhere(self):
        operator = self.operator
        rows = [*operator.query(RECORDS), *rows_in(operator.store), *self.in_backup(RECORDS)]
        accounts = "SELECT username FROM users"
        files = sound_files(operator.store)
        if self.has_backup:
            rows += rows_in(self.backup / "store")
            files |= sound_files(self.backup / "store")
        return latest(rows), files, {*operator.query(accounts), *self.in_backup(accounts)}

    def taken_down_files(self):
        listed = (
            row[0] for row in self.operator.query("SELECT CAST(files AS text) FROM takedowns")
        )
        files = {sha256 for text in listed for sha256 in json.loads(text)}
        stored = (
            down for each in manifests_in(self.operator.store) for down in each.get("takedowns", ())
        )
        return files.union(*(down["files"] for down in stored))

    def command(self, *words, killed_at=None):
        """No command, whether it is refused, killed or done, loses what any copy had."""
        records, files, accounts = self.anywhere()
        done = self.operator.run(*words, status=None, killed_at=killed_at)
        records_now, files_now, accounts_now = self.anywhere()
        for number, (revision, created_at, is_down) in records.items():
            assert records_now[number][0] >= revision and records_now[number][1] == created_at
            assert records_now[number][2] >= is_down
        assert files - self.taken_down_files() <= files_now and accounts <= accounts_now
        return done

    def ordinary(self, *words, killed_at=None):
        """Whatever is allowed to work, works on a database that has all that the store has."""
        held, stored = latest(self.operator.query(RECORDS)), latest(rows_in(self.operator.store))
        if self.command(*words, killed_at=killed_at).returncode == 0:
            assert all(held[number] >= state for number, state in stored.items())

    @initialize(on_postgres=st.booleans())
    def install(self, on_postgres):
        if on_postgres:
            self.operator.settings["database_url"] = self.postgres.fresh_url()
        self.office.publish("first")
        self.operator.run("run", self.office.source_file(self.operator.folder))
        self.operator.run("backup", self.backup)
        self.snapshots.append(self.operator.snapshot())

    @rule(new=st.integers(0, 2), killed_at=KILLS)
    def run(self, new, killed_at):
        for _ in range(new):
            self.office.publish(f"n{next(self.names)}")
        self.ordinary("run", "reports", killed_at=killed_at)

    @rule(number=st.integers(1, 3), act=st.sampled_from(["approve", "reject"]), killed_at=KILLS)
    def decide(self, number, act, killed_at):
        self.ordinary("records", act, number, killed_at=killed_at)

    @rule(number=st.integers(1, 3), killed_at=KILLS)
    def take_down(self, number, killed_at):
        self.ordinary("takedown", number, "--reason", "By order", killed_at=killed_at)

    @rule()
    def add_account(self):
        self.ordinary("user", "add", f"user{next(self.names)}")

    @rule(killed_at=KILLS)
    def back_up(self, killed_at):
        self.ordinary("backup", self.backup, killed_at=killed_at)

    @rule()
    def take_snapshot(self):
        if self.operator.run("source", "show", "reports", status=None).returncode == 0:
            self.snapshots.append(self.operator.snapshot())

    @rule(which=st.integers(0, 5))
    def put_database_back(self, which):
        self.operator.put_back(self.snapshots[which % len(self.snapshots)])

    @rule()
    def lose_database(self):
        self.operator.lose_database()

    @rule()
    def lose_store(self):
        self.operator.lose_store()
        # What only the store knew is gone, so no older database can be told from a newer one.
        del self.snapshots[1:]

    @rule(which=st.integers(0, 50), kind=st.sampled_from(["documents/*/*", "manifests/0*/*"]))
    def damage_a_file(self, which, kind):
        if paths := sorted(self.operator.store.glob(kind)):
            flip(paths[which % len(paths)])

    @rule(hours=st.sampled_from([-2, 0, 2]))
    def move_clock(self, hours):
        self.operator.clock_offset = hours * 3600

    @rule(killed_at=KILLS)
    def rebuild(self, killed_at):
        self.command("rebuild", killed_at=killed_at)

    @rule(killed_at=KILLS)
    def restore(self, killed_at):
        self.command("restore", self.backup, killed_at=killed_at)

    @precondition(lambda self: "database_url" not in self.operator.settings)
    @rule(killed_at=KILLS)
    def migrate(self, killed_at):
        operator = self.operator
        if operator.run("source", "show", "reports", status=None).returncode:
            return
        before, old = self.anywhere(), dict(operator.settings)
        new = {
            "database_url": self.postgres.fresh_url(),
            "store_url": (operator.folder / "new").as_uri(),
        }
        operator.settings = old | new
        if operator.run("migrate", status=None, killed_at=killed_at).returncode == KILLED:
            operator.run("migrate")
        operator.settings = old
        assert "has moved" in operator.refusal("records", "reject", 1)
        operator.settings = old | new
        assert self.anywhere() == before
        self.snapshots = [operator.snapshot()]

    @rule(killed_at=KILLS)
    def recover(self, killed_at):
        """Do as the refusals say. Then all that has a sound copy is there."""
        operator = self.operator
        for _ in range(6):
            said = operator.run("source", "show", "reports", status=None).stderr
            if "verify --repair" in said:
                said = self.command("verify", "--repair", self.backup, killed_at=killed_at).stderr
                if "accessio restore" in said:
                    operator.lose_database()
            elif "accessio restore" in said or "There is no source" in said:
                if (
                    "already has rows"
                    in self.command("restore", self.backup, killed_at=killed_at).stderr
                ):
                    operator.lose_database()
            elif "accessio rebuild" in said:
                self.command("rebuild", killed_at=killed_at)
            else:
                break
            killed_at = None
        operator.run("source", "show", "reports")
        self.command("verify", "--repair", self.backup)
        held = latest(operator.query(RECORDS))
        assert all(
            held[number] >= state for number, state in latest(rows_in(operator.store)).items()
        )
        needed = {sha256 for (sha256,) in operator.query("SELECT sha256 FROM versions")}
        assert needed & self.anywhere()[1] <= sound_files(operator.store)


@pytest.mark.timeout(60 * EXAMPLES)
def test_nothing_is_lost_renumbered_or_brought_back_in_any_order(tmp_path_factory, postgres):
    run_state_machine_as_test(
        lambda: Operations(tmp_path_factory.mktemp("operator"), postgres),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=STEPS,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
