import asyncio
import gzip
import hashlib
import itertools
import random
import ssl
import subprocess
import time
import zlib

import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.errors import BadInput
from accessio.shared.fetching import (
    AddressPolicy,
    Fetcher,
    FetchError,
    HostBusy,
    Request,
    exchange,
    redacted,
)
from accessio.shared.fetching.bodies import Body, dechunked, decompressed
from accessio.shared.fetching.politeness import RateLimiters
from accessio.shared.fetching.urls import is_normal
from accessio.shared.settings import Settings
from tests.support.wire_site import WireSite, chunked, message, redirect

pytestmark = pytest.mark.anyio

LIFTED = Settings(allow_networks="127.0.0.1/32", host_rate=0, host_connections=8)
LARGE = random.Random(1).randbytes(3_000_000)


@pytest.fixture
def site():
    with WireSite() as started:
        yield started


@pytest.fixture
async def fetcher(monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_RETRY_SECONDS", 0.01)
    async with Fetcher(LIFTED) as opened:
        yield opened


async def failure(fetcher, url, **options):
    with pytest.raises(FetchError) as caught:
        await fetcher.fetch(Request(url, **options))
    return caught.value


@pytest.mark.parametrize("encoding", [None, "gzip", "deflate", "UTF-8"])
@pytest.mark.parametrize("content", [b"", b"small", LARGE], ids=["empty", "small", "large"])
async def test_a_download_is_decoded_into_its_file(fetcher, site, tmp_path, encoding, content):
    packed = {"gzip": gzip.compress, "deflate": zlib.compress}.get(encoding, bytes)(content)
    site["/a"], site["/b"] = redirect("b"), message(packed, Content_Encoding=encoding)
    response = await fetcher.fetch(Request(site.url("/a"), to_file=tmp_path / "file"))
    assert (tmp_path / "file").read_bytes() == content == response.content
    assert response.sha256 == hashlib.sha256(content).hexdigest()
    assert (response.url, [hop.status for hop in response.history]) == (site.url("/b"), [302])


@pytest.mark.parametrize(
    "reply",
    [
        message(LARGE)[:-1],
        chunked(b"text" * 9)[:-5],
        message(gzip.compress(LARGE)[:-9], Content_Length=None, Content_Encoding="gzip"),
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html",
    ],
    ids=["length", "chunked", "gzip", "head"],
)
async def test_a_cut_off_body_is_an_error_and_leaves_no_file(fetcher, site, tmp_path, reply):
    site["/"] = lambda _: [reply]
    assert (await failure(fetcher, site.url(), to_file=tmp_path / "file", retries=0)).transient
    assert not list(tmp_path.iterdir())


async def test_wire_bytes_are_those_sent_and_received(fetcher, site):
    reply = chunked(gzip.compress(b"text"), Content_Encoding="gzip")
    site["*"] = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply
    for options in ({"etag": '"1"'}, {"method": "POST", "body": b"a=\0"}, {}):
        response = await fetcher.fetch(Request(site.url("/a b/é%2f?q=[x]#f"), wire=True, **options))
        assert response.sent == site.log[-1].request
        assert response.head + response.body.read() == reply
        assert (response.content, response.address) == (b"text", "127.0.0.1")
    assert site.paths()[0] == "/a%20b/%C3%A9%2f?q=[x]"


async def test_limits(fetcher, site):
    def endless(_):
        yield message(Content_Length=None)
        yield from itertools.repeat(b"x" * 10_000)

    def dripping(_):
        yield message(Content_Length=None)
        while not time.sleep(0.02):
            yield b"x"

    site.update({"/endless": endless, "/drip": dripping, "/loop": redirect("/loop")})
    site["/bomb"] = message(gzip.compress(bytes(80 << 20)), Content_Encoding="gzip")
    site["/large"] = message(LARGE)
    assert "limit of 1 MB" in str(await failure(fetcher, site.url("/endless"), max_bytes=1 << 20))
    assert "unpacks to over 64 MB" in str(await failure(fetcher, site.url("/bomb")))
    assert "in a loop" in str(await failure(fetcher, site.url("/loop")))
    assert (await failure(fetcher, site.url("/drip"), seconds=0.3)).cause == "timeout"
    undeclared = {"wire": True, "max_undeclared_bytes": 5000}
    partial = (await failure(fetcher, site.url("/endless"), **undeclared)).partial
    assert (partial.size, partial.truncated) == (5000, "length")
    assert (await fetcher.fetch(Request(site.url("/large"), **undeclared))).size == len(LARGE)


async def test_a_silent_server_times_out_while_others_come_and_go(fetcher, site):
    def silent(_):
        time.sleep(3)
        yield message(b"late")

    site.update({"/silent": silent, "/quick": message(b"quick")})
    long, dropped = (asyncio.create_task(fetcher.fetch(Request(site.url("/silent")))) for _ in "ab")
    await asyncio.sleep(0.3)
    dropped.cancel()
    assert (await fetcher.fetch(Request(site.url("/quick")))).content == b"quick"
    assert (await failure(fetcher, site.url("/silent"), seconds=0.3)).cause == "timeout"
    assert dropped.cancelled() and not long.done()

    await fetcher.close()
    with pytest.raises(asyncio.CancelledError):
        await long
    with pytest.raises(RuntimeError, match="closed"):
        await fetcher.fetch(Request(site.url("/quick")))


async def test_secrets_stay_with_their_host(fetcher, site):
    with WireSite() as other:
        site["/"] = redirect("/on", Set_Cookie="visit=1; Path=/")
        site["/on"], other["/"] = redirect(other.url()), "page"
        secrets = {"secret_headers": {"X-Key": "hush"}, "headers": {"Authorization": "Bearer b"}}
        response = await fetcher.fetch(Request(site.url(), wire=True, **secrets))
        await fetcher.fetch(
            Request(other.url(), secret_headers={"K": "hush"}, secret_for=site.url())
        )
    assert [site.log[1].header(name) for name in ("x-key", "cookie")] == ["hush", "visit=1"]
    assert not any(word in e.request for e in other.log for word in (b"hush", b"Bearer", b"visit"))
    assert all(b"hush" not in hop.sent for hop in response.history)
    assert redacted("https://u:hush@example.org/?api_key=hush&a=1") == (
        "https://example.org/?api_key=…&a=1"
    )
    assert (await failure(fetcher, site.url(), headers={"A": "b\r\nC: d"})).cause == "url"


async def test_a_closed_address_is_never_dialled(fetcher, site):
    with WireSite("127.0.0.2") as canary:
        site["/"], site["/file"] = redirect(canary.url()), redirect("file:///nowhere")
        for url in (canary.url(), site.url(), canary.url().replace("127.0.0.2", "0x7f.2")):
            assert "ACCESSIO_ALLOW_NETWORKS" in str(await failure(fetcher, url))
        assert (await failure(fetcher, site.url("/file"))).cause == "url"
        async with fetcher.client(follow_redirects=True) as client:
            with pytest.raises(FetchError):
                await client.get(site.url())
            assert (await client.get(site.url("/none"))).status_code == 404
    assert not canary.log


def test_the_policy_lists_its_ranges():
    closed = "10.1.1.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1"
    disguised = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 name"
    assert not any(map(AddressPolicy().allows, f"{closed} {disguised}".split()))
    assert all(map(AddressPolicy().allows, ["93.184.216.34", "2606:2800::1"]))
    assert AddressPolicy("::1, 10.0.0.0/8").allows("::ffff:10.0.0.1")
    with pytest.raises(BadInput, match="ACCESSIO_ALLOW_NETWORKS"):
        AddressPolicy("localhost")


async def test_the_outbound_proxy_is_honoured(site, monkeypatch):
    async def unknown_here(self, name):
        raise FetchError(name, "refused" if name.startswith("private") else "dns")

    monkeypatch.setattr(AddressPolicy, "resolve", unknown_here)
    monkeypatch.setenv("http_proxy", site.origin)
    site["http://publisher.invalid/a?b"] = "by proxy"
    async with Fetcher(Settings(host_rate=0)) as fetcher, fetcher.client() as client:
        url = "http://publisher.invalid/a?b"
        assert (await fetcher.fetch(Request(url))).content == b"by proxy"
        assert (await client.get(url)).content == b"by proxy"
        for closed in ("http://private.invalid/", site.url()):
            assert (await failure(fetcher, closed)).cause == "refused"
    assert len(site.log) == 2


async def test_certificates_are_checked(tmp_path, monkeypatch):
    pem = tmp_path / "site.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", tmp_path / "ca.pem"]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", pem)
    with WireSite(tls=tls) as site:
        site["/"] = "page"
        async with Fetcher(LIFTED) as fetcher:
            assert (await failure(fetcher, site.url())).cause == "tls"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        async with Fetcher(LIFTED) as fetcher:
            response = await fetcher.fetch(Request(site.url(), wire=True))
    assert (response.content, response.sent) == (b"page", site.log[0].request)


