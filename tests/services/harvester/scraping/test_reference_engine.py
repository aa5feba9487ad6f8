"""Rows equal those of web-scraper-headless, whatever their order.

It does not trim, leaves out what it did not find, and gives rows of nothing but nulls.
"""

import json
import random

import pytest

from tests.services.harvester.scraping.walks import many, rule, sitemap
from tests.support.node import in_node

pytestmark = pytest.mark.anyio

ENGINE = """(sitemap) =>
    require("./package/index.js")(sitemap, {browser: "jsdom", pageLoadDelay: 1, delay: 1})"""


def publish(site):
    for page in (1, 2, 3):
        items = ""
        for n in range(page * 10, page * 10 + 3):
            tags = "".join(f'<i title="t{t}">tag {t}</i>' for t in range(n % 3))
            items += f"""<div class="item" data-n="{n}"><h2><a href="/item/{n}"> Paper {n} </a></h2>
                <p>By A. Example<br>No. {n}-{page}<script>0</script></p>{tags}
                <img src="../cover/{n}.png"></div>"""
            files = "".join(f'<li><a href="{n}-{f}.pdf">Part {f}</a>' for f in range(1 + n % 2))
            site[f"/item/{n}"] = f"<h1>Paper &amp; {n}</h1><ul>{files}</ul>"
        more = f'<a class="next" href="/list/{page + 1}">Next</a>' if page < 3 else ""
        site[f"/list/{page}"] = f"""<!doctype html><h1>List {page}</h1><main>{items}</main>{more}
            <table><thead><tr><th>Year<th>Sum
            <tbody><tr><td>202{page}<td> 1 <tr><td>1999<td>2</table>"""


def written_sitemaps(first, all_three):
    item = many("item", "Element", "div.item")
    columns = [{"header": h, "name": h.lower(), "extract": True} for h in ("Year", "Sum", "Gone")]
    yield sitemap(
        all_three,
        rule("heading", "Text", "h1"),
        item,
        rule("number", "Text", "p", "item", regex=r"(?<=No\. )\d+"),
        rule("byline", "Text", "p", "item"),
        rule("markup", "HTML", "h2", "item"),
        rule("n", "ElementAttribute", "_parent_", "item", extractAttribute="data-n"),
        rule("cover", "Image", "img", "item"),
        rule("tags", "Group", "i", "item", extractAttribute="title"),
        rule("absent", "Link", "a.none", "item"),
    )
    yield sitemap(
        first, rule("heading", "Text", "h1"), many("t", "Table", "table", columns=columns)
    )
    yield sitemap(
        first,
        many("next", "Link", "a.next", "_root next"),
        many("paper", "Link", "h2 a", "_root next"),
        rule("title", "Text", "h1", "paper"),
        many("file", "Link", "li a", "paper"),
    )
    yield sitemap(first, many("either", "Text", "i, h1, h2:eq(1)"), many("covers", "Image", "img"))


def random_sitemaps(url, count):
    """Trees of single and multiple selectors, which is where the rules for rows show."""
    chance = random.Random(3)
    for _ in range(count):
        rules, parents = [rule("heading", "Text", "h1")], ["_root"]
        for n in range(chance.randint(2, 5)):
            kind = chance.choice(["Element", "Text", "Text", "Link"])
            css = chance.choice(
                {"Element": ["main", ".item"], "Text": ["i", "p", "h2"], "Link": ["h2 a"]}[kind]
            )
            rules.append(
                rule(f"s{n}", kind, css, chance.choice(parents), multiple=chance.random() < 0.5)
            )
            parents += [f"s{n}"] * 2 * (kind == "Element")
        yield sitemap(url, *rules)


def comparable(rows):
    def cells(row):
        trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in row.items()}
        return {k: v for k, v in trimmed.items() if v is not None}

    return sorted(json.dumps(found, sort_keys=True) for row in rows if (found := cells(row)))


async def test_rows_equal_the_open_engines(site, walk):
    publish(site)
    first = site.url("/list/1")
    sitemaps = [*written_sitemaps(first, site.url("/list/[1-3]")), *random_sitemaps(first, 60)]

    answers = in_node(ENGINE, [[one] for one in sitemaps])

    compared = 0
    for one, theirs in zip(sitemaps, answers, strict=True):
        walked = await walk({"sitemap": one, "browser": "never"})
        if walked.problems:
            # Its fault: where the repeating selectors match nothing, it still gives a row.
            assert "the page has nothing where" in walked.problems[0]
            continue
        assert comparable(walked.rows) == comparable(theirs), one
        compared += 1
    assert compared > 50
