"""Starts `accessio` as a process of its own.

Importing takes a command half a second and a server two, which over all tests is many minutes.
So under pytest they are forked from a process that has done the importing.
`FRESH_INTERPRETERS=1` turns that off, and the benchmarks never use it.
"""

import multiprocessing
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "tests.support.preloaded", __name__])


class _Forked(_FORKS.Process):
    """As much of a `Popen` as the tests use."""

    def run(self):
        from tests.support import preloaded

        preloaded.run(*self._args)

    def poll(self):
        return self.exitcode

    def wait(self):
        self.join()
        return self.exitcode


@contextmanager
def launched(command, environment, folder, stdin, stdout, stderr):
    """The three streams are paths. Leaving the block waits for the process."""
    with ExitStack() as stack:
        is_ours = Path(command[0]).parent == Path(sys.executable).parent
        if (
            is_ours
            and "PYTEST_CURRENT_TEST" in os.environ
            and not environment.get("FRESH_INTERPRETERS")
        ):
            process = _Forked(args=(command, environment, folder, (stdin, stdout, stderr)))
            process.start()
            stack.callback(process.join)
        else:
            streams = {
                "stdin": stack.enter_context(Path(stdin).open()),
                "stdout": stack.enter_context(Path(stdout).open("a")),
                "stderr": stack.enter_context(Path(stderr).open("a")),
            }
            popen = subprocess.Popen(command, env=environment, cwd=folder, **streams)
            process = stack.enter_context(popen)
        try:
            yield process
        except BaseException:
            process.kill()
            raise
