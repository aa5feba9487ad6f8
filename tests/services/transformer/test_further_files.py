import time

import pytest

from accessio.services.transformer.drafting import make_drafts
from accessio.shared.errors import BadInput
from accessio.shared.records.drafts import Part
from accessio.shared.sources.source import dump_source, parse_source

SITE = "https://council.example"
PLAIN = {"id": "council", "document": "{agenda}", "metadata": {"titleInfo": "{title}"}}
FILES = [{"url": "{minutes}", "label": "{kind}"}]
ROW = {"title": "June", "agenda": f"{SITE}/a.pdf", "minutes": "", "kind": "Minutes"}


def drafts(*rows, **keys):
    made, problems = make_drafts(parse_source(PLAIN | keys), [ROW | row for row in rows])
    assert not problems
    return made


def test_only_a_further_file_changes_the_digest():
    (before,), (empty,) = drafts({}), drafts({}, files=FILES)
    assert before == empty
    # As stored by format 1.
    assert before.digest == "41f0ba937d08055ec3298ea1a7de634eaf11a6949068734d881e5306ef7a53e3"
    (later,) = drafts({"minutes": f"{SITE}/m.docx"}, files=FILES)
    assert later.files == (Part(f"{SITE}/m.docx", "Minutes"),)
    assert later.key == before.key and later.digest != before.digest


@pytest.mark.parametrize("key", ["{title}", None])
def test_rows_of_one_record_add_their_files_in_any_order(key):
    rows = [{"minutes": f"{SITE}/{name}", "kind": name} for name in ("m.doc", "p.zip", "a.pdf")]
    (draft,), (turned,) = (drafts(*r, files=FILES, key=key) for r in (rows, rows[::-1]))
    assert [file.title for file in draft.files] == ["m.doc", "p.zip"]
    assert (len(draft.parts), draft.flags, draft.digest) == (1, (), turned.digest)


def test_lists_pair_addresses_with_labels():
    (draft,) = drafts({"minutes": [f"{SITE}/1", f"{SITE}/2"], "kind": ["A", "B"]}, files=FILES)
    assert draft.files == (Part(f"{SITE}/1", "A"), Part(f"{SITE}/2", "B"))


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("Data tables (XLSX, 18KB)", "Data tables"),
        ("Series [csv]", "Series"),
        ("Tables (Wales, 2 MB)", "Tables (Wales, 2 MB)"),
        ("Population by ZIP", "Population by ZIP"),
        ("(PDF)", "(PDF)"),
    ],
)
def test_a_label_leaves_out_the_format_and_size(link, label):
    (draft,) = drafts({"minutes": f"{SITE}/1", "kind": link}, files=FILES)
    assert draft.files[0].title == label


def test_a_file_that_is_no_address_is_flagged():
    (draft,) = drafts({"minutes": "Not yet approved"}, files=FILES)
    assert (draft.files, [flag.code for flag in draft.flags]) == ((), ["unusable_file"])


def test_access_and_embargo_are_checked_and_kept():
    source = parse_source("id: a\naccess: campus\nembargo: 2030-06-30\nfiles: ['{x}']")
    assert parse_source(dump_source(source)) == source
    assert (source.embargo.year, source.files[0].url) == (2030, "{x}")
    for line, cause in [("embargo: 2030", "2030-06-30"), ("access: open", "'campus'")]:
        with pytest.raises(BadInput, match=cause):
            parse_source(f"id: a\n{line}")


def test_a_session_token_stays_out_of_the_file_name():
    (draft,) = drafts({"agenda": f"{SITE}/report.pdf;jsessionid=07C9"})
    assert (draft.filename, draft.has_stand_in_name) == ("report.pdf", False)
    assert drafts({"agenda": f"{SITE}/View.ashx?ID=1"})[0].has_stand_in_name


@pytest.mark.parametrize(
    ("address", "lasting"),
    [
        ("/a.pdf?Expires={epoch}&Signature={n}&Key-Pair-Id=K", "/a.pdf"),
        ("/get?id=7&X-Amz-Date={stamp}&X-Amz-Expires=60&X-Amz-Signature={n}#p", "/get?id=7#p"),
        ("/a.pdf?token={n}&exp={epoch}", "/a.pdf"),
        ("/get?token={n}&expires={epoch}", None),  # the token may be what names the file
        ("/a.pdf?se=2099-01-01T00:00:00Z&sig={n}", None),  # a held record is known by this
        ("/a.pdf?sig={n}", None),
    ],
)
def test_an_address_signed_for_one_visit_is_one_record(address, lasting):
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    urls = [SITE + address.format(n=n, epoch=int(time.time()) + n, stamp=stamp) for n in (1, 2)]
    first, second = (drafts({"agenda": url})[0] for url in urls)
    assert [first.parts[0].url, second.parts[0].url] == urls
    assert [first.key, second.key] == ([SITE + lasting] * 2 if lasting else urls)
    assert (first.digest == second.digest) == bool(lasting)
