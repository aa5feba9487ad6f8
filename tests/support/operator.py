"""An operator at the command line, with the means to lose, put back, kill and mistime things."""

import hashlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from subprocess import CompletedProcess

import psycopg
import sqlalchemy as sa

from accessio import assembly
from accessio.cli import main
from accessio.shared.db.database import Database
from accessio.shared.storage.file_store import FileStore
from tests.support.installation import Installation
from tests.support.servers import fresh_name

KILLED = 137


class Operator(Installation):
    """Commands run in a fork of this process, which is quick, and lets a test reach into them."""

    def __init__(self, folder, **settings):
        super().__init__(folder, lease_seconds=1, **settings)
        self.clock_offset = 0
        assembly.handlers(assembly.SERVICES)

    def run(self, *words, status=0, input=None, killed_at=None):
        """`killed_at` counts the command's commits and its changes to stores."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            if (child := os.fork()) == 0:
                self._as_child(list(map(str, words)), out, err, killed_at)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            out.seek(0), err.seek(0)
            done = CompletedProcess(words, code, out.read(), err.read())
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, code), f"{words}: {code}: {done.stdout}{done.stderr}"
        return done

    def refusal(self, *words):
        return self.run(*words, status=2).stderr

    def _as_child(self, words, out, err, killed_at):
        code = 99
        try:
            os.chdir(self.folder)
            os.environ.update(self.variables)
            os.dup2(err.fileno(), 2)
            sys.stdout, sys.stderr = out, err
            true_time = time.time
            time.time = lambda: true_time() + self.clock_offset
            if killed_at is not None:
                _die_at(killed_at)
            code = main.main(words)
        except BaseException:
            traceback.print_exc()
        finally:
            out.flush(), err.flush()
            os._exit(code)

    def titles(self):
        return {record["id"]: record["title"] for record in self.json("records", "list")}

    @property
    def store(self):
        url = self.settings.get("store_url")
        return Path(url.removeprefix("file://")) if url else Path(self.settings["data"], "store")

    @property
    def _postgres(self):
        url = self.settings.get("database_url")
        return url and sa.make_url(url)

    @property
    def _sqlite(self):
        return Path(self.settings["data"], "accessio.db")

    def snapshot(self):
        """Of the database alone."""
        if self._postgres:
            self._on_server(f"CREATE DATABASE {(name := fresh_name())} TEMPLATE {{}}")
            return name
        copy = self.folder / f"{fresh_name()}.db"
        with closing(sqlite3.connect(self._sqlite)) as live, closing(sqlite3.connect(copy)) as new:
            live.backup(new)
        return copy

    def put_back(self, snapshot):
        if self._postgres:
            self._on_server("DROP DATABASE {} WITH (FORCE)")
            self._on_server(f"CREATE DATABASE {{}} TEMPLATE {snapshot}")
        else:
            self.lose_database()
            shutil.copyfile(snapshot, self._sqlite)

    def lose_database(self):
        if self._postgres:
            self._on_server("DROP DATABASE {} WITH (FORCE)")
            self._on_server("CREATE DATABASE {}")
        else:
            for path in self._sqlite.parent.glob("accessio.db*"):
                path.unlink()

    def lose_store(self):
        shutil.rmtree(self.store, ignore_errors=True)
        self.store.mkdir(parents=True)

    def query(self, statement):
        """Nothing, where the database is lost."""
        try:
            if self._postgres:
                with psycopg.connect(self.settings["database_url"]) as connection:
                    return connection.execute(statement).fetchall()
            with closing(sqlite3.connect(f"file:{self._sqlite}?mode=rw", uri=True)) as connection:
                return connection.execute(statement).fetchall()
        except (psycopg.errors.UndefinedTable, sqlite3.OperationalError):
            return []

    def _on_server(self, statement):
        server = self._postgres.set(database="postgres").render_as_string(hide_password=False)
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(statement.format(self._postgres.database))


def _die_at(step):
    steps = count()

    def take_step():
        if next(steps) == step:
            os._exit(KILLED)

    def watched(change):
        async def change_store(*arguments):
            take_step()
            return await change(*arguments)

        return change_store

    writing = Database.writing

    @contextmanager
    def watched_writing(database):
        with writing(database) as tx:
            yield tx
            take_step()

    Database.writing = watched_writing
    for name in ("put", "put_many", "put_file", "replace_file", "delete"):
        setattr(FileStore, name, watched(getattr(FileStore, name)))


def files_under(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def manifests_in(store):
    """Those of records that are sound, read without Accessio."""
    for path in store.glob("manifests/0*/*.json"):
        _, seal, rest = path.read_bytes().split(b"\n", 2)
        if hashlib.sha256(rest).hexdigest().encode() in seal:
            yield json.loads(path.read_bytes())
