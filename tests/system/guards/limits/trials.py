"""How a limit is tried: what is at it is taken, and what is past it is refused with its cause."""

import os
import time
from contextlib import nullcontext

import pytest

from accessio.shared.errors import AccessioError, BadInput
from tests.support.wire_site import message

MB, GB = 1 << 20, 1 << 30
MINUTE, HOUR, DAY = 60, 3600, 86_400
# What a time-out is shortened to, in seconds.
SHORT = 1.5

heavy = pytest.mark.skipif(not os.environ.get("HEAVY_LIMITS"), reason="set HEAVY_LIMITS=1")
# Chromium reserves more memory than the usual cap allows.
in_browser = pytest.mark.usefixtures("room_for_chromium")


def between(within, past, refusal):
    """Cases of `n` and `outcome`: the first is taken, and the second refused in these words."""
    refused = pytest.raises(AccessioError, match=refusal)
    return [
        pytest.param(within, nullcontext(), id=str(within)),
        pytest.param(past, refused, id=str(past)),
    ]


def limit(figure, refusal):
    return between(figure, figure + 1, refusal)


def expiry(seconds, refusal):
    """For use with `clock`."""
    return between(seconds - 1, seconds + 1, refusal)


def time_out(refusal):
    """`n` is how long the work takes, against a limit that the test has shortened."""
    return between(SHORT / 2, SHORT * 1.5, refusal)


def raise_reported(*problems):
    """Some refusals are reported and not raised. Their words are checked like the others'."""
    if any(problems):
        raise BadInput(" ".join(filter(None, problems)))


def padding(size, head=b"", tail=b"", unit=b" "):
    """Pieces of `size` bytes in all: whole units between head and tail, and then spaces."""
    yield head
    units, rest = divmod(size - len(head) - len(tail), len(unit))
    at_once = max(MB // len(unit), 1)
    for done in range(0, units, at_once):
        yield unit * min(at_once, units - done)
    yield b" " * rest + tail


def padded_xml(size, text):
    """Short comments fill it, since no one text may be long."""
    head, opening, end = text.encode().rpartition(b"</")
    return padding(size, head, opening + end, b"<!--%s-->" % (b" " * 9000))


def streamed(pieces, **headers):
    """A page for a `WireSite` that states no length, so that its bytes must be counted."""

    def page(_):
        yield message(**{"Content_Length": None, "Connection": "close"} | headers)
        yield from pieces()

    return page


def late(seconds, page):
    return lambda _: time.sleep(seconds) or page


def slowly(seconds, function, *arguments):
    time.sleep(seconds)
    return function(*arguments)
