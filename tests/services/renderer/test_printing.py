import asyncio
import io

import pikepdf
import pytest

from accessio.services.renderer.printing import PrintingTab, PrintSettings
from accessio.shared.html.soft_404 import soft_404
from accessio.shared.queue.messages.pipeline import new_run_id
from accessio.shared.records.drafts import Part
from tests.support.documents import PROSE, make_pdf, page, png
from tests.support.site import Reply

pytestmark = pytest.mark.anyio


def image_sizes(pdf):
    images = (o for o in pdf.objects if isinstance(o, pikepdf.Stream) and "/Width" in o)
    return {int(image.Width) for image in images}


async def test_a_print_has_tags_outline_links_and_lazy_images(renderer, site):
    for width in (101, 102, 103):
        site[f"/{width}.png"] = png("teal", (width, 50))
    site["/news"] = page(
        """<h2>Café</h2><a href="/more">More</a><details><summary>Notes</summary>Folded</details>
        <div style="height: 5000px"></div><img loading=lazy src=101.png><img data-src=102.png>
        <img id=late width=103 height=50><script>
        const load = ([seen]) => { if (seen.isIntersecting) late.src = "103.png" };
        new IntersectionObserver(load).observe(late)
        </script>""",
        after='<div style="position: fixed; bottom: 0">Accept our biscuits</div>',
    )
    outcome = await renderer.capture(site.url("/news"))
    text = await renderer.text(outcome)
    assert "Café" in text and "Folded" in text and "biscuits" not in text
    with pikepdf.open(io.BytesIO(await renderer.pdf(outcome))) as pdf:
        assert pdf.Root.MarkInfo.Marked and "/StructTreeRoot" in pdf.Root
        (heading,) = pdf.open_outline().root
        assert (heading.title, heading.children[0].title) == ("Statement", "Café")
        assert site.url("/more") == pdf.pages[0].Annots[0].A.URI
        assert image_sizes(pdf) == {101, 102, 103}
    assert site.paths().count("/news") == 1


@pytest.mark.parametrize("hide", [".share", "p:contains(Share)"])
async def test_content_and_hide_choose_what_is_printed(renderer, site, hide):
    site["/news"] = page("<p class=share>Share this</p>", before="Loose text<div>Menu</div>")
    outcome = await renderer.capture(site.url("/news"), content="main", hide=(hide, "#absent"))
    assert await renderer.text(outcome) == f"Statement {PROSE.strip()}"
    missing = await renderer.capture(site.url("/news"), content="#story", known=[outcome])
    assert "nothing that matches content “#story”" in missing.problem


def dressed(n, semantic, figure="4.2", bar=40, width=40, stroke=10):
    """The same statement, in the surroundings of day `n`."""
    content = f"""<h1>Statement</h1><p>{PROSE * 2}<table><tr><td>Growth<td>{figure}</table>
      <div class="market-share"><img src="/chart.png?v={n}"></div><input type=hidden value={n}>
      <svg id="c{n}" width=200 height=50><rect width={bar} height=9 clip-path="url(#c{n})"/></svg>
      <div style="background: red; width: {width}%">&nbsp;</div><canvas id=plot></canvas>
      <script>plot.getContext("2d").fillRect(0, 0, {stroke}, 9)</script><!-- {n} -->
      <a href="/next?token={n}">Next</a>
      <div class="related-items"><a href=/{n}>Story {n}</a></div>"""
    if semantic:
        return f"""<header>Alert {n}</header><p>Closed on day {n}</p><img src=/ad.png><main>
          <nav>Home {n}</nav>{content}</main><footer>Served at {n}</footer>"""
    return f"""<div id=siteBanner>Alert {n}<img src=/ad.png></div>
      <div><a href=/a>A</a> <a href=/b>B</a> <a href=/c>Day {n}</a></div>
      <div class="wrap has-banner">{content}</div><div class=pagefooter2>Served at {n}</div>"""