async def test_passing_faults_are_retried_and_retry_after_obeyed(fetcher, site):
    replies = iter([[b""], message(status=503, Retry_After=1), "page"])
    site["/"], site["/gone"] = lambda _: next(replies), message(status=410)
    assert (await fetcher.fetch(Request(site.url()))).content == b"page"
    assert site.log[2].at - site.log[1].at > 0.99
    with pytest.raises(FetchError, match="HTTP 410 Gone") as caught:
        (await fetcher.fetch(Request(site.url("/gone")))).raise_for_status()
    assert not caught.value.transient
    site["/"] = message(status=429, Retry_After=3600)
    assert (await fetcher.fetch(Request(site.url()))).status == 429
    assert isinstance(await failure(fetcher, site.url()), HostBusy)
    assert len(site.log) == 5


async def test_a_busy_host_holds_up_no_other(site):
    site["/"] = "page"
    with WireSite() as other:
        async with Fetcher(Settings(allow_networks="127.0.0.1/32")) as fetcher:
            queue = [asyncio.create_task(fetcher.fetch(Request(site.url()))) for _ in range(900)]
            await asyncio.gather(*queue[:3], fetcher.fetch(Request(other.url())))
            for task in queue:
                task.cancel()
            await asyncio.gather(*queue, return_exceptions=True)
            assert (await fetcher.fetch(Request(site.url()))).ok
    assert len(site.log) < 100
    assert site.log[3].at - site.log[0].at > 1


