import io

import pikepdf
import pytest

from accessio.services.renderer import pdf_jobs, printing
from accessio.services.renderer.finding import Finder
from accessio.shared.pdf.reading import check_pdf
from accessio.shared.processes import pool as children_module
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records.drafts import Capture
from accessio.shared.storage.checksums import sha256_of
from tests.support.documents import make_pdf, page
from tests.support.wire_site import WireSite, message
from tests.system.guards.limits.trials import (
    GB,
    MB,
    SHORT,
    between,
    heavy,
    in_browser,
    late,
    limit,
    padding,
    raise_reported,
    streamed,
    time_out,
)

PDF = make_pdf()

pytestmark = pytest.mark.anyio


async def captured(renderer, *urls):
    outcome = await renderer.capture(*urls)
    raise_reported(outcome.problem)
    return outcome


async def found(renderer, url, folder):
    context = renderer.context
    finder = Finder(context.fetcher.fetch, context.pool, Capture(), url)
    return (await finder.find(url, folder / "found")).response


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(2 * GB, "larger than the limit of 2 GB"))
async def test_size_of_a_pdf(n, outcome, renderer, wire, tmp_path):
    wire["/a.pdf"] = streamed(lambda: padding(n, PDF))
    with outcome:
        assert (await found(renderer, wire.url("/a.pdf"), tmp_path)).size == n


@pytest.mark.parametrize(("n", "outcome"), limit(32 * MB, "a page of over 32 MB"))
async def test_markup(n, outcome, renderer, wire, tmp_path):
    wire["/a"] = streamed(lambda: padding(n, page().encode()))
    with outcome:
        assert (await found(renderer, wire.url("/a"), tmp_path)).size == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(500, "1 to 500 parts"))
async def test_parts(n, outcome, renderer, wire):
    wire["*"] = message(PDF)
    with outcome:
        outcome = await captured(renderer, *(wire.url(f"/{part}.pdf") for part in range(n)))
        assert outcome.document.pages == n


@pytest.mark.parametrize(
    "onward",
    ["<meta http-equiv=refresh content='0; url=/{}'>", "<script>location = '/{}'</script>"],
    ids=["landing", "script"],
)
@pytest.mark.parametrize(("n", "outcome"), limit(3, "page to page|keeps"))
@in_browser
async def test_steps(n, outcome, onward, renderer, wire):
    with outcome:
        wire.update({f"/{step}": page(head=onward.format(step + 1)) for step in range(n)})
        wire[f"/{n}"] = message(PDF)
        assert await renderer.pdf(await captured(renderer, wire.url("/0"))) == PDF


async def shows_late_text(renderer, wire, script):
    wire["/a"] = page(
        f"<p id=p></p><script>const show = () => p.append('Tardy'); {script}</script>"
    )
    return "Tardy" in await renderer.text(await captured(renderer, wire.url("/a")))


@heavy
@pytest.mark.parametrize(("n", "within"), [(2900, True), (3900, False)])
@in_browser
async def test_one_timer(n, within, renderer, wire):
    assert await shows_late_text(renderer, wire, f"setTimeout(show, {n})") == within


@heavy
@pytest.mark.parametrize(("n", "within"), [(3800, True), (5800, False)])
@in_browser
async def test_timers_in_all(n, within, renderer, wire):
    assert (
        await shows_late_text(
            renderer, wire, f"setTimeout(() => setTimeout(show, {n / 2}), {n / 2})"
        )
        == within
    )


@pytest.mark.parametrize(("n", "within"), [(SHORT / 2, True), (SHORT * 3, False)])
@in_browser
async def test_requests_of_scripts(n, within, renderer, wire, scale):
    scale(printing, "QUIET_SECONDS", 10)
    # From another site: a page without its own site's data is not printed at all.
    with WireSite() as other:
        other["/"] = late(n, "data")
        script = f"fetch('{other.url()}', {{mode: 'no-cors'}}).then(show)"
        assert await shows_late_text(renderer, wire, script) == within


@pytest.mark.parametrize("job", ["check", "fingerprint", "merge"])
@pytest.mark.parametrize(("n", "outcome"), time_out("could not be read: it took longer than"))
async def test_time_for_a_pdf(n, outcome, job, renderer, tmp_path, slow_children, scale):
    slow_children(60 if job == "check" else 600, n)
    # A slow check outlasts the trip that it shares, and is then made alone.
    scale(children_module, "TRIP_SECONDS", 2, 0.000_001)
    with outcome:
        (path := tmp_path / "a.pdf").write_bytes(PDF)
        given = ([("One", path)], "a", tmp_path / "b.pdf") if job == "merge" else (path, "a")
        result = await getattr(pdf_jobs, job)(renderer.context.pool, *given)
        if job == "check":
            assert result == (sha256_of(path), check_pdf(PDF))
        else:
            assert check_pdf(tmp_path / "b.pdf") if job == "merge" else result


@heavy
@pytest.mark.parametrize(("n", "outcome"), between(85, 95, "90 seconds"))
@in_browser
async def test_time_to_print(n, outcome, renderer, wire):
    busy = f"for (const end = Date.now() + {n * 1000}; Date.now() < end;);"
    wire["/a"] = page(f"<script>addEventListener('beforeprint', () => {{{busy}}})</script>")
    with outcome:
        await captured(renderer, wire.url("/a"))


@heavy
@pytest.mark.parametrize(
    ("n", "outcome"), between(2 * GB - 64 * MB, 2 * GB, "more than 2048 MB of memory")
)
async def test_memory_of_a_child(n, outcome):
    with outcome:
        async with ProcessPool(1) as pool:
            assert await pool.call(eval, f"len(bytes({n}))") == n


@pytest.mark.parametrize(("n", "within"), [(49.5, True), (50.5, False)])
@in_browser
async def test_widened_paper(n, within, renderer, wire):
    pixels = n / 8.5 / 1.02 * (8.5 - 0.8) * 144
    wire["/a"] = page(f"<table width={pixels:.0f}><tr><td>Left<td align=right>Right</table>")
    printed = await renderer.pdf(await captured(renderer, wire.url("/a")))
    with pikepdf.open(io.BytesIO(printed)) as pdf:
        inches = float(pdf.pages[0].mediabox[2]) / 72
    assert inches == pytest.approx(min(n, 50), abs=0.2)
    assert (inches == pytest.approx(n, abs=0.2)) == within
