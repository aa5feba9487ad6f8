"""Running tests where nothing can leave the machine: in a network that has only loopback.

Files named `isolated_*.py` are not collected. `test_isolated.py` runs each through `run_isolated`.
"""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
_UNSHARE = ["unshare", "--net", "--mount", "sh", "-ec"]
# The mount is private too. It sends look-ups to a resolver that a test may start.
_PREPARE = 'ip link set lo up; mount --bind "$0" /etc/resolv.conf; exec "$@"'


def run_isolated(name, folder):
    resolver = folder / "resolv.conf"
    resolver.write_text("nameserver 127.0.0.1\noptions attempts:1\n")
    inside = [*_UNSHARE, _PREPARE, resolver]
    if subprocess.run([*inside, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / name]
    done = subprocess.run(
        [*inside, *tests, "--tb=short", "--basetemp", folder / "tests"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20_000:]


def require_isolation():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Run this through test_isolated.py, which cuts off the network.", False)
