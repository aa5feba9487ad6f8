import json

import pytest

from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio

RSS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>
<item><title>Café &amp; R&D&nbsp;costs</title><link>/news/1</link>
  <pubDate>Mon, 30 Jun 2025 23:30:00 -0400</pubDate>
  <dc:creator>A. Example</dc:creator><dc:creator>B. Sample</dc:creator>
  <description><![CDATA[<p>One.</p><p><a href="/data">Data</a>
    <a href="/1.PDF">Text</a></p>]]></description>
</item>
<item><title>Two</title><guid>entry-2</guid><enclosure url="/2" type="application/pdf"/></item>
</channel></rss>"""


def atom(title, older=""):
    return f"""<feed xmlns="http://www.w3.org/2005/Atom">{older}<entry><id>urn:x:{title}</id>
        <title type="html">&lt;i&gt;{title}&lt;/i&gt;</title><link href="/{title}"/>
        <updated>2025-01-02T00:00:00Z</updated><author><name>Sample Office</name></author>
        <content type="html">&lt;a href="/{title}.pdf"&gt;PDF&lt;/a&gt;</content></entry></feed>"""


async def test_rss_as_publishers_write_it(site, walk):
    site["/feed.xml"] = RSS.encode("latin-1")

    first, second = (await walk({"feed": site.url("/feed.xml")})).rows

    assert first == {
        "title": "Café & R&D costs",
        "link": site.url("/news/1"),
        "date": "2025-06-30T23:30:00-04:00",
        "authors": "A. Example; B. Sample",
        "summary": "One. Data Text",
        "content": None,
        "enclosure": site.url("/1.PDF"),
    }
    assert (second["link"], second["enclosure"]) == (None, site.url("/2"))
    chosen = await walk({"feed": site.url("/feed.xml"), "feed_link": "a:contains(Data)"})
    assert chosen.column("enclosure") == [site.url("/data"), None]


@pytest.mark.parametrize(
    ("author", "name"), [("jo@example.museum (Jo Sample)", "Jo Sample"), ("43", None)]
)
async def test_an_author_is_a_name(site, walk, author, name):
    item = f"<item><title>One</title><author>{author}</author></item>"
    site["/feed.xml"] = f'<rss version="2.0"><channel>{item}</channel></rss>'
    assert (await walk({"feed": site.url("/feed.xml")})).column("authors") == [name]


async def test_a_paged_atom_feed(site, walk):
    site["/1.xml"], site["/2.xml"] = atom("a", '<link rel="next" href="2.xml"/>'), atom("b")
    walked = await walk({"feed": site.url("/1.xml")})
    assert walked.column("title") == ["a", "b"] and walked.complete
    assert walked.column("enclosure") == [site.url("/a.pdf"), site.url("/b.pdf")]
    assert walked.rows[0]["date"] == "2025-01-02T00:00:00Z"


@pytest.mark.parametrize(
    ("key", "body", "cause"),
    [
        ("feed", "<html><h1>Log in</h1>", "not an RSS or Atom feed"),
        ("feed", "", "not an RSS or Atom feed"),
        ("feed", "<rss version='2.0'><channel/></rss>", "has no entries"),
        ("feed", RSS[: RSS.index("<guid>")], "breaks off"),
        ("api", "<html>", "not usable JSON"),
        ("api", "[" * 100_000, "not usable JSON"),
        ("api", '{"error": "quota"}', "no list of items, only error"),
        ("api", '{"a": [{}], "b": [{}]}', "several lists (a, b)"),
        ("api", '{"items": []}', "nothing was found"),
        ("api", '{"total": 90, "items": [{"n": 1}]}', "gave 1 of 90 items"),
        (
            "api",
            '{"next_cursor": "x", "items": [{"n": 1}]}',
            "'next_cursor' shows that there is more",
        ),
    ],
    ids=range(11),
)
async def test_bad_answers_name_the_cause(site, walk, key, body, cause):
    site["/"] = body
    walked = await walk({key: site.url()})
    assert cause in walked.problems[0] and not walked.complete


@pytest.mark.parametrize(
    ("keys", "second", "pointer", "header"),
    [
        ({}, "?p=2", {"links": {"next": "/?p=2"}}, {}),
        ({}, "?p=2", {}, {"Link": '</?p=9>; rel="last", </?p=2>; rel="next"'}),
        ({"next": "meta.after", "cursor": "c"}, "?c=a%2Fb", {"meta": {"after": "a/b"}}, {}),
        ({"offset": "from", "items": "found"}, "?from=2", {"facets": [{}]}, {}),
    ],
)
async def test_every_way_of_paging(site, walk, keys, second, pointer, header):
    def answer(*numbers, **rest):
        return json.dumps({"found": [{"n": n, "file": {"url": f"u{n}"}} for n in numbers], **rest})

    site["/"] = lambda seen: (
        answer() if "?" in seen.path else Reply(answer(1, 2, **pointer), 200, header)
    )
    site[f"/{second}"] = answer(3)

    walked = await walk({"api": {"url": site.url(), **keys}})

    assert walked.rows == [{"n": n, "file.url": f"u{n}"} for n in (1, 2, 3)]
    assert walked.complete


@pytest.mark.parametrize(
    ("title", "encoding", "read"),
    [
        ("&#55357;&#xDE00; &#233;", "utf-8", "😀 é"),
        ("a&#xD83D; b&#99999999999;", "utf-8", "a\ufffd b\ufffd"),
        ("R&D é", "utf-16", "R&D é"),
    ],
)
async def test_odd_characters_in_a_feed(site, walk, title, encoding, read):
    feed = f"<rss version='2.0'><channel><item><title>{title}</title></item></channel></rss>"
    site["/"] = Reply(feed.encode(encoding), 200, {"Content-Type": "text/xml"})
    assert (await walk({"feed": site.url()})).column("title") == [read]


async def test_a_feed_that_trips_its_parser_is_a_problem(site, walk):
    site["/"] = atom("a", "<gml:pos xmlns:gml='http://www.opengis.net/gml'>1 2</gml:pos>")
    assert "cannot be read" in (await walk({"feed": site.url()})).problems[0]


async def test_counted_pages_end_on_an_empty_or_missing_one(site, walk):
    site["/?p=0"], site["/?p=1"] = '[{"n": 1}]', '[{"n": 2}]'
    walked = await walk({"api": {"url": site.url("/?p=0"), "page": "p"}})
    assert walked.column("n") == [1, 2] and walked.complete


@pytest.mark.parametrize(
    ("last", "is_end"),
    [
        (Reply("", 204), True),
        ('{"items": null}', True),
        ('{"found": [], "facets": []}', True),
        ('{"items": null, "error": "Slow down"}', False),
        ("", False),
    ],
)
async def test_other_ways_to_say_that_a_page_is_empty(site, walk, last, is_end):
    site["/?p=0"], site["/?p=1"] = '{"found": [{"n": 1}], "facets": []}', last
    walked = await walk({"api": {"url": site.url("/?p=0"), "page": "p"}})
    assert walked.column("n") == [1] and walked.complete == is_end


async def test_a_number_too_long_to_be_stored_becomes_its_digits(site, walk):
    site["/"] = json.dumps([{"id": 10**30, "cites": [{"id": -(10**30)}, 7]}])
    (row,) = (await walk({"api": site.url()})).rows
    assert row == {"id": str(10**30), "cites": [{"id": str(-(10**30))}, 7]}


async def test_secrets_reach_their_host_and_nothing_else(site, walk):
    with Site() as other:

        def page(n, following):
            item = {"link": site.url(f"/{n}?api_key=key-123456"), "echo": "Bearer token-123456"}
            return json.dumps({"items": [item], "next": following})

        site["/"], site["/2"] = page(1, "/2"), page(2, "/3?api_key=key-123456")
        site["/3"] = Reply("", 302, {"Location": other.url("/4?api_key=key-123456")})
        other["/4"] = page(4, other.url("/5?api_key=key-123456"))
        headers = {"Authorization": "Bearer token-123456"}

        walked = await walk(
            {"api": site.url("/?api_key=key-123456"), "headers": headers}, seconds=0
        )

    assert site.paths() == [f"/{page}?api_key=key-123456" for page in ("", 2, 3)]
    assert all(seen.headers["Authorization"] == "Bearer token-123456" for seen in site.requests)
    assert other.paths() == ["/4", "/5"]
    assert walked.column("link") == [site.url(f"/{n}") for n in (1, 2, 4)]
    assert "123456" not in repr(walked) + "".join(str(seen.headers) for seen in other.requests)


async def test_half_a_character_in_json_costs_only_that_character(site, walk):
    site["/api"] = rb'[{"a": "Cut \ud83d", "b": "\uDE00\ud83d\ude00", "c": "\\ud83d"}]'
    walked = await walk({"api": site.url("/api")})
    assert walked.rows == [{"a": "Cut \ufffd", "b": "\ufffd\U0001f600", "c": r"\ud83d"}]


async def test_a_number_that_json_does_not_have_is_an_empty_value(site, walk):
    site["/api"] = b'[{"a": NaN, "b": -Infinity, "c": "NaN"}]'
    assert (await walk({"api": site.url("/api")})).rows == [{"a": None, "b": None, "c": "NaN"}]
