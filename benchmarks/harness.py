"""What the benchmarks share: a static server, timing in turns, and ratios."""

import shutil
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.installation import eventually
from tests.support.servers import free_port

SCRAPY = "scrapy==2.20.0"

_NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log;
events {{ worker_connections 4096; }}
http {{
  include /etc/nginx/mime.types; access_log {access_log}; sendfile on; keepalive_requests 1000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port} backlog=1024; root {root}; {rules} }}
}}
"""


@dataclass
class Ratio:
    """`value` should be at least `target`, or at most where `at_most` is set."""

    job: str
    value: float
    target: float | None  # None where the job is too small to time more than start-up
    detail: str  # the figures behind it
    at_most: bool = False

    @property
    def holds(self):
        if self.target is None:
            return True
        return self.value <= self.target if self.at_most else self.value >= self.target


def in_turns(contenders, rounds):
    """Median seconds of each contender: a function that runs, verifies, and returns its time."""
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            times[name].append(contender())
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def timed(command, **options):
    """Wall seconds of a whole command, start-up included."""
    began = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, **options)
    return time.perf_counter() - began


def peak_bytes(pid):
    """The peaks of a process and of its children, added up."""
    with suppress(OSError, IndexError):
        own = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return (int(own) << 10) + sum(map(peak_bytes, children))
    return 0


@contextmanager
def nginx(root, port=None, access_log="off", rules=""):
    """Serves a folder on loopback, and yields its origin."""
    port = port or free_port()
    folder = Path(root).with_name(f"nginx-{port}")
    folder.mkdir()
    config = folder / "nginx.conf"
    config.write_text(
        _NGINX.format(folder=folder, root=root, port=port, access_log=access_log, rules=rules)
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", folder / "error.log", "-c", config]) as server:
        try:
            eventually(lambda: _listens(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
