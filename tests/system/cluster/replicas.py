"""Services as separate processes that can be killed and started again."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import httpx

from tests.support.installation import ACCESSIO, eventually
from tests.support.servers import free_port, listens

PIPELINE = ("webhook", "harvester", "transformer", "renderer", "ingest")


class Replica:
    """One `accessio serve`, with its children. No service named means all of them."""

    def __init__(self, installation, *services, port=None):
        self.installation = installation
        self.services = services
        self.port = port or free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.log = installation.folder / f"{'-'.join(services) or 'all'}-{self.port}.log"
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        command = [ACCESSIO, "serve", *self.services, "--port", str(self.port)]
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", *command],
                env=self.installation.environment,
                stdout=output,
                stderr=output,
                process_group=0,
            )

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def answers(self, path="/readyz?strict=true"):
        assert self.process.poll() is None, self.log.read_text()[-3000:]
        with suppress(httpx.TransportError):
            return listens(self.port) and httpx.get(self.origin + path, verify=False).is_success
        return False

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


def start_all(stack, replicas):
    """Start them together, to be killed when `stack` closes, and wait until all are ready."""
    for replica in replicas:
        stack.enter_context(replica)
    for replica in replicas:
        eventually(replica.answers, 180)
    return replicas
