import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.crawler.scope.plans import Plan, read_limits
from accessio.services.crawler.scope.rules import Scope
from accessio.services.crawler.scope.seed_lists import read_seed_list
from accessio.services.crawler.scope.surts import Prefixes
from accessio.shared.errors import BadInput


def read(*lines):
    return read_seed_list(Plan("\n".join(lines).encode()))


def test_scope_is_as_heritrix_reads_the_list(corpora):
    with (corpora / "surt-cases.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) > 80
    for case in cases:
        found = read(*case["seed_lines"].split(" | "))
        for kind in ("accept", "reject"):
            prefixes = sorted(directive.prefix for directive in getattr(found, kind))
            assert (" ".join(prefixes) or "-") == case[f"{kind}_prefixes"], case
        verdict = Scope(found).explain(case["url"], case["hop_path"], 20)
        assert verdict.scope == case["scope"], case
        assert verdict.surt == case["url_surt"] or case["url"].startswith("ftp"), case
        if any(words in case["note"] for words in ("never matches", "skipped", "no directive")):
            assert found.problems, case


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("+https://(org,example,", "+http://(org,example,"),
        ("+(org,example,", "+http://(org,example,"),
        ("+org,example)/", "+http://(org,example,)/"),
        ("+http://(org,example)/", "+http://(org,example,)/"),
        ("+http://(org,example", "+http://(org,example,"),
        ("+http://(example.org)/a/", "+http://(org,example,)/a/"),
        ("+http://(org,example,/news/", "+http://(org,example,)/news/"),
        ("+http://(org,example,)news", "+http://(org,example,)/news"),
        ("+ http://(org,example,", "+http://(org,example,"),
        ("-http://example.org/calendar", "-http://(org,example,)/calendar"),
        ("-http://example.org/a_(b)", "-http://(org,example,)/a_(b)"),
    ],
)
def test_a_bad_line_is_told_with_its_mending(line, mended):
    (problem,) = read("example.net", line).problems
    assert problem.line == 2
    assert problem.message.split()[-1] == mended
    assert not read("example.net", mended).problems


def test_all_bad_lines_stop_the_crawl_before_it_begins(installation, site):
    seeds = installation.folder / "seeds.txt"
    text = f"Seeds\n{site.url()}\n+https://(org,a,\n\nftp://a.org/\nhttp://u:hush@a.org/\n"
    seeds.write_text(text)
    told = installation.run("crawl", seeds, "--out", "out", status=2).stderr
    assert all(f"line {number}:" in told for number in (1, 3, 5, 6))
    assert "hush" not in told
    assert (site.requests, seeds.read_text()) == ([], text)
    assert not (installation.folder / "out").exists()


def test_the_command_explains(installation):
    seeds = installation.folder / "seeds.txt"
    lines = "example.org/news/\r\n-http://(org,example,)/news/old\r\n"
    seeds.write_bytes(lines.encode("utf-16"))
    urls = [f"https://example.org/{path}" for path in ("news/a", "news/older", "about")]
    verdicts = installation.json("scope", seeds, *urls)
    assert [verdict["scope"] for verdict in verdicts] == ["in", "out", "out"]
    assert "line 2" in verdicts[1]["reason"]
    assert installation.json("scope", seeds, urls[2], "--hop-path", "LE")[0]["scope"] == "in"


def test_limits_are_read_with_units():
    (seed,) = read("example.org # accessio: browser hops=2 bytes=1.5MB urls=1,000 seconds=2h").seeds
    limits = (seed.limits.hops, seed.limits.seed_bytes, seed.limits.seed_urls)
    assert (seed.browser, *limits, seed.limits.seed_seconds) == (True, 2, 3 << 19, 1000, 7200)
    for bad in ({"urls": "1.000"}, {"bytes": "2 apples"}, {"urls": "0"}, {"pages": "3"}):
        with pytest.raises(BadInput):
            read_limits(bad)


@given(st.lists(st.text("ab", max_size=4)), st.text("ab", max_size=5))
def test_prefixes_match_as_a_plain_search_would(prefixes, text):
    assert (Prefixes(prefixes).match(text) is not None) == text.startswith(tuple(prefixes))


@given(st.lists(st.text("+-htps:/(),.a1@[]# *é", max_size=16).map("+http://{}".format) | st.text()))
def test_any_list_is_read(lines):
    found = read(*lines)
    assert all(seed.url.startswith("http") for seed in found.seeds)


def test_an_explanation_uses_the_seeds_own_hops(installation):
    seeds = installation.folder / "seeds.txt"
    seeds.write_text("example.org/a/ # accessio: hops=1\nexample.org/b/")
    verdicts = installation.json(
        "scope", seeds, "--hop-path", "LL", "example.org/a/x", "example.org/b/x"
    )
    assert [verdict["scope"] for verdict in verdicts] == ["out", "in"]
