"""What the fork server imports once, so that each command that it starts need not."""

import atexit
import gc
import importlib
import os
import sys
import time

from accessio import assembly
from accessio.cli.main import COMMANDS, main
from accessio.server import application, routes  # noqa: F401

for name in COMMANDS:
    importlib.import_module(f"accessio.cli.commands.{name}")
routes.routers(assembly.SERVICES)
gc.freeze()


def run(command, environment, folder, streams):
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(folder)
    for number, path in enumerate(streams):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY
        os.dup2(os.open(path, flags), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.argv = command
    try:
        sys.exit(main())
    finally:
        atexit._run_exitfuncs()
