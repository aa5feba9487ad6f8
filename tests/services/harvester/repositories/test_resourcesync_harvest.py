import gzip
import os
import signal
import subprocess
import threading

import pytest

from accessio.services.harvester.repositories import dumps, packages
from accessio.services.harvester.repositories.mirror import Mirror
from accessio.shared.errors import BadInput, Conflict
from tests.support.installation import ACCESSIO, eventually
from tests.support.repositories import (
    Source,
    day,
    files_in,
    index,
    md5,
    tarred,
    url,
    urlset,
    zipped,
)
from tests.support.site import Reply


@pytest.fixture
def source(site):
    made = Source(site)
    made.put(a=b"one", b=b"two", c=b"three")
    return made


def many(count, version=0):
    return {f"n{n}": b"%d of %d" % (version, n) for n in range(count)}


def test_baseline_changes_and_audit(harvest, source, site):
    assert harvest(site.url()) == (3, 0, 0, 0)
    source.fetched()
    source.put(a=b"first", d=b"four")
    source.put(a=b"second", e=b"brief")
    source.delete("b")
    source.delete("e")
    assert harvest(site.url()) == (1, 1, 1, 0)
    assert len(site.requests) == 5 and source.fetched() == ["a", "d"]
    assert harvest(site.url()) == (0, 0, 0, 0)

    (harvest.folder / "r/a").write_bytes(b"damaged")
    (harvest.folder / "r/d").unlink()
    (harvest.folder / "notes.txt").write_bytes(b"mine")
    del source.content["c"]
    assert harvest(site.url(), audit=True) == (0, 2, 1, 0)
    assert harvest.report.damaged == 2
    assert harvest.files == source.files | {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    "way", ["/capabilitylist.xml", "/resourcelist.xml", "html", "header", "robots"]
)
def test_any_address_leads_to_the_source(harvest, source, site, way):
    del site.pages["/.well-known/resourcesync"]
    site["/about"] = {
        "html": '<link rel="resourcesync" href="/capabilitylist.xml">',
        "header": Reply(
            "", headers={"Link": '</x>; rel=next, </capabilitylist.xml>; rel="resourcesync"'}
        ),
    }.get(way, "A page")
    if way == "robots":
        site["/robots.txt"] = f"Sitemap: {site.url('/resourcelist.xml')}"
    assert harvest(site.url(way if way.startswith("/") else "/about")) == (3, 0, 0, 0)


def test_a_site_without_a_source_and_a_folder_of_another(harvest, source, site):
    harvest(source.capabilities)
    with pytest.raises(Conflict, match="mirrors"):
        harvest(site.url("/other"))
    site.pages = {"/": "A page"}
    harvest.folder = harvest.folder.with_name("second")
    with pytest.raises(BadInput, match="No ResourceSync or OAI-PMH source"):
        harvest(site.url())


def test_options_of_the_other_protocol_are_refused(harvest, source, site):
    with pytest.raises(BadInput, match="are for OAI-PMH"):
        harvest(site.url(), protocol="resourcesync", sets=("a",))
    harvest(site.url())
    for options in ({"protocol": "oai"}, {"since": "2020-01-01"}):
        with pytest.raises(Conflict, match="begun by ResourceSync"):
            harvest(site.url(), **options)
    assert harvest(site.url(), protocol="resourcesync") == (0, 0, 0, 0)


def test_a_wrong_hash_fails_keeps_the_good_copy_and_is_tried_again(harvest, source, site):
    harvest(site.url())
    source.put(a=b"new")
    site["/r/a"] = b"garbled"
    assert harvest(site.url()) == (0, 0, 0, 1)
    assert "md5 hash" in harvest.said and harvest.files["r/a"] == b"one"
    site["/r/a"] = b"new"
    assert harvest(site.url()) == (0, 1, 0, 0)


def test_a_resource_that_changes_while_it_is_fetched_is_caught_up(harvest, source, site):
    site["/r/a"] = lambda _: source.put(a=b"revised") or b"revised"
    assert harvest(site.url()) == (3, 0, 0, 0)
    assert harvest.files == source.files


