"""Our own parsers, given damaged copies of good input. Only a refusal may come out.

For a longer run: FUZZ_EXAMPLES=5000 pytest tests/system/guards/test_fuzzing.py
"""

import gzip
import io
import json
import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accessio.services.crawler.fetch import outlinks, streams
from accessio.services.crawler.scope import seed_lists, surts
from accessio.services.crawler.scope.plans import Plan, read_limits
from accessio.services.harvester.repositories import faulty_xml, oai_pages, places, sitemaps
from accessio.services.harvester.scraping.apis import read_api
from accessio.services.harvester.scraping.feeds import read_feed
from accessio.services.ingest.authorities.list_files import read_list
from accessio.services.linkrobust.documents import block_list
from accessio.services.linkrobust.extraction import addresses
from accessio.services.linkrobust.notify import sending
from accessio.services.publisher.negotiation import negotiate
from accessio.services.transformer.drafting import make_drafts
from accessio.services.transformer.refine.files import refine_file
from accessio.services.webhook import rows, signatures
from accessio.shared.errors import AccessioError
from accessio.shared.fetching import exchange, urls
from accessio.shared.html.parsing import parse_html
from accessio.shared.html.selectors import compile_selector
from accessio.shared.records.mods.reading import describe
from accessio.shared.sources import cron
from accessio.shared.sources.listing import Api, listing_of_sitemap
from accessio.shared.sources.source import parse_source
from accessio.shared.text import dates, names, w3c_time
from accessio.shared.text.js_regex import first_match
from accessio.shared.warc.indexes import index_key
from accessio.shared.warc.reading import read_records

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 40))
HOME = "https://press.example/list/"
ROW = {"title": "No. 12: Maps", "by": "A. Example and B. Sample", "on": "3 May 2024", "url": HOME}
PAGE = parse_html("<ul><li class=a><a href=/x>One</a><li><a>Two</a><input></ul>")
ODD = [
    *"()[]{}<>\"'\\/|,.:;=+-*?^$#%&@!~_ \t\r\n\0\x7f\x85\xa0\u2028\ufeff²٣İßé年😀",
    *["", "0", "-1", "00", "13", "1e999", "nan", "null", "[]", "{}", "9" * 20, "9" * 5000],
    *["(" * 2000, "[" * 2000, "%00", "%ff", "\\u0000", "\\ud800", "&#0;", "xn--", "://", ".."],
]


@st.composite
def damaged(draw, samples):
    """A sample, a few of whose words or signs are replaced by others or by odd ones."""
    pieces = re.findall(r"\w+|.", draw(st.sampled_from(samples)), re.DOTALL)
    others = st.sampled_from(ODD) | st.sampled_from(pieces.copy())
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(pieces)))
        pieces[at : at + draw(st.integers(0, 2))] = [draw(others)]
    return "".join(pieces)


def source_with(**keys):
    return parse_source({"id": "a", "document": "{url}", "date": "{on}", **keys})


def fill(template):
    return make_drafts(source_with(metadata={"titleInfo": template}), [ROW])


def refine(history):
    return refine_file(history, b"a,b\nOne two,1\n,2\n2024-05-03,x\n", "rows")


def transform(grel):
    step = {"op": "core/text-transform", "columnName": "a", "expression": grel}
    return refine(json.dumps([step | {"onError": "store-error"}]))


def read_date(text):
    return (date := dates.parse_date(text, dates.column_date_order([text]))) and date.display


def read_warc(text):
    for data in (text.encode(), gzip.compress(text.encode())):
        for record in read_records(io.BytesIO(data)):
            _ = record.kind, record.url, record.started, record.response()


def xml_of(text):
    return faulty_xml.Xml([text.encode()], "The answer", 1 << 20)


def read_oai(text):
    page = oai_pages.OaiPage(xml_of(text))
    return list(page.headers()), list(page.records())


def read_address(text):
    urls.redacted(text), addresses.to_url(text), surts.typed_url(text)
    url = urls.normalise(text, HOME)
    return surts.surt(url), index_key(url), places.place_of_address(url, HOME)


def read_link_header(text):
    api = Api(url=HOME).model_dump()
    return sending._in_header(text), read_api(api, HOME, HOME, b'[{"a": 1}]', text)


