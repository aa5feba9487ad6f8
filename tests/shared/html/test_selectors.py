import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import parse_html, text_of
from accessio.shared.html.selectors import compile_selector
from tests.support.node import in_node

JQUERY = """(html, selectors) => {
    const window = new (require("jsdom").JSDOM)(html).window, $ = require("jquery")(window);
    // An unknown pseudo-class keeps jQuery from handing the selector to jsdom's own engine.
    $.expr.pseudos.always = () => true;
    const find = ([css, scope]) => $.uniqueSort($(css + ":always", $("#" + scope)).get());
    return selectors.map((selector) => find(selector).map((element) => element.id));
}"""
FILTERS = [
    *("", "", "", ".x", "[title]", "[title=a]", "[title!=a]", "[title^='a']", ":first", ":last"),
    *(":eq(1)", ":eq(-1)", ":nth(0)", ":lt(2)", ":gt(0)", ":even", ":odd", ":contains(Red)"),
    *(':contains("d B")', ":has(b)", ":has(> p)", ":has(div b)", ":has(b:contains(Blue))"),
    *(":not(.x)", ":not(:first)", ":not(:contains('Red'))", ":not(div > p)", ":not(p, .x)"),
    *(":first-child", ":last-of-type", ":nth-child(2n+1)", ":nth-of-type(n+2)", ":empty"),
    *(":parent", ":first.x", ".x:last"),
]


def random_page(chance):
    numbers = iter(range(1, 10_000))

    def element(depth):
        tag = chance.choice(["div", "div", "section", "p"] if depth else ["b", "p"])
        extra = chance.choice(["", " class=x", " title=a", " title=ab class=x"])
        count = chance.randint(1, 4) if depth and tag != "p" else 0
        own = f"<{tag} id=n{next(numbers)}{extra}>{chance.choice(['', 'Red ', 'Blue '])}"
        return f"{own}{''.join(element(depth - 1) for _ in range(count))}</{tag}>"

    inside = element(4) + element(3) + element(3)
    return f"<!doctype html><html id=top><body id=body><div id=n0>{inside}</div>"


def test_random_selectors_find_what_jquery_finds():
    chance = random.Random(2)
    html = random_page(chance)
    root = parse_html(html)
    scopes = ["top", "n0", *(node.id for node in root.css("#n0 > div, #n0 > * > div"))]
    cases = []
    for _ in range(1500):
        css = chance.choice(["", "", "> "])
        for joint in ["", *chance.choices([" ", " > ", " + ", " ~ "], k=chance.randint(0, 2))]:
            css += joint + chance.choice(["div", "p", "b", "section"]) + chance.choice(FILTERS)
        cases.append((css, chance.choice(scopes)))

    [answers] = in_node(JQUERY, [(html, cases)])

    assert sum(map(bool, answers)) > 250
    for (css, scope), answer in zip(cases, answers, strict=True):
        selector, node = compile_selector(css), root.css_first(f"#{scope}")
        assert [found.id for found in selector.select(node)] == answer, (css, scope)
        assert getattr(selector.first(node), "id", None) == next(iter(answer), None)


@pytest.mark.parametrize(
    ("css", "texts"),
    [
        ("dd, dt", ["one", "two", "A (1)", "It's"]),
        ("dt:first-child()", ["A (1)"]),
        ("dt:contains(A (1)) + dd", ["one"]),
        (r"dt:contains('It\'s') + dd", ["two"]),
        ("#2024", ["one"]),
        ("[data-file$=.pdf]", ["one"]),
        ("dd:visible", ["one"]),
        ("_parent_", ["A (1)oneIt'stwo"]),
        ("_parent_ > dt:last", ["It's"]),
        ("+ p", ["after"]),
        ("dl dd", []),
    ],
)
def test_web_scrapers_spellings(css, texts):
    root = parse_html(
        "<dl><dt>A (1)<dd id=2024 data-file=a.pdf>one<dt>It's<dd hidden>two</dl><p>after"
    )
    assert [text_of(n) for n in compile_selector(css).select(root.css_first("dl"))] == texts


@pytest.mark.parametrize(
    ("css", "cause"),
    [
        ("a[href", "cannot read it from '.href'"),
        ("td:eq(x)", "whole number"),
        ("a:sparkling", ":sparkling is not supported"),
        ("div >", "ends too early"),
        ("//div/a", "cannot read"),
        ("li:nth-child(one)", "not valid CSS"),
        (":has(" * 30 + "a" + ")" * 30, "nested"),
    ],
)
def test_bad_selectors_name_the_cause(css, cause):
    with pytest.raises(BadInput, match=cause):
        compile_selector(css)


def test_contains_takes_an_accent_however_it_is_composed():
    assert compile_selector("p:contains(Cafe\u0301)").select(parse_html("<p>Caf\xe9"))


@given(st.text("ab .#:[]()=,>+\"'\\1*", max_size=12))
def test_any_text_is_a_selector_or_is_refused(css):
    root = parse_html("<a class=b><b id=a></b></a>")
    with suppress(BadInput):
        assert all(node.is_element_node for node in compile_selector(css).select(root))


@pytest.mark.parametrize(
    ("page", "content_type", "text"),
    [
        ("<p>Szerszeń".encode(), None, "Szerszeń"),
        ("<p>“café”".encode("cp1252"), "text/html", "“café”"),
        ("<p>“café”".encode("cp1252"), "text/html; charset=ISO-8859-1", "“café”"),
        ("<meta charset=utf-8><p>Да".encode("cp1251"), 'text/html; charset="windows-1251"', "Да"),
        (
            f"<!--{'<meta charset=koi8-r>' * 99}--><meta charset=gb2312><p>镕€".encode("gb18030"),
            None,
            "镕€",
        ),
        ("<p>é".encode("utf-16"), "text/html; charset=latin1", "é"),
        ("<p>é".encode("utf-16"), None, "é"),
        ("<meta charset=utf-16><p>é".encode(), "text/html; charset=nonsense", "é"),
        (b"<p>a<br>b<script>c</script><style>d</style> e ", None, "a\nb e"),
    ],
    ids=range(9),
)
def test_pages_are_read_as_browsers_read_them(page, content_type, text):
    assert text_of(parse_html(page, content_type).css_first("p")) == text