@pytest.mark.parametrize("semantic", [True, False])
async def test_only_changed_content_is_printed_again(renderer, site, semantic, monkeypatch):
    url, site.etags = site.url("/news"), True
    site["/chart.png"] = Reply(png("blue"), headers={"Cache-Control": "max-age=9999"})
    site["/news"], site["/ad.png"] = dressed(1, semantic), png("red")
    held = await renderer.capture(url)

    site["/news"], site["/ad.png"] = dressed(2, semantic), png("green")
    with monkeypatch.context() as patch:
        patch.delattr(PrintingTab, "print")
        assert (await renderer.capture(url, known=[held])).result == "same"

    run = new_run_id()
    for change in ({"figure": "4.3"}, {"bar": 41}, {"width": 41}, {"stroke": 11}, {}):
        site["/news"] = dressed(1, semantic, **change)
        outcome = await renderer.capture(url, known=[held], run=run)
        assert outcome.result == ("stored" if change else "same"), change

    site["/chart.png"] = png("navy")
    assert (await renderer.capture(url, known=[held])).result == "stored"
    site["/chart.png"] = Reply("", 503)
    for known in ([held], []):
        assert (
            "chart.png?v=1 answered HTTP 503" in (await renderer.capture(url, known=known)).problem
        )


async def test_an_image_from_the_cache_counts_as_the_same_image(renderer, site):
    site["/logo.png"] = Reply(png("blue"), headers={"Cache-Control": "max-age=9999"})
    site["/news"], run = page("<img src=logo.png>"), new_run_id()
    held = await renderer.capture(site.url("/news"), run=run)
    assert (await renderer.capture(site.url("/news"), known=[held], run=run)).result == "same"
    assert site.paths().count("/logo.png") == 1


async def test_a_page_of_text_alone_is_settled_by_a_conditional_get(renderer, site):
    site.etags, site["/news"] = True, page("<p id=note>Note</p>")
    held = await renderer.capture(site.url("/news"))
    assert (await renderer.capture(site.url("/news"), known=[held])).result == "same"
    assert site.requests[-1].headers["If-None-Match"] == held.document.etag
    narrowed = await renderer.capture(site.url("/news"), known=[held], content="#note")
    assert await renderer.text(narrowed) == "Note"


async def test_content_that_scripts_and_frames_bring_is_waited_for_and_watched(renderer, site):
    site["/news"] = page("""<iframe src=/chart></iframe><p id=slot></p><script>
        setTimeout(async () => slot.append(await (await fetch("/data")).text()), 150)</script>""")
    site["/data"], site["/chart"] = "Growth 4.2", "<p>Prices 1.1</p>"
    held = await renderer.capture(site.url("/news"))
    text = await renderer.text(held)
    assert "Growth 4.2" in text and "Prices 1.1" in text
    for data, chart, result in [
        ("Growth 4.2", "<p>Prices 1.1</p>", "same"),
        ("Growth 4.3", "<p>Prices 1.1</p>", "stored"),
        ("Growth 4.2", "<p>Prices 1.2</p>", "stored"),
        (Reply("Try later", 500), "<p>Prices 1.1</p>", "failed"),
    ]:
        site["/data"], site["/chart"] = data, chart
        assert (await renderer.capture(site.url("/news"), known=[held])).result == result


async def test_a_script_may_send_the_browser_on(renderer, site):
    site["/go"] = "<script>document.cookie = 'pass=1'; location = '/file'</script>"
    site["/file"] = lambda seen: pdf if seen.headers["Cookie"] == "pass=1" else Reply("", 403)
    pdf = make_pdf()
    assert await renderer.pdf(await renderer.capture(site.url("/go"))) == pdf


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<title>Page not found | The Office</title><p>Try a search.", "error page"),
        ("<main><h1>503 Service Unavailable</h1></main>", "error page"),
        ("<h1>The Office</h1><p>We have a hiccup. Please try again later.", "error page"),
        ("<form>Members <input type=password></form>", "log-in"),
        ("<div id=app></div>", "blank"),
        (Reply(b"no picture", 200, {"Content-Type": "image/png"}), "is not a .png file"),
        (
            "<h1>Report</h1><embed src=/get type=application/pdf width=600>",
            "/get answered HTTP 404",
        ),
        (
            "<h1>Report</h1><object data=/a.pdf>Download it instead.</object>",
            "/a.pdf answered HTTP 404",
        ),
        ("<h1>Report</h1><iframe src='/a.PDF#page=2'></iframe>", "/a.PDF answered HTTP 404"),
    ],
)
async def test_an_error_page_with_status_200_is_a_failure(renderer, site, markup, cause):
    site["/news"] = markup
    assert cause in (await renderer.capture(site.url("/news"))).problem


@pytest.mark.parametrize(
    "title", ["Access denied to inspectors", "Release 503", "Section 404", "Errors in the census"]
)
def test_a_headline_is_no_soft_404(title):
    assert soft_404([title], PROSE) is None


