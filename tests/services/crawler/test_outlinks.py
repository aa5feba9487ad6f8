import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.crawler.fetch.outlinks import body_links, resolved
from accessio.shared.fetching import Body, Response
from accessio.shared.fetching.urls import resolve

BASE = "http://example.org/d/"


def links(content, kind="text/html", path="L", name="page"):
    body = Body.holding(content.encode() if isinstance(content, str) else content)
    response = Response(BASE + name, 200, {"content-type": kind}, body, b"", 0, 0, wire=True)
    return " ".join(link.replace(BASE, " ") for link in body_links(response, path))


@pytest.mark.parametrize(
    ("html", "found"),
    [
        ('<A HREF=" a b#x"><area href=c><a href="mailto:a"><a href="#t">', "L a%20b L c"),
        ('<a href="?p=2&amp;q"><!-- <a href=no> --><script>"<a href=no>"</script>', "L page?p=2&q"),
        ("<img src=a><base href=sub/>", "E sub/a"),
        ('<img srcset="a,b 1x,c 2x, d"><picture><source srcset=e>', "E a,b E c E d E e"),
        ("<frameset><frame src=a></frameset>", "E a"),
        ("<iframe src=a></iframe><object data=b></object><embed src=c>", "E a E b E c"),
        ("<meta http-equiv=Refresh content=\"0; URL='a'\">", "R a"),
        ("<meta http-equiv=refresh content=30>", ""),
        (
            "<link rel=stylesheet href=a><link rel=next href=b><link rel=preconnect href=c>",
            "E a L b",
        ),
        ('<body background=a><p style="background: url(b)"><img data-src=c>', "E a E b E c"),
        ("<video poster=a><source src=b><track src=c></video><audio src=d>", "E a V b E c A d"),
        ("<iframe src=//www.youtube.com/embed/1>", "Yhttp://www.youtube.com/embed/1"),
        ('<svg><use xlink:href="a#i"/></svg><noscript><img src=b></noscript>', "E a E b"),
        (b'<meta charset=windows-1252><a href="caf\xe9">', "L caf%C3%A9"),
    ],
)
def test_pages(html, found):
    assert links(html) == found


def test_style_sheets():
    css = """@import "a"; @import url( b ); /* url(no) */ p { content: "url(no)";
    background: URL('c d'), url(e\\(f), url(data:,x), image-set("g" 1x, "h" 2x) }"""
    assert links(css, "text/css") == "E a E b E c%20d E e(f E g E h"


def test_sitemaps():
    urlset = f'<urlset xmlns="urn:any"><url><loc> {BASE}a?b&amp;c </loc></url></urlset>'
    assert links(urlset, "text/xml") == "M a?b&c"
    assert links(gzip.compress(urlset.encode()), "application/gzip", "PM") == "M a?b&c"
    assert links(f"{BASE}a\r\n{BASE}b", "text/plain", "PM") == "M a M b"


def test_streams():
    hls = '#EXTM3U\n#EXT-X-MAP:URI="init.mp4"\n#EXTINF:4,\n1.ts\n'
    assert links(hls, name="a.m3u8") == "G init.mp4 G 1.ts"
    dash = """<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" mediaPresentationDuration="PT5S"><Period>
    <AdaptationSet><SegmentTemplate initialization="i" media="$RepresentationID$-$Number%02d$"
      timescale="10" duration="20"/><Representation id="v"/></AdaptationSet>
    <AdaptationSet><BaseURL>s/</BaseURL><Representation><SegmentTemplate media="$Time$">
      <SegmentTimeline><S t="5" d="2" r="1"/></SegmentTimeline></SegmentTemplate></Representation>
      <Representation><BaseURL>whole.mp4</BaseURL></Representation></AdaptationSet></Period></MPD>"""
    found = "G i G v-01 G v-02 G v-03 G s/5 G s/7 G s/whole.mp4"
    assert links(dash, "application/dash+xml") == found


@given(st.text("ab/.?#:% \\2e\té", min_size=1, max_size=8))
def test_the_short_cut_resolves_as_the_parser_does(reference):
    base = BASE + "page?q=/x"
    expected = None if reference[0] == "#" else resolve(reference, base)
    assert resolved([("L", reference)], base) == (["L" + expected] if expected else [])