def test_without_hashes_error_pages_and_short_files_fail(harvest, site):
    site["/a.pdf"], site["/b"], site["/c"] = "<!DOCTYPE html><p>Sorry", b"cut", b"fine"
    entries = [url("/a.pdf", type="application/pdf"), url("/b", length=9), url("/c")]
    site["/list.xml"], site.etags = urlset("resourcelist", entries), True
    assert harvest(site.url("/list.xml")) == (1, 0, 0, 2)
    site["/c"] = b"finer"
    assert harvest(site.url("/list.xml")) == (0, 1, 0, 2)


@pytest.mark.parametrize("fault", ["missing part", "cut off", "junk", "empty"])
def test_absence_from_a_faulty_list_deletes_nothing(harvest, source, site, fault):
    source.offer("resourcelist")
    harvest(site.url())
    short = urlset("resourcelist", [source.entry("a")])
    site["/1.xml"] = short
    site["/resourcelist.xml"] = {
        "missing part": index("resourcelist", [url("/1.xml"), url("/2.xml")]),
        "cut off": short.removesuffix("</urlset>"),
        "junk": short + "<b>Fatal error</b>",
        "empty": urlset("resourcelist", []),
    }[fault]
    assert harvest(site.url()) == (0, 0, 0, int(fault != "junk"))
    assert harvest.files == source.files


def test_mass_deletion_waits_for_consent(harvest, source, site):
    source.put(**many(60))
    harvest(site.url())
    source.content, source.today = {"a": b"one"}, 9
    assert harvest(site.url(), audit=True) == (0, 0, 0, 1)
    assert "62 of 63" in harvest.said
    assert harvest(site.url(), allow_mass_deletion=True) == (0, 0, 62, 0)
    assert harvest(site.url()) == (0, 0, 0, 0)


def test_only_recent_parts_of_a_change_index_are_read(harvest, source, site):
    harvest(site.url())
    source.put(d=b"four")
    site["/new.xml"] = gzip.compress(
        urlset("changelist", source.changes[3:], from_=day(2)).encode()
    )
    parts = [url("/new.xml", from_=day(2)), url("/old.xml", from_="2019", until=day(1))]
    site["/changelist.xml"] = index("changelist", parts, from_="2019")
    assert harvest(site.url()) == (1, 0, 0, 0)


@pytest.mark.parametrize("archived", [False, True])
def test_changes_that_left_the_list_are_not_lost(harvest, source, site, archived):
    harvest(site.url())
    source.delete("a")
    source.put(d=b"four")
    source.put(e=b"five")
    site["/changelist.xml"] = urlset("changelist", source.changes[-1:], from_=day(5))
    if archived:
        source.offer("resourcelist", "changelist", "changelist-archive")
        site["/old.xml"] = urlset("changelist", source.changes[:-1], from_=day(1), until=day(5))
        site["/changelist-archive.xml"] = urlset(
            "changelist-archive", [url("/old.xml", until=day(5))]
        )
        del site.pages["/resourcelist.xml"]
    assert harvest(site.url()) == (2, 0, 1, 0)
    assert harvest.files == source.files


def test_a_list_newest_first_without_times_hashes_or_deletions(harvest, site):
    works = {"a": 1, "b": 2, "c": 3}
    source = Source(site)

    def listed(capability, **md):
        newest_first = sorted(works, key=works.get, reverse=True)
        return urlset(
            capability, [url(f"/r/{w}", day(works[w]), **md) for w in newest_first], at=day(9)
        )

    def work(seen):
        if seen.path == "/r/c" and "turtle" in seen.headers["Accept"]:
            return Reply(status=406)
        kind = "text/turtle" if "turtle" in seen.headers["Accept"] else "text/html"
        return Reply(f"{kind} {works[seen.path[3:]]}", headers={"Content-Type": kind})

    site["/resourcelist.xml"] = lambda _: listed("resourcelist")
    site["/changelist.xml"] = lambda _: listed("changelist", change="updated")
    site["/r/a"] = site["/r/b"] = site["/r/c"] = work
    assert harvest(site.url(), accept="text/turtle") == (3, 0, 0, 0)
    source.fetched()
    works["a"] = 8
    del works["b"]
    assert harvest(site.url()) == (0, 1, 1, 0)
    assert source.fetched() == ["a"]
    assert harvest.files == {"r/a": b"text/turtle 8", "r/c": b"text/html 3"}


