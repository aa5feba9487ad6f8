import pytest

from accessio.shared.html.parsing import decode_html, parse_html

PAGE = '<!doctype html><title>Économie – 統計</title><a href="/é">Août</a>'


@pytest.mark.parametrize(
    "content_type", [None, "text/html; charset=utf-8", "text/html; charset=l1"]
)
@pytest.mark.parametrize(
    "page",
    [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        PAGE.encode("cp1252", "replace"),
        PAGE.encode() + b"\xe7\xb5<p>cut",
    ],
    ids=["plain", "marked", "wide", "western", "damaged"],
)
def test_bytes_give_the_tree_of_their_text(page, content_type):
    assert parse_html(page, content_type).html == parse_html(decode_html(page, content_type)).html