_HTTP = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 2\r\n\r\nok"
_SITEMAP = {
    "startUrl": ["https://press.example/[1-3:1]"],
    "selectors": [
        {"id": "a", "type": "SelectorLink", "selector": "a", "parentSelectors": ["_root"]},
        {"id": "b", "type": "SelectorText", "selector": "b", "parentSelectors": ["a"], "delay": 0},
    ],
}
_STEPS = [
    {"op": "core/column-split", "columnName": "a", "mode": "lengths", "fieldLengths": [1, 2]},
    {"op": "core/column-move", "columnName": "b", "index": 0},
    {
        "op": "core/mass-edit",
        "columnName": "b",
        "expression": "value",
        "edits": [{"from": ["1"], "to": "2"}],
    },
]
# A parser, then samples of good input.
PARSERS = {
    "selector": (
        lambda css: compile_selector(css).select(PAGE),
        'ul > li.a:has(a[href^="/"]):not(:contains("x")):eq(0), li:nth-child(2n+1) ~ li',
        r"> li:gt(-1) a[href!='\31 ']:first, _parent_, :input:visible",
    ),
    "regex": (
        lambda source: first_match(source, "No. 12 é"),
        r"(?<=No\. )(?<n>\d{1,3})\k<n>?|[^\s\-a-z\u00e9]+?\b(?:x|\cA)*\1$",
    ),
    "placeholder": (
        fill,
        r"{title | regex('(\d+)') | pad(3)}: {by | names | invert | item(1)} {{{yyyy}}}",
        "{on | date('{d} {month}')} {title | truncate(9) | regex_replace('(a)', '$1') | line(-1)}",
        "{title | split(':') | join(by) | trim('.') | replace('a', 'b') | default('') | slug}",
    ),
    "date": (
        read_date,
        *("Sept. 3rd, 2024", "30.6.23", "2023-06-30T00:00:00Z", "2024年9月3日", "Q3 2024"),
        *("2025 March 18-19", "Nov-25", "20230630", "Spring 2024"),
    ),
    "name": (
        lambda text: [names.invert_name(name) for name in names.split_names(text)],
        "Dr. Ann de Example, Jr., Bo Sample (ed.), and Office of Maps",
        "Example, A., & Sample, B.; et al.",
    ),
    "grel": (
        transform,
        "if(isBlank(value), cells['b'].value + 1, value.split(/\\s+/)[0, 1].join('-'))",
        "forEach(range(0, 3, 1), v, pow(v, 2) / 1.5 % 2).sort().toString()",
        "value.toDate('yyyy-MM-dd').inc(1, 'days').toString('EEE, d MMM yy')",
        r"value.replace(/(?i)(\p{L}{1,2})[a-z&&[^e]]/, '$1').substring(0, 2).escape('url')",
        "with('{\"a\": [1]}'.parseJson(), j, j.a[0].toNumber().toString('%5.2f'))",
    ),
    "history": (refine, json.dumps(_STEPS)),
    "source": (
        lambda text: make_drafts(parse_source(text), [ROW]),
        "id: a\ncron: '*/5 * * * *'\ntimezone: Europe/Oslo\nrecheck: weekly\ndocument: {url}\n"
        "fields: &f\n  n: '{title}'\nmetadata:\n  name: [{namePart: '{n}', role: creator}]\n",
        "id: a\napi: {url: 'https://u:p@press.example:8/a?p=1', page: p}\nheaders: {A: b}\n",
    ),
    "sitemap": (lambda text: listing_of_sitemap(text, "a").start_urls, json.dumps(_SITEMAP)),
    "schedule": (
        lambda text: cron.cron_times(source_with(cron=text).cron or "0 0 * * *", "UTC", 0, 2),
        "*/15 1-5,7 28 2 mon",
    ),
    "recheck": (
        lambda text: source_with(recheck=text).recheck_interval(1e7),
        "every 6 hours for 2 weeks, then yearly",
    ),
    "time": (
        lambda text: (w3c_time.parse_time(text), exchange.parse_retry_after(text)),
        *("2024-05-03T10:20:30.5+02:00", "0001-01", "Fri, 31 Dec 1999 23:59:59 GMT"),
    ),
    "address": (
        read_address,
        *(
            "https://u:p@www.press.example:80/a/../b%20c?x=1#y",
            "http://[::1]:8/",
            "www.example.org/10.1000/1",
        ),
    ),
    "seed list": (
        lambda text: seed_lists.checked_seed_list(Plan(text.encode())),
        "https://a.example/b/ # accessio: hops=3 bytes=2GB seconds=1h\n+c.example\n"
        "+http://(example,d,:81)/e\n-http://(example,a,)/b/c\n",
    ),
    "crawl limit": (lambda text: read_limits({"bytes": text}), "1.5 GB"),
    "page links": (
        lambda text: outlinks.html_links(text.encode(), HOME),
        '<meta charset=utf-8><base href=/a><img srcset="b 1x, c 2x"><style>a{b:url(\\64 )}</style>'
        '<meta http-equiv=refresh content="1; url=d">',
    ),
    "playlist": (
        lambda text: list(streams.stream_parts(text.encode(), HOME)),
        '#EXTM3U\n#EXT-X-MAP:URI="a.mp4"\n#EXTINF:4,\nb.ts\n#EXT-X-ENDLIST',
        '<MPD mediaPresentationDuration="PT8S"><Period><AdaptationSet><SegmentTemplate '
        'duration="4" timescale="1" startNumber="1" media="$Number%03d$.m4s"/>'
        '<Representation id="a"/></AdaptationSet></Period></MPD>',
    ),
    "warc": (
        read_warc,
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {HOME}\r\n"
        f"WARC-Date: 2024-05-03T10:20:30Z\r\nContent-Length: {len(_HTTP)}\r\n\r\n{_HTTP}\r\n\r\n",
    ),
    "resource list": (
        lambda text: [item.entry() for item in sitemaps.Sitemap(xml_of(text), HOME)],
        '<?xml version="1.0" encoding="utf-8"?><urlset xmlns:rs="r">'
        '<rs:md capability="resourcelist"/><url><loc>/a&amp;b</loc><lastmod>2024-05-03</lastmod>'
        '<rs:md length="2" hash="md5:ab"/></url></urlset>',
    ),
    "oai page": (
        read_oai,
        '<?xml version="1.0" encoding="latin1"?><OAI-PMH><ListRecords><record><header><identifier>a'
        "</identifier><datestamp>2024-05-03</datestamp></header><metadata><dc>&eacute;&#233;</dc>"
        '</metadata></record><resumptionToken completeListSize="2">b</resumptionToken>'
        "</ListRecords></OAI-PMH>",
    ),
    "feed": (
        lambda text: read_feed(None, HOME, text.encode(), None),
        "<rss><channel><item><title>A &amp; B</title><link>/a</link><enclosure url='/a.pdf'/>"
        "<pubDate>Fri, 31 Dec 1999 23:59:59 +0100</pubDate></item></channel></rss>",
    ),
    "api page": (
        lambda text: read_api(Api(url=HOME).model_dump(), HOME, HOME, text.encode(), ""),
        '{"count": 3, "items": [{"a": {"b": 1}}], "links": {"next": "/?page=2"}}',
    ),
    "link header": (
        read_link_header,
        '</a>; rel="next", </b>; rel="http://www.w3.org/ns/ldp#inbox"',
    ),
    "accept header": (negotiate, "text/html;q=0.9, application/*;q=0.1, */*"),
    "signature": (
        lambda text: signatures.parse(text, "s" * 16, 1).check("a", b""),
        "t=1,sha256=ab",
    ),
    "rows": (
        lambda text: rows.read_export(text.encode(), "rows"),
        *('a;b\r\n"x;""y";2\r\n', '{"a": [1, {"b": "c"}]}\n{"a": 2}', '{"rows": [{"a": 1.5}]}'),
    ),
    "name list": (
        lambda text: read_list(text.encode(), "names"),
        'Name,URI,Variants\n"Example, Ann",http://names.example/1,A|B\nOffice,n00000009,\n',
    ),
    "block list": (
        lambda text: block_list.BlockList(block_list.parse_entries(text.splitlines(), "list")),
        "example.org\nhttps://www.example.org:8/a # note",
    ),
    "mods": (
        describe,
        '<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>A</title></titleInfo>'
        '<originInfo><dateIssued keyDate="yes">2024-05</dateIssued></originInfo></mods>',
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_only_a_refusal_comes_out(name):
    parse, *samples = PARSERS[name]
    if name != "signature":  # which is well formed, but wrong
        for sample in samples:
            parse(sample)

    @settings(max_examples=EXAMPLES)
    @given(damaged(samples))
    def survives(text):
        with suppress(AccessioError):
            parse(text)

    survives()


@pytest.mark.parametrize(
    ("name", "good", "odd"), [("history", "[1,", "[1٣,"), ("sitemap", "Link", "Link\\ud800")]
)
def test_a_rare_fault_is_refused(name, good, odd):
    parse, sample = PARSERS[name]
    with pytest.raises(AccessioError):
        parse(sample.replace(good, odd))


def test_a_faulty_representation_leaves_the_others():
    parts = b'<Representation><SegmentTemplate media="a" duration="x"/></Representation>'
    parts += b"<Representation><BaseURL>b.mp4</BaseURL></Representation>"
    assert list(streams.stream_parts(b"<MPD>%s</MPD>" % parts, HOME)) == [f"{HOME}b.mp4"]