def test_changes_of_version_1_0_are_ordered_by_position(harvest, source, site):
    harvest(site.url())
    source.put(a=b"back")
    changes = [
        url("/r/a", day(9), change="deleted"),
        source.entry("a", lastmod="2001", change="created"),
        url("/r/b", "2000", change="deleted"),
    ]
    site["/changelist.xml"] = urlset("changelist", changes, from_=day(1))
    assert harvest(site.url()) == (0, 1, 1, 0)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_dump_is_used_and_then_the_changes_since(harvest, source, site, pack):
    source.offer("resourcelist", "changelist", "resourcedump")
    source.put(large=os.urandom(1 << 20) + b"!")
    source.dump(pack, c=b"not what the manifest says")
    source.put(a=b"later")
    source.delete("b")
    harvest(site.url())
    assert "/resourcelist.xml" not in site.paths() and source.fetched() == ["a", "c"]
    assert harvest.files == source.files and harvest.report.failed == 0


def test_a_broken_dump_falls_back_to_the_list(harvest, source, site):
    source.offer("resourcelist", "changelist", "resourcedump")
    source.offer_package(b"PK\x03\x04 cut off")
    assert harvest(site.url()) == (3, 0, 0, 0)
    assert "not a readable package" in harvest.said


def test_many_changes_come_from_the_change_dump(harvest, source, site):
    source.offer("resourcelist", "changelist", "changedump")
    harvest(site.url())
    source.put(**many(30))
    entries = [source.entry(n, path=f"/{n}", change="created", datetime=day(3)) for n in many(30)]
    site["/c.zip"] = zipped({"manifest.xml": urlset("changedump-manifest", entries), **many(30)})
    site["/changedump.xml"] = urlset("changedump", [url("/c.zip", until=day(3))], from_=day(1))
    source.put(n0=b"later")
    source.fetched()
    assert harvest(site.url()) == (30, 0, 0, 0)
    assert source.fetched() == ["n0"] and harvest.files == source.files


def test_overlapping_tar_packages_in_a_change_list(harvest, site):
    def package(name, *changes):
        entries = [
            url(
                f" {site.url('/r/x%3D')} ",
                change="created",
                datetime=f"2020-01-0{n} 10:00:00",
                hash=md5(c),
                path=f"f/{n}",
            )
            for n, c in changes
        ]
        members = {f"f/{n}": content for n, content in changes}
        site[name] = tarred({**members, "manifest.xml": urlset("changedump-manifest", entries)})

    package("/1.tar.xz", (5, b"newest"), (2, b"oldest"))
    package("/2.tar.xz", (3, b"between"))
    entries = [
        url("/2.tar.xz", type="application/x-xz", from_="2020-01-03T00:00:00", until=day(4)),
        url("/1.tar.xz", type="application/x-xz", from_="2020-01-01T00:00:00", until=day(8)),
    ]
    site["/changes.xml"] = urlset("changelist", entries, from_="2020-06-02T00:00:00")
    assert harvest(site.url("/changes.xml")) == (1, 0, 0, 0)
    assert harvest.files == {"r/x=": b"newest"}
    site.requests.clear()
    assert harvest(site.url("/changes.xml")) == (0, 0, 0, 0)
    assert site.paths() == ["/changes.xml"]


