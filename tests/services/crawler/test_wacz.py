"""A WACZ as a player reads it: by byte ranges, trusting the ZIP directory."""

import json
import struct
import zipfile

import pytest

from accessio.services.crawler.delivery.files import in_folder
from accessio.services.crawler.delivery.wacz import write_wacz
from accessio.shared.warc.reading import read_record
from tests.services.crawler.crawling import Folder
from tests.support.installation import Installation
from tests.support.wire_site import WireSite


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = Folder(Installation(tmp_path_factory.mktemp("wacz")))
    with WireSite() as site:
        site["/"] = "<h1>Home</h1>"
        folder.crawl([site.url()])
        folder.crawl([site.url()])
    return folder


def members_by_range(path):
    """Like ReplayWeb.page, reads a member's own header only if its entry has an extra field."""
    data, members = path.read_bytes(), {}
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            at = entry.header_offset
            extra = struct.unpack_from("<H", data, at + 28)[0] if entry.extra else 0
            start = at + 30 + len(entry.filename) + extra
            members[entry.filename] = data[start : start + entry.compress_size]
            assert members[entry.filename] == archive.read(entry), entry.filename
    return members


@pytest.mark.anyio
@pytest.mark.parametrize("limit", [zipfile.ZIP64_LIMIT, 1400], ids=["small", "with ZIP64"])
async def test_each_index_line_leads_to_its_record(crawled, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", limit)
    await write_wacz(in_folder(crawled.path), tmp_path / "a.wacz")
    members = members_by_range(tmp_path / "a.wacz")
    lines = members["indexes/index.cdx"].splitlines()
    assert len(lines) == 4
    for line in lines:
        entry = json.loads(line.split(b" ", 2)[2])
        member = members[f"archive/{entry['filename']}"][int(entry["offset"]) :]
        assert read_record(member[: int(entry["length"])]).url == entry["url"]


def test_a_repeat_crawl_packed_alone_says_what_it_lacks(crawled, tmp_path):
    words = ("warcs", "wacz", crawled.path, "--out", tmp_path / "a.wacz")
    assert crawled.installation.json(*words)[0]["missing_content"] == 0
    assert "2 unchanged documents" in crawled.installation.run(*words, "--latest").stdout
