"""What is captured, under which digest, and how often it is counted."""

import io
import shutil

import pytest

from accessio.services.crawler.fetch.outlinks import body_links, html_links
from accessio.services.crawler.frontier.visits import FrontierEntry, Held
from accessio.services.crawler.recording.recorded import Fetched
from accessio.services.crawler.recording.records import record
from accessio.services.crawler.reports.foreign import foreign_evidence
from accessio.services.crawler.scope.plans import read_limits
from accessio.shared.errors import BadInput
from accessio.shared.fetching import Body, Response
from accessio.shared.fetching.exchange import parse_head
from accessio.shared.warc.reading import read_records
from accessio.shared.warc.writing import Original, sha1_base32
from tests.services.crawler.crawling import pywb, records
from tests.services.crawler.peers import PYWB
from tests.support.wire_site import chunked, message

URL, BODY = "http://example.org/", b"<p>One body, however it is cut up</p>"


def response_of(sent):
    head, gap, body = sent.partition(b"\r\n\r\n")
    return Response(URL, 200, parse_head(head), Body.holding(body), head + gap, 9, 0, wire=True)


def test_every_size_of_an_image_that_a_script_adds(folder, sites):
    (site,) = sites(1)
    site["/"] = """<body><div id=host></div><script>
        const image = (n) => `<img src=/${n}.png srcset="/${n}-2.png 2x, /${n}-3.png 3x">`;
        document.body.insertAdjacentHTML("beforeend", image("a") + `<img data-lazy-src=/c.png>`);
        host.attachShadow({mode: "open"}).innerHTML = image("b");</script>"""
    site["*"] = message("picture", kind="image/png")
    folder.crawl([site.url()], "--browser", "all")
    names = ["a-2", "a-3", "a", "b-2", "b-3", "b", "c"]
    assert [url for url in folder.harvested() if ".png" in url] == [
        site.url(f"/{name}.png") for name in names
    ]


@pytest.mark.parametrize(
    "element",
    [
        *(f"<img {name}=a.png>" for name in ("data-lazy-src", "data-original", "data-echo")),
        "<img data-lazy=a.png data-image-id=7 data-image='a tall tree' data-lazyload=true>",
        "<picture><source data-lazy-srcset='a.png 2x'></picture>",
        "<div data-bg=a.png data-background=dark></div>",
        """<a data-background-image="url('a.png')"></a>""",
    ],
)
def test_lazy_images_under_other_names(element):
    assert html_links(element, URL) == [f"E{URL}a.png"]


def test_an_address_keeps_bytes_that_are_not_utf_8():
    sheet = response_of(message(b"p { background: url(caf\xe9.png) }", kind="text/css"))
    assert body_links(sheet, "E") == [f"E{URL}caf%E9.png"]


def test_one_body_has_one_digest_however_it_is_chunked(folder, sites):
    (site,) = sites(1)
    site["/a"], site["/b"], site["/c"] = chunked(BODY, 3), chunked(BODY, 11), message(BODY)
    seeds = [site.url(path) for path in ("/a", "/b", "/c")]
    folder.crawl(seeds)
    site["/a"], site["/b"], site["/c"] = site["/b"], site["/c"], site["/a"]
    assert folder.crawl(seeds)["novel_documents"] == 0
    digests = [
        each["WARC-Payload-Digest"]
        for each in records(folder.warcs())
        if each.get("WARC-Target-URI") in seeds and each["WARC-Type"] != "request"
    ]
    assert digests == [f"sha1:{sha1_base32([BODY])}"] * 6
    with pywb(list(PYWB)[-1], folder.path, ".cdxj") as replay:
        assert [replay(seed) for seed in seeds] == [BODY] * 3


def test_a_copy_that_was_stored_in_chunks_is_still_revisited():
    original = Original(URL, 1, sha1_base32(response_of(chunked(BODY, 3)).body))
    held = Held(original, sha1_base32([BODY]), 200, "text/html", 99, True, None, None)
    entry = FrontierEntry(URL, "", "", 0, 1, held=held)
    recorded = record(Fetched(entry, response_of(chunked(BODY, 11))))
    revisit = next(read_records(io.BytesIO(recorded.records)))
    assert (revisit.kind, recorded.visit.digest) == ("revisit", original.digest)
    assert revisit.response().chunked


def test_reports_count_a_capture_once_however_the_inputs_overlap(folder, sites, tmp_path):
    (site,) = sites(1)
    site["/"], site["/a"] = "<a href=a>A</a>", "A"
    own = folder.crawl([site.url()])
    (warc,), log = folder.warcs(), folder.path / "reports/crawl.log"
    copy = shutil.copy(warc, tmp_path / "copy.warc.gz.open")
    words = ("warcs", "report", folder.path, warc, log, copy, "--out", tmp_path / "reports")
    (told,) = folder.installation.json(*words)
    figures = ("documents", "bytes", "warc_count", "warc_bytes")
    assert [told[name] for name in figures] == [own[name] for name in figures]
    for warcs, logs in (([warc, copy], []), ([], [log, shutil.copy(log, tmp_path / "part")])):
        assert len(list(foreign_evidence("a", warcs, logs, None).visits())) == 3


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("urls", "0", "“0” is no limit on documents in the crawl: .* leave the limit out"),
        ("seconds", -1, "Give more than 0"),
        ("hops", "20000", "too large"),
        ("urls", 1.5, "whole number"),
    ],
)
def test_a_bad_limit_is_explained(name, value, cause):
    with pytest.raises(BadInput, match=cause):
        read_limits({name: value})