def test_a_large_package_comes_in_ranges(harvest, source, site, monkeypatch):
    monkeypatch.setattr(dumps, "RANGE_BYTES", 200)
    source.offer("resourcedump")
    source.dump()
    package = site.pages["/dump.zip"]

    def in_ranges(seen):
        first, last = map(int, seen.headers["Range"].removeprefix("bytes=").split("-"))
        given = {"Content-Range": f"bytes {first}-{last}/{len(package)}"}
        return Reply(package[first : last + 1], 206, given)

    source.offer_package(in_ranges, length=len(package), hash=md5(package))
    assert harvest(site.url()) == (3, 0, 0, 0)
    assert site.paths().count("/dump.zip") > 2


@pytest.mark.parametrize("fault", ["zip", "tar", "declared", "entities"])
def test_oversized_archives_and_entities_are_refused(harvest, source, site, monkeypatch, fault):
    monkeypatch.setattr(packages, "BOMB_SIZE", 1 << 20)
    source.offer("resourcedump")
    source.dump(tarred if fault == "tar" else zipped, a=bytes(4 << 20))
    if fault == "declared":
        source.offer_package(b"", length=1 << 40)
    if fault == "entities":
        source.offer_package(zipped({"manifest.xml": '<!DOCTYPE u [<!ENTITY a "b">]><urlset/>'}))
    assert harvest(site.url()) == (0, 0, 0, 1)
    assert ("entities" if fault == "entities" else "the limit") in harvest.said


def test_no_path_leads_outside_or_over_another_file(harvest, source, site, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    harvest.folder.mkdir()
    (harvest.folder / "link").symlink_to(outside)
    (harvest.folder / "mine").write_bytes(b"the user's")
    paths = [
        "/../outside/a",
        "/%2e%2e%2foutside/b",
        "/..%5coutside",
        "/.accessio/harvest.db",
        "/link/c",
    ]
    paths += ["/mine", "/x", "/x/y", "/y/z", "/y", "/y/", "/x?1", "/x?2", "/X"]
    members = {f"../outside/{n}": b"%d" % n for n in range(len(paths))}
    entries = [url(site.url(path), path=name) for path, name in zip(paths, members, strict=True)]
    source.offer("resourcedump")
    source.offer_package(
        zipped({**members, "manifest.xml": urlset("resourcedump-manifest", entries)})
    )
    assert harvest(site.url()) == (len(paths), 0, 0, 0)
    assert sorted(harvest.files.values()) == sorted([*members.values(), b"the user's"])
    assert not list(outside.iterdir())


def test_an_address_that_is_not_http_fails(harvest, site, tmp_path):
    (tmp_path / "secret").write_text("secret")
    site["/list.xml"] = urlset("resourcelist", [url((tmp_path / "secret").as_uri())])
    assert harvest(site.url("/list.xml")) == (0, 0, 0, 1)
    assert not harvest.files


def test_moves_are_redone_after_a_crash(harvest, source, site, monkeypatch):
    def crash(mirror):
        if mirror._moves:
            raise OSError("the power failed")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Mirror, "_move", crash)
        harvest(site.url())
    source.fetched()
    harvest(site.url())
    assert harvest.files == source.files and not source.fetched()


def test_the_command_resumes_after_a_kill(installation, source, site, tmp_path):
    source.put(**many(560))
    let_go = threading.Event()
    for name in list(source.content)[-20:]:
        site[f"/r/{name}"] = lambda _, name=name: let_go.wait(60) and source.content[name]
    words = ["harvest", site.url(), "--out", tmp_path / "out"]
    with subprocess.Popen([ACCESSIO, *words], env=installation.environment) as first:
        kept = eventually(lambda: files_in(tmp_path / "out"))
        assert "Another harvest" in installation.run(*words, status=2).stderr
        first.send_signal(signal.SIGKILL)
    let_go.set()
    source.fetched()
    (done,) = installation.json(*words)
    assert files_in(tmp_path / "out") == source.files and done["failed"] == 0
    assert not {f"r/{name}" for name in source.fetched()} & kept.keys()
