"""`accessio scrape` against a Scrapy spider that gives the same rows, as whole commands."""

import json
import random
import subprocess

from benchmarks.harness import SCRAPY, Ratio, in_turns, nginx, timed
from tests.services.harvester.scraping.walks import many, rule, sitemap
from tests.support.installation import ACCESSIO, Installation
from tests.support.tools import python_tool

LISTS, ITEMS_A_LIST = 200, 24
CONNECTIONS = 8
WORDS = ["bank", "rate", "policy", "market", "credit", "survey", "trade", "labour", "économie"]

# With what a careful user would switch off for speed.
SPIDER = f"""
import scrapy

class Papers(scrapy.Spider):
    name = "papers"
    custom_settings = dict(
        CONCURRENT_REQUESTS={CONNECTIONS}, CONCURRENT_REQUESTS_PER_DOMAIN={CONNECTIONS},
        DOWNLOAD_DELAY=0, ROBOTSTXT_OBEY=False, COOKIES_ENABLED=False,
        TELNETCONSOLE_ENABLED=False, LOG_LEVEL="WARNING",
    )

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="a.next", priority=1)
        for item in response.css("ul.papers li"):
            url = response.urljoin(item.css("a::attr(href)").get())
            row = {{
                "title": item.css("a::text").get(), "title-href": url,
                "date": item.css("time::text").get(),
            }}
            yield scrapy.Request(url, self.paper, cb_kwargs={{"row": row}})

    def paper(self, response, row):
        yield row | {{
            "number": response.css("span.number::text").re_first(r"\\d+-\\d+"),
            "authors": response.css("p.authors::text").get(),
            "abstract": response.css("div.abstract p::text").get(),
            "pdf": response.urljoin(response.css("a.download::attr(href)").get()),
        }}
"""


def papers_sitemap(url):
    return sitemap(
        url,
        rule("page", "Pagination", "a.next", "_root page"),
        many("item", "Element", "ul.papers li", "page"),
        rule("title", "Link", "a", "item"),
        rule("date", "Text", "time", "item"),
        rule("number", "Text", "span.number", "title", regex=r"\d+-\d+"),
        rule("authors", "Text", "p.authors", "title"),
        rule("abstract", "Text", "div.abstract p", "title"),
        rule("pdf", "Link", "a.download", "title", version=2),
    )


def write_site(root, origin, lists=LISTS):
    """Pages of about 12 KB with a site's usual furniture. Gives the rows that they hold."""
    chance = random.Random(1)

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    def write(name, main):
        menu = "".join(f'<li class="entry"><a href="/m/{n}">{words(2)}</a></li>' for n in range(80))
        (root / name).write_text(
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{words(5)}</title>'
            f"<script>var topics = {words(60)!r};</script></head><body><nav><ul>{menu}</ul></nav>"
            f"<main>{main}</main><footer><p>{words(80)}</p></footer></body></html>",
            "utf-8",
        )

    rows = []
    for page in range(lists):
        items = ""
        for n in range(page * ITEMS_A_LIST, (page + 1) * ITEMS_A_LIST):
            row = {
                "title": words(8),
                "title-href": f"{origin}/paper-{n}.html",
                "date": f"March {n % 28 + 1}, 2024",
                "number": f"2024-{n}",
                "authors": words(6),
                "abstract": words(120),
                "pdf": f"{origin}/files/{n}.pdf",
            }
            rows.append(row)
            link = f'<a href="paper-{n}.html">{row["title"]}</a>'
            items += f"<li>{link} <time>{row['date']}</time></li>"
            write(
                f"paper-{n}.html",
                f'<h1>{row["title"]}</h1><span class="number">Paper {row["number"]}</span>'
                f'<p class="authors">{row["authors"]}</p>'
                f'<div class="abstract"><p>{row["abstract"]}</p></div>'
                + "".join(f"<p>{words(50)} <em>{words(3)}</em></p>" for _ in range(12))
                + f'<a class="download" href="/files/{n}.pdf">PDF</a>',
            )
        more = f'<a class="next" href="list-{page + 1}.html">Next</a>' if page + 1 < lists else ""
        write(f"list-{page}.html", f'<ul class="papers">{items}</ul>{more}')
    return rows


def measure(scratch, rounds):
    scrapy = python_tool("scrapy", SCRAPY) / "scrapy"
    root, output = scratch / "site", scratch / "rows.jsonl"
    root.mkdir()
    scratch.chmod(0o755)
    environment = Installation(scratch / "own", host_connections=CONNECTIONS).environment
    with nginx(root) as origin:
        expected = {row["title-href"]: row for row in write_site(root, origin)}
        start = f"{origin}/list-0.html"
        (scratch / "spider.py").write_text(SPIDER)
        (scratch / "sitemap.json").write_text(json.dumps(papers_sitemap(start)))

        def checked(*command):
            with output.open("wb") as file:
                seconds = timed(command, stdout=file, stderr=subprocess.DEVNULL, env=environment)
            rows = [json.loads(line) for line in output.read_bytes().splitlines()]
            found = {r["title-href"]: {k: v for k, v in r.items() if k != "page"} for r in rows}
            assert len(rows) == len(expected) and found == expected, f"{command[0]}: wrong rows"
            return seconds

        spider = [scrapy, "runspider", scratch / "spider.py", "-a", f"url={start}", "-o", "-:jsonl"]
        times = in_turns(
            {
                "Scrapy": lambda: checked(*spider),
                "Accessio": lambda: checked(ACCESSIO, "scrape", scratch / "sitemap.json", "--json"),
            },
            rounds,
        )
    pages = LISTS * (ITEMS_A_LIST + 1)
    rates = ", ".join(f"{name} {pages / seconds:,.0f} pages/s" for name, seconds in times.items())
    yield Ratio(
        "scrape, against Scrapy",
        times["Scrapy"] / times["Accessio"],
        7,
        f"{pages:,} pages, {CONNECTIONS} connections, start-up included: {rates}",
    )
