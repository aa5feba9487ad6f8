"""Webhooks, each durable before its answer, against an empty FastAPI endpoint."""

import json
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from accessio.shared.db.database import Database
from accessio.shared.queue import inspection
from accessio.shared.settings import Settings
from benchmarks.harness import Ratio, in_turns
from tests.support.installation import Installation, eventually
from tests.support.servers import Postgres, RabbitMQ, free_port, listens
from tests.system.cluster.publications import add_source, row
from tests.system.cluster.replicas import Replica

SECONDS = 4
CONNECTIONS = 64
BODY = json.dumps([row("https://publisher.example", 1) | {"abstract": "Some findings. " * 50}])


def load(scratch, url, token="none"):
    """Calls answered, and seconds for each."""
    script = scratch / "post.lua"
    script.write_text(
        f"wrk.method = 'POST'; wrk.body = [=[{BODY}]=]\n"
        f"wrk.headers['Authorization'] = 'Bearer {token}'\n"
        "wrk.headers['Content-Type'] = 'application/json'\n"
    )
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "-s", script, url]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    calls, rate = re.search(r"(\d+) requests in.*Requests/sec: *([\d.]+)", report, re.S).groups()
    return int(calls), 1 / float(rate)


def empty(scratch):
    port = free_port()
    peer = Path(__file__).with_name("peers") / "empty_endpoint.py"
    with subprocess.Popen([sys.executable, peer, str(port)]) as server:
        try:
            eventually(lambda: listens(port))
            return load(scratch, f"http://127.0.0.1:{port}/")[1]
        finally:
            server.kill()


def accessio(scratch, **servers):
    """The webhook service alone. It is killed, and then every answered call must be stored."""
    urls = {name: server.fresh_url() for name, server in servers.items()}
    installation = Installation(tempfile.mkdtemp(dir=scratch), **urls)
    add_source(installation)
    token = installation.token("push")
    with Replica(installation, "webhook") as replica:
        eventually(replica.answers)
        calls, seconds = load(scratch, f"{replica.origin}/api/v1/sources/reports/rows", token)
    database = Database(Settings.load(**installation.settings))
    with closing(database), database.reading() as connection:
        [stored] = (d for d in inspection.depths(connection) if d["kind"] == "RowsReceived")
    assert calls <= stored["waiting"] <= calls + CONNECTIONS
    return seconds


def measure(scratch, rounds):
    with Postgres() as postgres, RabbitMQ() as rabbitmq:
        ours = {
            "SQLite": partial(accessio, scratch),
            "Postgres": partial(accessio, scratch, database_url=postgres),
            "Postgres and RabbitMQ": partial(
                accessio, scratch, database_url=postgres, broker_url=rabbitmq
            ),
        }
        seconds = in_turns({"empty": partial(empty, scratch), **ours}, rounds)
    for name in ours:
        rates = f"{1 / seconds[name]:,.0f} against {1 / seconds['empty']:,.0f} calls a second"
        job = f"webhooks on {name}, against an empty endpoint"
        yield Ratio(job, seconds["empty"] / seconds[name], 0.4, rates)
