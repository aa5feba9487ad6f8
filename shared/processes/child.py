"""The child's side of `pool.py`. It imports little, so that it starts quickly."""

import contextlib
import fcntl
import gc
import importlib
import os
import pickle
import resource
import signal
import struct
import sys
import traceback
from collections.abc import Callable

from accessio.shared.errors import AccessioError

LENGTH = struct.Struct("!Q")
OUT_OF_MEMORY = 3

Call = tuple[Callable[..., object], tuple[object, ...]]


def frame(value: object) -> tuple[bytes, bytes]:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)), body


def each(calls: list[Call]) -> list[object]:
    """What each call returns or raises."""
    outcomes: list[object] = []
    for function, args in calls:
        try:
            outcomes.append(function(*args))
        except MemoryError:
            raise
        except Exception as error:
            outcomes.append(_portable(error))
    return outcomes


def serve(channel: int, memory_bytes: int, preload: list[str]) -> None:
    _die_with_parent()
    gc.set_threshold(50_000)  # as in the parent: imports and parsers make hardly any cycles
    with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for module in preload:
        importlib.import_module(module)
    with os.fdopen(channel, "rb") as calls, os.fdopen(os.dup(channel), "wb") as answers:
        # The status is set before the channel closes, which is when the parent asks for it.
        try:
            while header := calls.read(LENGTH.size):
                answers.writelines(_answer(calls.read(LENGTH.unpack(header)[0])))
                answers.flush()
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        except ConnectionError:
            os._exit(0)


def _answer(call: bytes) -> tuple[bytes, bytes]:
    try:
        function, args, seconds = pickle.loads(call)
        # Unhandled, the alarm ends the process even while C code holds the interpreter.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return frame((function(*args), None))
    except MemoryError:
        raise
    except Exception as error:
        return frame((None, _portable(error)))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _portable(error: Exception) -> Exception:
    """The error in a form that survives pickling, with its traceback if it is a bug."""
    story = "" if isinstance(error, AccessioError) else traceback.format_exc()
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(repr(error)) if story else AccessioError(str(error))
    if story:
        error.add_note(f"In a child process:\n{story}")
    return error


def _die_with_parent() -> None:
    """Only the parent holds the other end of standard input. Its closing raises a fatal SIGIO."""
    for fatal in (signal.SIGIO, signal.SIGALRM):
        signal.signal(fatal, signal.SIG_DFL)
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, fcntl.fcntl(0, fcntl.F_GETFL) | os.O_ASYNC)


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
