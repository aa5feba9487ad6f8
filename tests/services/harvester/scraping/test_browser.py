import json

import pytest

from accessio.services.harvester.scraping import live_page, visits
from tests.services.harvester.scraping.walks import many, rule, sitemap
from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio

ALL = [f"Paper {n}" for n in range(9)]
SCRIPT = """<script>
let shown = 0;
async function load(page = shown, replace = false) {
  const reply = await fetch("/items?" + page);
  if (!reply.ok) return document.querySelector("button")?.remove();
  const {items, more} = await reply.json(), list = document.querySelector("ul");
  if (replace) list.innerHTML = "";
  for (const item of items) list.insertAdjacentHTML("beforeend", `<li><b>${item}</b></li>`);
  shown = page + 1;
  if (!more) document.querySelector("button")?.classList.add("gone");
}
load();
</script><style>.gone { display: none } li { height: 600px }</style>"""
MORE = "<ul></ul><button onclick='load()'>Load more</button>"
NUMBERS = "<ul></ul>" + "".join(f"<a onclick='load({n}, true)'>{n + 1}</a>" for n in range(3))
ENDLESS = """<ul></ul><p id=end>.</p><script>
new IntersectionObserver(([e]) => e.isIntersecting && shown && shown < 3 && load()).observe(end)
</script>"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(visits, "PATIENCE_SECONDS", 1)


def publish(site, markup):
    site["/"] = f"<!doctype html>{SCRIPT}{markup}"
    for page in range(3):
        site[f"/items?{page}"] = json.dumps({"items": ALL[page * 3 :][:3], "more": page < 2})


def clicking(css, kind, **keys):
    item = many("item", "ElementClick", "li", clickElementSelector=css, clickType=kind, **keys)
    return [item, rule("title", "Text", "b", "item")]


def paging(css, kind):
    pager = rule("page", "Pagination", css, "_root page", paginationType=kind)
    return [pager, many("title", "Text", "b", "page")]


def scrolling(kind, **keys):
    return [many("item", kind, "li", **keys), rule("title", "Text", "b", "item")]


@pytest.mark.parametrize(
    ("markup", "rules"),
    [
        pytest.param(MORE, clicking("button", "clickMore"), id="load more"),
        pytest.param(NUMBERS, clicking("a", "clickOnce"), id="numbered buttons"),
        pytest.param(MORE, paging("button", "clickMore"), id="pagination by load more"),
        pytest.param(NUMBERS, paging("a", "clickOnce"), id="pagination by numbers"),
        pytest.param(
            MORE.replace("load()", "load(shown, true)"), paging("button", "auto"), id="auto"
        ),
        pytest.param(ENDLESS, scrolling("ElementScroll"), id="scroll"),
    ],
)
async def test_every_item_is_brought_forth(site, browse, markup, rules):
    publish(site, markup)
    walked = await browse(sitemap(site.url(), *rules))
    assert (walked.column("title"), walked.problems, walked.complete) == (ALL, [], True)


@pytest.mark.parametrize("rules", [clicking("button", "clickMore"), paging("button", "clickMore")])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Reply("", 503), "answered HTTP 503"), ('{"items": [], "more": true}', "is still there")],
)
async def test_a_list_that_stops_early_says_so(site, browse, rules, reply, cause):
    publish(site, MORE)
    site["/items?2"] = reply

    walked = await browse(sitemap(site.url(), *rules))

    assert walked.column("title") == ALL[:6] and not walked.complete
    assert "stopped early, after 6 items" in walked.problems[0] and cause in walked.problems[0]


async def test_a_routine_run_stops_loading_more(site, browse):
    publish(site, MORE)

    async def is_held(rows):
        return ALL[0] not in [row["title"] for row in rows]

    walked = await browse(sitemap(site.url(), *clicking("button", "clickMore")), is_held=is_held)
    assert (walked.column("title"), walked.problems, walked.complete) == (ALL[:6], [], False)


async def test_discarding_and_limits(site, browse):
    publish(site, NUMBERS)
    rules = clicking("a:gt(0)", "clickOnce", discardInitialElements=True)
    assert (await browse(sitemap(site.url(), *rules))).column("title") == ALL[3:]

    publish(site, ENDLESS)
    walked = await browse(sitemap(site.url(), *scrolling("Element", scroll=True, elementLimit=4)))
    assert (walked.column("title"), walked.complete) == (ALL[:4], False)


async def test_a_button_that_loads_another_page(site, browse):
    site["/"] = "<li><b>One</b></li><form method=post action=/two><button>Next</button></form>"
    site["/two"] = "<li><b>Two</b></li><button disabled>Next</button>"
    walked = await browse(sitemap(site.url(), *clicking("button", "clickMore")))
    assert (walked.column("title"), walked.complete) == (["One", "Two"], True)


async def test_a_page_built_by_script_is_noticed(site, browse):
    publish(site, "<ul></ul>")
    walked = await browse(sitemap(site.url(), many("item", "HTML", "li")))
    assert walked.column("item") == [f"<b>{title}</b>" for title in ALL[:3]]


async def test_a_script_that_never_ends_fails_its_page(site, browse, monkeypatch):
    monkeypatch.setattr(live_page, "ANSWER_SECONDS", 1)
    site["/"] = "<li><b>One</b></li><button onclick='for (;;);'>More</button>"
    walked = await browse(sitemap(site.url(), *clicking("button", "clickMore")))
    assert walked.problems == [f"{site.url()}: its scripts ran on for 1 seconds."]


async def test_links_that_only_a_click_reveals(site, browse):
    site["/"] = """<p><i id=a>A</i><p><i id=b>B</i><script>
        a.onclick = () => { location = "/p/" + a.id };
        b.onclick = () => open("/p/" + b.id)</script>"""
    site["/p/a"], site["/p/b"] = "<h1>First</h1>", "<h1>Second</h1>"
    link = rule("link", "Link", "i", "item", linkType="linkFromRedirect")
    rules = many("item", "Element", "p"), link, rule("title", "Text", "h1", "link")
    assert (await browse(sitemap(site.url(), *rules))).column("title") == ["First", "Second"]


async def test_what_only_a_browser_can_see(site, browse):
    site["/in/frame"] = '<a href="a.pdf">Framed</a>'
    site["/"] = """<style>.off { display: none }</style><b class=off>Off</b><b>On</b>
        <iframe src="/in/frame"></iframe><div id=host></div>
        <button onclick="note.textContent = 'Opened'">Open</button><p id=note>Closed</p>
        <script>host.attachShadow({mode: "open"}).innerHTML = "<u>Shaded</u>"</script>"""
    walked = await browse(
        sitemap(
            site.url(),
            rule("open", "ActionClick", "button"),
            rule("note", "Text", "#note"),
            rule("shown", "Text", "b:visible"),
            rule("framed", "Link", "iframe:iframe a", version=2),
            rule("shaded", "Text", "#host:shadow-root u"),
        )
    )
    framed = site.url("/in/a.pdf")
    assert walked.rows == [{"note": "Opened", "shown": "On", "framed": framed, "shaded": "Shaded"}]


async def test_the_browser_sends_secrets_to_their_own_host_alone(site, browse):
    with Site() as other:
        site["/away"] = Reply("", 302, {"Location": other.url("/moved.js?api_key=key-123456")})
        site["/"] = (
            f'<script src="{other.url("/a.js")}"></script><script src=/away></script><b>x</b>'
        )
        listing = {
            "sitemap": sitemap(site.url("/?api_key=key-123456"), rule("t", "Text", "b")),
            "headers": {"X-Token": "token-123456"},
            "browser": "always",
        }
        assert (await browse(listing)).rows == [{"t": "x"}]

    assert site.requests[0].path == "/?api_key=key-123456"
    assert site.requests[0].headers["X-Token"] == "token-123456"
    assert sorted(other.paths()) == ["/a.js", "/moved.js"]
    assert not any("123456" in str(seen.headers) for seen in other.requests)
