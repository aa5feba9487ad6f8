import subprocess
import sys

from accessio.cli.main import COMMANDS

# Forks, so that the libraries are imported once and our own modules anew for each command.
EACH_ALONE = """
import importlib, os, sys, lxml.etree, pydantic, sqlalchemy
for name in sys.argv[1:]:
    if not os.fork():
        importlib.import_module(f"accessio.cli.commands.{name}")
        os._exit(0)
    assert os.wait()[1] == 0, name
"""


def test_no_command_relies_on_what_another_has_imported():
    """The other tests' commands start with every module loaded, which would hide a cycle."""
    done = subprocess.run([sys.executable, "-P", "-c", EACH_ALONE, *COMMANDS], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_a_run_does_not_wait_for_the_web_framework():
    code = """
import sys, accessio.cli.commands.run
from accessio.assembly import handlers
handlers(["harvester", "transformer", "renderer", "ingest"])
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "accessio.services.ingest.service" in loaded and "fastapi" not in loaded
