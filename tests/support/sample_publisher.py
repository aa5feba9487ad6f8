"""A publisher whose listing can be revised and redesigned."""

from dataclasses import dataclass
from datetime import date
from html import escape

from accessio.demo.bulletins import bulletin
from tests.support.installation import eventually


@dataclass
class Paper:
    number: int
    title: str
    issued: date
    authors: str
    finding: str = "All figures are invented."

    @property
    def path(self):
        return f"/files/bulletin-{self.number}.pdf"


def papers():
    return [
        Paper(
            46,
            "Consumer prices in March",
            date(2024, 4, 9),
            "A. Example and B. Sample",
            "Prices were 2.4 per cent higher than a year ago.",
        ),
        Paper(45, "Harbour traffic, first quarter", date(2024, 4, 2), "C. Placeholder"),
        Paper(44, "Library visits over the winter", date(2024, 3, 19), "A. Example"),
        Paper(
            43, "Housing starts and completions", date(2024, 3, 12), "D. Specimen and A. Example"
        ),
        Paper(42, "Wages in small firms", date(2024, 2, 27), "B. Sample"),
    ]


STYLE = """body{font:16px/1.5 Georgia,serif;margin:0}
header{background:#1f405e;color:#fff;padding:1em 2em}
nav a{color:#fff;margin-left:1.5em}main{padding:1em 2em}a{color:#1d4f91}
h2{font-size:1.15em;margin:0}
.entry{padding:.8em;margin-bottom:.6em;border-bottom:1px solid #ddd}.entry p{margin:.2em 0}"""


def cards(listed):
    return "".join(
        f"""<div class="entry"><span class="kind"><a href="/topics/economy">Economy</a></span>
        <h2><a href="{p.path}">{escape(p.title)}</a></h2>
        <p class="byline">{escape(p.authors)}</p>
        <p><span class="posted">{p.issued:%B} {p.issued.day}, {p.issued.year}</span> ·
        <span class="ref">No. {p.number}</span></p></div>"""
        for p in listed
    )


def table(listed):
    rows = "".join(
        f"""<tr><td>{p.issued.isoformat()}</td><td>{escape(p.authors)}</td>
        <td>{escape(p.title)}</td><td>No. {p.number}</td><td><a href="{p.path}">PDF</a></td></tr>"""
        for p in listed
    )
    return f'<table class="catalogue"><tr><th>Date<th>By<th>Title<th>No.<th>File</tr>{rows}</table>'


def page_of(listing):
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
    <title>Statistical Bulletins | Sample Statistics Office</title>
    <link rel="stylesheet" href="/site.css">
    <header><nav>Sample Statistics Office <a href="/about">About the Office</a>
    <a href="/contact">Contact and opening hours</a></nav></header>
    <main><h1>Statistical Bulletins</h1>{listing}</main></html>"""


class Publisher:
    def __init__(self, site, listed=None):
        self.papers, self.design, self.site = listed or papers(), cards, site
        self.url = site.url("/bulletins")
        site["/site.css"] = STYLE
        site["/bulletins"] = lambda _: page_of(self.design(self.papers))
        for paper in self.papers:
            self.serve(paper)

    def serve(self, paper):
        self.site[paper.path] = lambda _: pdf_of(paper)

    def add_as_source(self, client, source_id="bulletins", **keys):
        """Through the API, as proposed. Returns when its first run has ended."""
        kept = client.post("/api/v1/pages", json={"url": self.url}).json()
        source = client.post(f"/api/v1/pages/{kept['id']}/proposal", json={}).json()["source"]
        source |= {"id": source_id, "robustify": False, **keys}
        client.post("/api/v1/sources", json=source).raise_for_status()
        return run(client, source_id)


def pdf_of(paper):
    title = paper.title.encode("ascii", "replace").decode()
    bars = [40 + paper.number * n % 45 for n in range(1, 7)]
    return bulletin(title, [paper.finding], bars, "20240409090000Z")


def run(client, source_id, **options):
    run_id = client.post(f"/api/v1/sources/{source_id}/runs", params=options).json()["run_id"]
    return eventually(
        lambda: (r := client.get(f"/api/v1/runs/{run_id}").json())["status"] != "running" and r
    )