def test_a_harvest_speeds_up_and_backs_off():
    limiter, harvest = RateLimiters(Settings())["host"], Request("", pace="harvest")
    assert limiter.limits(harvest) == (2, 0.5)
    for _ in range(10):
        limiter.observe(0.05)
    assert (limiter.limits(harvest), limiter.limits(Request(""))) == ((8, 0.02), (2, 0.5))
    for strain in (None, 1.0):
        before = limiter.limits(harvest)[1]
        limiter.observe(strain)
        assert limiter.limits(harvest)[1] > before


@given(st.binary(max_size=300), st.integers(1, 40), st.integers(1, 9))
def test_framing_and_compression_are_undone_in_any_pieces(content, chunk, step):
    wire = chunked(gzip.compress(content) + gzip.compress(b"!"), chunk).partition(b"\r\n\r\n")[2]
    pieces = (wire[at : at + step] for at in range(0, len(wire), step))
    assert b"".join(decompressed(dechunked(pieces), "gzip", 1000)) == content + b"!"


@given(st.lists(st.integers(0, 700_000), max_size=6), st.booleans(), st.booleans())
def test_a_body_is_whole_however_it_was_written(tmp_path_factory, sizes, is_named, is_spilled):
    path = tmp_path_factory.getbasetemp() / "body" if is_named else None
    body, pieces = Body(path), [bytes([n]) * size for n, size in enumerate(sizes)]
    for piece in pieces:
        body.write(piece)
    whole = b"".join(pieces)
    if is_spilled:
        body.spill()
        assert path is None or path.read_bytes() == whole
    assert body.digest("sha256") == hashlib.sha256(whole).hexdigest()
    assert (body.head(9), body.head(1_500_000)) == (whole[:9], whole[:1_500_000])
    assert body.read() == b"".join(body) == whole


@given(st.from_regex(is_normal.__self__, fullmatch=True))
def test_what_skips_the_parser_is_what_it_would_give(url):
    assert ada_url.normalize_url(url) == url


@pytest.mark.parametrize(
    ("name", "value"), [("all_proxy", "socks5://127.0.0.1:1"), ("SSL_CERT_FILE", "missing.pem")]
)
async def test_a_client_names_the_setting_that_it_cannot_use(site, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    if name == "all_proxy":
        # Loopback is never sent to a proxy, so the policy is told to.
        monkeypatch.setattr(AddressPolicy, "proxy_for", lambda *_: value)
    async with Fetcher(LIFTED) as fetcher, fetcher.client() as client:
        with pytest.raises(FetchError, match=name):
            await client.get(site.url())
