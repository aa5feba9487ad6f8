import base64
import gzip
import io
import json
import random
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.fetching import Body, Response
from accessio.shared.fetching.exchange import parse_head
from accessio.shared.warc.indexes import index_key
from accessio.shared.warc.reading import DamagedWarc, read_record, read_records
from accessio.shared.warc.writing import Original, WarcWriter, base32
from tests.services.crawler.peers import pywb_bin


def response(content, *headers, status=200):
    head = b"\r\n".join([b"HTTP/1.1 %d X" % status, *headers, b"", b""])
    body = Body()
    body.write(content)
    made = Response("http://example.org/a", status, parse_head(head), body, head, 1.7e9, 0)
    made.wire, made.sent = True, b"GET /a HTTP/1.1\r\nHost: example.org\r\n\r\n"
    return made


def written(*contents):
    file = io.BytesIO()
    writer = WarcWriter(file.write, "a.warc.gz")
    writer.warcinfo({"description": "two\r\nWARC-Type: lines"})
    entries = [writer.exchange(response(content)) for content in contents]
    return file.getvalue(), entries


@given(st.lists(st.binary(max_size=200) | st.sampled_from([b"\r\n\r\nWARC/1.1\r\n", b"\n\n"])))
def test_what_is_written_is_read_back(contents):
    data, entries = written(*contents)
    for form in (data, gzip.decompress(data), gzip.compress(gzip.decompress(data))):
        found = [r for r in read_records(io.BytesIO(form)) if r.kind == "response"]
        assert [record.response().content for record in found] == contents
    found = [r for r in read_records(io.BytesIO(data)) if r.kind == "response"]
    assert [(r.offset, r.length) for r in found] == [(e.offset, e.length) for e in entries]


@pytest.mark.parametrize("zeros", [0, 3_000_000])
def test_a_large_body_is_streamed_and_located(zeros):
    content = random.Random(1).randbytes(2_000_000) + bytes(zeros)
    data, (_, entry, _) = written(b"a", content, b"b")
    assert read_record(data[entry.offset :][: entry.length]).body.read() == content
    assert entry.length < 2_100_000
    kept = [(r.body.size, r.body_size) for r in read_records(io.BytesIO(data), keep=10)]
    assert (10, len(content)) in kept


def test_a_file_cut_anywhere_inside_a_record_is_damaged():
    data, (entry,) = written(b"content")
    for end in range(entry.offset + 1, entry.offset + entry.length):
        with pytest.raises(DamagedWarc):
            list(read_records(io.BytesIO(data[:end])))


@given(st.binary(min_size=20, max_size=20))
def test_base32(digest):
    assert base32(digest) == base64.b32encode(digest).decode()


def test_warcio_accepts_every_kind_of_record(tmp_path):
    path = tmp_path / "a.warc.gz"
    packed = gzip.compress(b"text")
    framed = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    chunked = response(framed, b"Transfer-Encoding: chunked", b"Content-Encoding: gzip")
    with path.open("wb") as file:
        writer = WarcWriter(file.write, path.name)
        writer.warcinfo({})
        entry = writer.exchange(chunked)
        original = Original(entry.url, entry.started, entry.digest)
        writer.exchange(chunked, original)
        writer.exchange(response(b"", status=304), original)
        writer.resource("urn:screenshot:http://example.org/a", "image/png", b"picture")
    check = subprocess.run([pywb_bin() / "warcio", "check", "-v", path], capture_output=True)
    assert check.returncode == 0, check.stdout
    assert b"digest pass" in check.stdout
    with path.open("rb") as file:
        assert list(read_records(file))[1].response().content == b"text"


def test_index_keys_are_those_of_pywb():
    hosts = ["www.Example.org", "www2.a.example.org:443", "u:p@example.org:80", "127.0.0.1:8000"]
    hosts += ["[::1]:81", "example.org.", "xn--bcher-kva.example", "www.org"]
    paths = ["", "/", "/A/", "/a//b/./c/../d", "/%7Ea%2Fb%2520c%23", "/caf%C3%A9", "/a;b=c|[d]"]
    paths += ["/100%", "/%2e%2e/a", "/a/(S(abcdefghijklmnopqrstuvwx))/b.aspx", "//", "/a//"]
    queries = ["", "?", "?b=2&A=1&a", "?a-b=1&a=2&&", "?q=a%26b+c%20d", "?x=/../", "?a=1&a="]
    queries += ["?a=1&PHPSESSID=" + "a" * 32, "?sid=" + "b" * 32 + "&z", "?cfid=1&cftoken=2"]
    urls = [
        f"{scheme}://{host}{path}{query}"
        for scheme in ("http", "https")
        for host in hosts
        for path in paths
        for query in queries
    ]
    script = (
        "import json, sys; from pywb.utils.canonicalize import canonicalize;"
        "print(json.dumps([canonicalize(url) for url in json.load(sys.stdin)]))"
    )
    theirs = subprocess.check_output(
        [pywb_bin() / "python", "-c", script], input=json.dumps(urls).encode()
    )
    pairs = zip(urls, json.loads(theirs), strict=True)
    assert [(url, index_key(url), key) for url, key in pairs if index_key(url) != key][:5] == []


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("heritrix-recrawl", {"response": 10, "revisit": 55, "request": 62, "metadata": 62}),
        ("wget-redirects-chunked", {"response": 16, "request": 16, "resource": 3}),
        ("browsertrix-status-codes", {"response": 31, "request": 31, "resource": 35}),
    ],
)
def test_other_crawlers_files_are_read(corpora, name, kinds):
    with (corpora / "warc" / f"{name}.warc.gz").open("rb") as file:
        records = list(read_records(file))
    assert Counter(record.kind for record in records) == {"warcinfo": 1, **kinds}
    assert not any(record.url.startswith("<") for record in records)
