import json

import httpx
import pytest
from fastapi import Request

from accessio.cli.commands import refine
from accessio.services.transformer.refine.api import refine_rows
from accessio.services.transformer.refine.files import refine_file
from accessio.services.transformer.refine.history import History
from accessio.services.transformer.template import check_template
from accessio.shared.processes.pool import ProcessPool
from tests.services.transformer.refine.histories import split_column, transform
from tests.services.transformer.refine.test_histories import SITEMAP, source_with
from tests.system.guards.limits.trials import GB, MB, between, heavy, limit, time_out

pytestmark = pytest.mark.anyio


def refined(expression):
    return refine_file(json.dumps([transform("a", expression)]), b"a\nb\n", "rows")


@pytest.mark.parametrize(("n", "outcome"), between(250, 350, "nested|deep"))
def test_levels_of_brackets(n, outcome):
    with outcome:
        assert refined("(" * n + "'c'" + ")" * n) == b"a\r\nc\r\n"


@pytest.mark.parametrize(("n", "outcome"), limit(100_000, "repeats more than 100,000"))
def test_repeats_in_a_regex(n, outcome):
    with outcome:
        refined(f"value.replace(/a{{{n}}}/, '')")


@pytest.mark.parametrize(("asked", "planned"), [(0, 20), (500, 200)])
@pytest.mark.parametrize(("n", "outcome"), limit(0, "title"))
def test_pieces_of_a_split(n, outcome, asked, planned):
    with outcome:
        steps = [split_column("title", ":", maxColumns=asked)]
        source = source_with(steps, f"{{title {planned + n}}}", sitemap=SITEMAP)
        check_template(source, source.columns())


@pytest.mark.parametrize(("n", "outcome"), time_out("The history took longer than"))
async def test_time_for_a_file(n, outcome, context, slow_children):
    slow_children(30 + 10, n)
    with outcome:
        form = {"history": json.dumps([transform("a", "value")])}
        rows = {"rows": b"a\n" + (b"b" * 999 + b"\n") * 1000}
        sent = httpx.Request("POST", "http://localhost", data=form, files=rows)

        async def receive():
            return {"type": "http.request", "body": sent.read()}

        headers = [(name.lower(), value) for name, value in sent.headers.raw]
        await refine_rows(context, None, Request({"type": "http", "headers": headers}, receive))


@heavy
@pytest.mark.parametrize(("rows", "memory"), [(1, 2 * GB), (30_000_000, 3_000_000_000)])
@pytest.mark.parametrize(("n", "outcome"), between(-200 * MB, 0, "memory"))
async def test_memory_for_the_command(n, outcome, rows, memory):
    with outcome:
        async with ProcessPool(1, memory_mb=4096) as pool:
            await pool.call(take_memory, rows, memory + n)


def take_memory(rows, size):
    with refine._limited(History([transform("a", "value")]), bytes(rows)):
        bytes(size)
