"""Rows pushed as JSON or uploaded as a file."""

import hmac
import json
import time

import httpx
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.webhook.rows import MOST_ROWS, read_json
from accessio.shared.errors import BadInput, TooLarge
from tests.services.webhook.conftest import SECRET
from tests.system.cluster.publications import finished_run, row


def stranger_posts(served, path, **options):
    return httpx.post(served.base_url.join(path), **options)


def signature(source_id, body, age=0, secret=SECRET):
    seconds = int(time.time()) - age
    digest = hmac.new(secret.encode(), f"{seconds}.{source_id}.{body}".encode(), "sha256")
    return {"Accessio-Signature": f"t={seconds},sha256={digest.hexdigest()}"}


def test_good_rows_go_on_past_bad_ones_and_a_repeat_adds_nothing(served, source_id, publisher):
    rows = [row(publisher.origin, 1), "a title", {"id": 10**30}, row(publisher.origin, 2)]
    path = f"/api/v1/sources/{source_id}/rows?token={served.push_token}"
    answer = stranger_posts(served, path, json=rows)
    assert [problem["message"] for problem in answer.json()["problems"]] == [
        "The body: row 2 is not an object of columns and values.",
        "The body: row 3 has too large a number in 'id'; send it as text.",
    ]
    counts = finished_run(served, answer)
    assert (counts["new"], counts["failed"]) == (2, 2)
    assert finished_run(served, stranger_posts(served, path, json=rows))["unchanged"] == 2


@pytest.mark.parametrize("rows", [[], [{"title": None, "url": None}]], ids=["none", "nulls"])
def test_a_scraper_that_found_nothing_makes_a_failed_run(served, source_id, rows):
    answer = served.post(f"/api/v1/sources/{source_id}/rows", json=rows)
    assert finished_run(served, answer)["status"] == "failed"


def test_a_signature_holds_for_one_body_source_and_moment(served, source_id, publisher):
    body = json.dumps(row(publisher.origin, 3))

    def post(headers):
        path = f"/api/v1/sources/{source_id}/rows"
        return stranger_posts(served, path, content=body, headers=headers)

    assert finished_run(served, post(signature(source_id, body)))["new"] == 1
    refused = [
        signature(source_id, body + " "),
        signature("another", body),
        signature(source_id, body, age=400),
        signature(source_id, body, secret="another"),
        {"Accessio-Signature": "abc"},
        {"Authorization": "Bearer unknown"},
        {},
    ]
    assert [post(headers).status_code for headers in refused] == [401] * len(refused)
    assert post({"Authorization": f"Bearer {served.installation.token('read')}"}).status_code == 403


def test_refusals_name_their_cause(served, source_id):
    def refusal(path, body):
        answer = served.post(f"/api/v1/sources/{path}", content=body)
        return answer.status_code, answer.json()["error"]["message"]

    assert refusal("absent/rows", "[]") == (404, "There is no source 'absent'")
    assert "is not JSON" in refusal(f"{source_id}/rows", "title=x")[1]
    assert "line 1 column 16" in refusal(f"{source_id}/rows", '[{"title": "x" "y"}]')[1]
    assert "Did you mean 'complete'" in refusal(f"{source_id}/rows?compleet=true", "[]")[1]
    assert refusal(f"{source_id}/rows", b" " * 64_000_001)[0] == 413
    assert refusal(f"{source_id}/uploads?filename=a.csv", "%PDF-1.4")[1].startswith("a.csv is not")


def test_an_export_is_uploaded(served, source_id, publisher):
    lines = ["\ufeffweb-scraper-order,number,title,url"]
    lines += [f'1-{n},{n},"Report\r\n{n}",{publisher.origin}/{n}.pdf' for n in (4, 5)]
    path = f"/api/v1/sources/{source_id}/uploads?filename=export.csv"
    run = finished_run(served, served.post(path, content="\r\n".join(lines)))
    assert (run["trigger"], run["new"]) == ("upload", 2)


@pytest.mark.parametrize(
    "body",
    [b'[{"a": "\xc3\xa9"}]', b'{"a": "\xe9"}', b'\xef\xbb\xbf{"rows": [{"a": "\\u00e9"}]}\r\n'],
)
def test_each_shape_gives_the_same_rows(body):
    assert read_json(body, "x").rows == [{"a": "é"}]


def test_limits():
    with pytest.raises(TooLarge, match="100,001 rows"):
        read_json(json.dumps([{}] * (MOST_ROWS + 1)).encode(), "x")
    with pytest.raises(BadInput):
        read_json(b"[" * 100_000, "x")
    assert "nested" in read_json(b'[{"a":' + b"[" * 30 + b"]" * 30 + b"}]", "x").problems[0].message


_texts = st.text(st.characters(exclude_categories=()), max_size=4)
_values = st.recursive(
    st.none() | st.floats() | st.integers() | _texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_texts, inner, max_size=3),
)


@given(st.lists(_values | st.dictionaries(_texts, _values), max_size=4))
def test_any_json_keeps_its_row_numbers_and_can_be_stored(items):
    found = read_json(json.dumps([{"title": "Kept"}, *items]).encode(), "x")
    assert (len(found.rows), found.rows[0]) == (len(items) + 1, {"title": "Kept"})
    assert all(found.rows[problem.row_number - 1] == {} for problem in found.problems)
    assert msgspec.msgpack.encode(found)
