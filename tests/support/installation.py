"""An installation, used from outside as its users use it."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support.launching import launched

ACCESSIO = str(Path(sys.executable).with_name("accessio"))


def eventually(check, seconds=60):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value


class Installation:
    """Loopback is allowed and politeness lifted, unless `settings` say otherwise."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.settings = {
            "data": str(self.folder / "data"),
            "allow_networks": "127.0.0.0/8",
            "host_rate": 0,
            "host_connections": 8,
            **settings,
        }

    @property
    def variables(self):
        return {f"ACCESSIO_{k.upper()}": str(v) for k, v in self.settings.items() if v is not None}

    @property
    def environment(self):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ACCESSIO_")}
        return inherited | self.variables

    def run(self, *words, status=0, input=None):
        """Run a command and check its exit status, unless that is None."""
        command = [ACCESSIO, *map(str, words)]
        with TemporaryDirectory() as scratch:
            streams = [Path(scratch, name) for name in ("stdin", "stdout", "stderr")]
            streams[0].write_text(input or "")
            with launched(command, self.environment, self.folder, *streams) as process:
                code = process.wait()
            done = subprocess.CompletedProcess(command, code, *(s.read_text() for s in streams[1:]))
        assert status in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
        return done

    def json(self, *words, status=0):
        printed = self.run(*words, "--json", status=status).stdout
        return [json.loads(line) for line in printed.split("\n") if line]

    def token(self, scope="admin"):
        return self.json("token", "create", f"test {scope}", "--scope", scope)[0]["token"]

    @contextmanager
    def serve(self, *services, port=None):
        """Yields a client with an admin token. The server's output goes to `serve.log`."""
        if port is None:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
        log = self.folder / "serve.log"
        bearer = {"Authorization": f"Bearer {self.token()}"}
        command = [ACCESSIO, "serve", *services, "--port", str(port)]
        with (
            launched(command, self.environment, Path.cwd(), os.devnull, log, log) as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=bearer, timeout=60) as client,
        ):

            def is_up():
                assert server.poll() is None, log.read_text()
                try:
                    return client.get("/healthz").is_success
                except httpx.TransportError:
                    return False

            try:
                eventually(is_up)
                client.server = server
                yield client
            finally:
                server.terminate()
