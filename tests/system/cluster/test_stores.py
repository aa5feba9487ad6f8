"""One contract for the folder and the bucket."""

import asyncio
import hashlib
import random
import shutil

import pytest

from accessio.shared.errors import AccessioError, BadInput, NotFound, Unavailable
from accessio.shared.storage.s3_store import PART_BYTES
from accessio.shared.storage.store import store_at

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    is_folder = request.param == "folder"
    return store_at(tmp_path.as_uri() if is_folder else request.getfixturevalue("s3_url"))


async def keys(store, folder=""):
    return sorted([key async for key in store.keys(folder)])


async def test_an_object_is_never_replaced(store):
    assert await store.put("a/b", b"first")
    assert not await store.put("a/b", b"second")
    await store.put_many({"a/b": b"third", "a/c": b""})
    assert (await store.get("a/b"), await store.get("a/c")) == (b"first", b"")


async def test_a_large_file_goes_in_parts_and_is_never_replaced(store):
    content = random.Random(1).randbytes(2 * PART_BYTES + 17)
    for data, created in ((content, True), (content[1:], False)):
        with store.spool() as path:
            path.write_bytes(data)
            assert await store.put_file("large.warc.gz", path) is created
    assert await store.sha256("large.warc.gz") == hashlib.sha256(content).hexdigest()
    assert max([len(chunk) async for chunk in store.stream("large.warc.gz")]) < PART_BYTES
    async with store.local("large.warc.gz") as path:
        assert path.read_bytes() == content


async def test_files_stored_together_fail_alone(store, tmp_path):
    for number in range(1, 80):
        (tmp_path / f"{number}.in").write_text(str(number))
    puts = (store.put_file(f"{n % 7}/{n}", tmp_path / f"{n}.in") for n in range(80))
    missing, *created = await asyncio.gather(*puts, return_exceptions=True)
    assert isinstance(missing, FileNotFoundError) and created == [True] * 79
    assert [int(await store.get(f"{n % 7}/{n}")) for n in range(1, 80)] == [*range(1, 80)]


async def test_a_damaged_file_is_not_copied(store):
    await store.put("original", b"damaged")
    with pytest.raises(AccessioError, match="original is damaged"):
        await store.copy_from(store, "original", "copy", hashlib.sha256(b"whole").hexdigest())
    assert await keys(store) == ["original"]


async def test_ranges_are_as_slices(store):
    content = bytes(range(20))
    await store.put("bytes", content)
    for start in (0, 7, 19, 20, 50):
        for end in (None, 0, 7, 8, 20, 50):
            chunks = [chunk async for chunk in store.stream("bytes", start, end)]
            assert b"".join(chunks) == content[start:end]


async def test_a_missing_object(store):
    await store.put("folder/file", b"x")
    await store.delete("folder/file")
    await store.delete("folder/file")
    assert await store.size("folder/file") is await store.sha256("folder/file") is None
    with pytest.raises(NotFound, match="folder/file"):
        await store.get("folder/file")


async def test_names_are_kept_as_given(store):
    names = ["docs/Año 2024 #1?.pdf", "docs/100%25+[x]~{y}.pdf", "docs/deep/日本.xml"]
    await store.put_many({name: name.encode() for name in [*names, "docs-old/x"]})
    assert await keys(store, "docs") == await keys(store, "docs/") == sorted(names)
    assert [await store.get(name) for name in names] == [name.encode() for name in names]


@pytest.mark.parametrize("key", ["", "/a", "a//b", "../a", "a/./b", "a\0"])
async def test_a_key_stays_inside_the_store(store, key):
    with pytest.raises(BadInput):
        await store.put(key, b"x")


async def test_a_prefix_keeps_installations_apart(s3_url):
    whole, part = store_at(s3_url), store_at(s3_url.replace("?", "/library/one?"))
    await part.put("a", b"x")
    assert (await keys(part), await keys(whole)) == (["a"], ["library/one/a"])


async def test_an_outage_is_not_a_missing_file(s3, s3_url):
    store = store_at(s3_url)
    await store.put("a", b"x")
    s3.stop()
    try:
        with pytest.raises(Unavailable):
            await store.size("a")
    finally:
        s3.start()
    assert await store.get("a") == b"x"


async def test_wrong_settings_are_named_without_the_secret(s3, s3_url):
    with pytest.raises(Unavailable, match=r"SignatureDoesNotMatch$"):
        await store_at(s3_url.replace(s3.password, "another-secret")).check()
    with pytest.raises(Unavailable, match="NoSuchBucket"):
        await store_at(s3_url.replace("?", "-absent?")).get("a")
    with pytest.raises(BadInput, match="%2F"):
        store_at(s3_url.replace(s3.password, "a/b"))


async def test_a_folder_that_another_system_took_away_is_made_again(tmp_path):
    store = store_at(tmp_path.as_uri())
    await store.put("docs/reports/a.pdf", b"a")
    shutil.rmtree(tmp_path / "docs")
    assert await store.put("docs/reports/b.pdf", b"b")


@pytest.mark.parametrize("url", ["file://", "file://srv/store"])
def test_a_folder_is_named_from_the_root(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="three slashes"):
        store_at(url)


@pytest.mark.parametrize(
    "address",
    [
        "key:secret@bucket?endpoint=127.0.0.1:9000",
        "key:secret@bucket?endpoint=http://127.0.0.1:9000x",
        "key:secret@bucket?endpoint=http://127.0.0.1:9000%20",
        "key:secret@<bucket>",
        "key%0A:secret@bucket",
        "key:[secret@bucket",
        "key:secret@bucket/a//b",
    ],
)
def test_a_malformed_s3_address_is_refused_without_its_secret(address):
    with pytest.raises(BadInput, match="S3 address") as refusal:
        store_at(f"s3://{address}")
    assert "secret" not in str(refusal.value)
