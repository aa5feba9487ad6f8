import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from accessio.shared.errors import BadInput
from accessio.shared.sources.address_secrets import MASK
from accessio.shared.sources.listing import (
    WITH_SECRETS,
    Listing,
    keep_headers_and_keys,
    listing_of_sitemap,
)
from accessio.shared.sources.web_scraper import TYPES, Rule, expand_range
from tests.services.harvester.scraping.walks import many, rule, sitemap

URL = "https://example.org/"
TITLE = rule("t", "Text", "h1")


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (
            sitemap(URL, rule("t", "ScriptData")),
            "selector 't': the type 'SelectorScriptData' is not",
        ),
        (sitemap(URL, rule("t", "Txt")), "Did you mean 'SelectorText'?"),
        (sitemap(URL, rule("t", "Text", "a[")), "selector 't': 'a[' is no usable CSS"),
        (sitemap(URL, rule("t", "Text", "a", regex="(")), "selector 't': /(/ is not a JavaScript"),
        (sitemap(URL, rule("t", "Link", "a", linkType="x")), "'linkType'"),
        (sitemap(URL, {"type": "SelectorText"}), "selector number 1"),
        (sitemap(f"{URL}[1-999999]", TITLE), "more than 100,000 addresses"),
        (sitemap(URL, TITLE) | {"websiteStateSetup": {"enabled": True}}, "log-in steps"),
        ({"startUrl": URL}, "'selectors' should be a list"),
    ],
)
def test_what_cannot_run_is_refused_by_name(document, cause):
    with pytest.raises(BadInput, match=r"^papers\.json: ") as refusal:
        listing_of_sitemap(json.dumps(document), "papers.json")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ([TITLE, TITLE], "2 selectors have the id 't'"),
        ([TITLE, rule("u", "Text", "b", "t")], "whose type can have no children"),
        ([rule("t", "Text")], "'t' has an empty 'selector'"),
        (
            [TITLE, many("e", "Element", "div", "_root e")],
            "'e' is an element that lies inside itself",
        ),
        ([], "no selector gives a column"),
    ],
)
def test_what_its_author_can_mend_makes_a_draft(rules, fault):
    [found] = Listing(sitemap=sitemap(URL, *rules)).faults()
    assert fault in found


@given(
    st.sampled_from(TYPES),
    st.dictionaries(
        st.sampled_from(Rule.__struct_encode_fields__),
        st.sampled_from([None, "", "t", "5", 2, -1, True, [], ["t"], [{}], {}]),
        max_size=3,
    ),
)
def test_any_selector_entry_is_read_or_refused(kind, keys):
    text = json.dumps(sitemap(URL, TITLE | {"type": kind} | keys))
    try:
        listing = listing_of_sitemap(text, "a.json")
    except BadInput as error:
        assert "selector" in str(error)
    else:
        assert listing.faults() or listing.columns()


@pytest.mark.parametrize(
    ("written", "numbers"),
    [("[1-3]", "1 2 3"), ("[0-20:10]", "0 10 20"), ("[08-10]", "08 09 10"), ("[9-10]", "9 10")],
)
def test_ranges(written, numbers):
    assert expand_range(f"/{written}/") == [f"/{n}/" for n in numbers.split()]


def test_secrets_are_masked_unless_the_source_is_being_stored():
    listing = Listing(
        api="https://reader:secret-1@example.org/a?api_key=secret-2&key=date",
        headers={"X-Key": "secret-3"},
    )

    assert listing.api.url == "https://example.org/a?key=date"
    assert (
        "secret-" not in f"{listing!r} {listing} {listing.model_dump_json()} {listing.credentials}"
    )
    assert listing.model_dump()["headers"] == {"X-Key": MASK, "Authorization": MASK}
    assert Listing(**listing.model_dump(context=WITH_SECRETS)) == listing


def test_a_masked_source_keeps_its_secrets_only_on_the_same_site():
    stored = Listing(feed=URL, headers={"X-Key": "old", "X-Other": "old"}, keys={"k": "old"})
    shown = stored.model_dump()
    assert "is masked" in Listing(**shown).faults()[0]

    edited = Listing(**shown | {"feed": f"{URL}new", "headers": {"X-Key": "new"}})
    saved = keep_headers_and_keys(edited, stored)
    assert (saved.headers, saved.keys) == ({"X-Key": "new"}, {"k": "old"})

    for elsewhere in ("https://example.net/", "http://example.org/", "https://example.org:8443/"):
        with pytest.raises(BadInput, match="the site has changed"):
            keep_headers_and_keys(Listing(**shown | {"feed": elsewhere}), stored)


@pytest.mark.parametrize(
    "keys",
    [
        {"feed": URL, "headers": {"X-Key": "secret\r\nHost: other"}},
        {"feed": URL, "headers": {"X-Key: secret": ""}},
        {"feed": URL, "api": URL, "keys": {"k": "secret"}},
        {"feed": "example.org/?api_key=secret"},
        {"sitemap": sitemap([URL, "https://example.net/"], TITLE), "keys": {"k": "secret"}},
    ],
)
def test_refusals_show_no_secret(keys):
    with pytest.raises(ValidationError) as refusal:
        Listing(**keys)
    assert "secret" not in str(refusal.value)