async def test_a_wide_table_in_a_scrolling_box_is_printed_whole(renderer, site):
    cells = "".join(f"<td nowrap>column number {n}" for n in range(30))
    site["/news"] = page(f'<div style="overflow-x: auto"><table><tr>{cells}</table></div>')
    assert "column number 29" in await renderer.text(await renderer.capture(site.url("/news")))


async def test_print_styles_that_hide_everything_are_set_aside(renderer, site):
    site["/news"] = page(head="<style>@media print { body { display: none } }</style>")
    assert "committee" in await renderer.text(await renderer.capture(site.url("/news")))


async def test_a_hanging_page_harms_no_other(renderer, site, monkeypatch):
    site["/hang"] = page("<script>onbeforeprint = () => { for (;;); }</script>")
    site["/news"] = page("<script>alert('Hello')</script>")
    monkeypatch.setitem(
        renderer.context.settings._groups, PrintSettings, PrintSettings(print_seconds=1.5)
    )
    assert "longer than 1.5 seconds" in (await renderer.capture(site.url("/hang"))).problem
    monkeypatch.undo()
    assert (await renderer.capture(site.url("/news"))).result == "stored"


async def test_nothing_passes_from_one_source_to_another(renderer, site):
    site["/set"] = Reply(
        page("""<script>document.cookie = "a=kept"; name = "kept";
          localStorage.a = sessionStorage.a = "kept"; indexedDB.open("kept")</script>"""),
        headers={"Set-Cookie": "b=kept"},
    )
    site["/echo"] = lambda seen: seen.headers.get("Cookie", "none")
    site["/get"] = page("""<p id=slot></p><script>(async () => {
        const stores = JSON.stringify([localStorage, sessionStorage, await indexedDB.databases()]);
        slot.append(`Saw ${name} ${stores} ${await (await fetch("/echo")).text()}`);
        })(); setTimeout(() => {}, 300)</script>""")
    run = new_run_id()
    await renderer.capture(site.url("/set"), source="first", run=run)
    own = await renderer.capture(site.url("/get"), source="first", run=run)
    other = await renderer.capture(site.url("/get"), source="second", run=run)
    assert "kept" in await renderer.text(own)
    assert "kept" not in await renderer.text(other)


async def test_printed_articles_merge_with_their_tags_links_and_headings(renderer, site):
    for n in "12":
        site[f"/{n}"] = page(f"<a href=#note>Note</a><h2 id=note>Findings {n}</h2>")
    parts = [Part(site.url(f"/{n}"), f"Article {n}") for n in "12"]
    issue = await renderer.capture(*parts)
    with pikepdf.open(io.BytesIO(await renderer.pdf(issue))) as pdf:
        second = pdf.open_outline().root[1]
        assert (second.title, second.children[0].children[0].title) == ("Article 2", "Findings 2")
        parents = pikepdf.NumberTree(pdf.Root.StructTreeRoot.ParentTree)
        for sheet in pdf.pages:
            assert parents[int(sheet.StructParents)][0].Pg.objgen == sheet.objgen
            target = pdf.Root.Dests[sheet.Annots[0].Dest]
            target = target.D if isinstance(target, pikepdf.Dictionary) else target
            assert target[0].objgen == sheet.objgen
    assert (await renderer.capture(*parts[::-1], known=[issue])).result == "same"


async def test_many_pages_at_once_each_get_their_own_print(renderer, site):
    site["/item"], run = lambda seen: page(f"<p>Asked for {seen.path}.</p>"), new_run_id()
    jobs = [renderer.capture(site.url(f"/item?{n}"), run=run) for n in range(10)]
    for n, outcome in enumerate(await asyncio.gather(*jobs)):
        assert f"/item?{n}." in await renderer.text(outcome)


def test_the_render_command(installation, site, tmp_path):
    site["/news/a.html"], site["/news/a.pdf"] = page(), make_pdf()
    urls = [site.url(path) for path in ("/news/a.html", "/missing", "/news/a.pdf")]
    out = tmp_path / "out"
    printed, missing, downloaded = installation.json("render", *urls, "--out", out, status=1)
    assert (printed["printed"], downloaded["printed"]) == (True, False)
    assert "404" in missing["error"]
    assert sorted(path.name for path in out.iterdir()) == ["news-a-2.pdf", "news-a.pdf"]
    refused = installation.run("render", "file:///a.html", "--out", out, status=2)
    assert "not an http or https address" in refused.stderr
