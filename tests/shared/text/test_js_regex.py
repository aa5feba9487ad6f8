import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.errors import BadInput
from accessio.shared.text import js_regex
from accessio.shared.text.js_regex import compile_regex, first_match
from tests.support.node import in_node

MATCH = """(source, text) => {
    try { return text.match(new RegExp(source))?.[0] ?? null }
    catch { return false }
}"""
PIECES = r"""
    a b 1 é ٣ 😀 . ^ $ | * + ? *? {2} {1,2} {,2} { } ] - , \d \D \w \W \s \S \b \B \n \. \- \/ \A \Z
    \p{L} \u00e9 \x61 \cJ \c \0 \1 \8 \k<n> [ab] [^a] [^] [] [\d-a] [a-] [\s\S] [^\W1] [\b] [b-a]
    [[:alpha:]] (a) (b)? (?:a|b) (?<n>b) (?=a) (?!a) (?<=a+) (?<!b) (?i) (?P<n>a) (?>a) ( ) \
"""
TEXTS = ["aab1 é٣\n", "ba\r\nb-1\xa0A", "😀a😀", "a{,2}p{L}:]", "\ufeffZ8/\x1f.\\c", ""]


def ours(source, text):
    try:
        return first_match(source, text)
    except BadInput:
        return False


def test_random_patterns_match_and_fail_as_in_node():
    chance = random.Random(1)
    sources = {"".join(chance.choices(PIECES.split(), k=chance.randint(1, 4))) for _ in range(1500)}
    cases = [(source, text) for source in sorted(sources) for text in TEXTS]

    answers = in_node(MATCH, cases)

    for case, answer in zip(cases, answers, strict=True):
        if answer:
            answer = answer.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        assert ours(*case) == answer, case


@pytest.mark.parametrize(
    ("source", "text", "found"),
    [
        (r"(?<=Item Number:\s+)(\S+)", "Item Number:  W23-01 x", "W23-01"),
        (r"No\. (\d+)", "See No. 12", "No. 12"),
        (r".{3,}", "😀\nSmileys", "Smileys"),
        (r"\d+$", "12\n", None),
    ],
)
def test_the_whole_first_match(source, text, found):
    assert first_match(source, text) == found


def test_flags():
    assert compile_regex("^b.c$", "ims").search("a\rB\nC\rd")[0] == "B\nC"
    assert compile_regex(r"\p{Lu}\u{1F600}", "u").search("aÉ😀")[0] == "É😀"


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(js_regex, "MATCH_SECONDS", 0.05)
    with pytest.raises(BadInput, match="ran for more than"):
        first_match(r"(a|aa)+\1$", "a" * 80 + "!")


@pytest.mark.parametrize("source", ["(a{1000}){1000}", "(" * 200 + ")" * 200, "a" * 20_000])
def test_patterns_past_the_limits_are_refused(source):
    with pytest.raises(BadInput):
        compile_regex(source)


@given(st.text(max_size=12), st.text(max_size=12))
def test_any_pattern_is_refused_or_gives_part_of_the_text(source, text):
    found = ours(source, text)
    assert not found or found.strip("\ufffd") in text
