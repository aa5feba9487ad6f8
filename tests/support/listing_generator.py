"""Listings with known contents, in many designs. A seed gives the same one every time."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

TOPICS = ["Wages", "Housing", "Rail freight", "Fisheries", "School meals", "Energy prices"]
ANGLES = ["in small towns", "after the floods", "and the regions", "over ten winters", "by sector"]
NAMES = ["Ana Example", "Bo Sample", "Cy Specimen", "Di Instance"]
DATES = ["{d:%B} {d.day}, {d.year}", "{d.day} {d:%B %Y}", "{d:%Y-%m-%d}", "{d:%b} {d.day}, {d:%Y}"]

# Around all the items, and each item.
DATED = [
    ("{}", '<div class="{c}"><h3>{link}</h3><span class="{c}-d">{date}</span> {more}</div>'),
    ("<ul>{}</ul>", "<li>{date}: {link} {more}</li>"),
    ("<ul>{}</ul>", "<li>{link}<br><small>{date}</small> {more}</li>"),
    ("<table><tr><th>Date<th>Title<th>Also{}</table>", "<tr><td>{date}<td>{link}<td>{more}"),
    ("<table>{}</table>", "<tr><td>{title}<td>{date}<td>{pdf} {more}"),
    ("<dl>{}</dl>", "<dt>{link}</dt><dd>{date} {more}</dd>"),
    ("{}", "<article><h2>{title}</h2><p>{date} | By {names}</p><p>{pdf} {more}</p></article>"),
    ("<p>{}</p>", "{date} {link} {more}<br>"),
]
# Around all the days, each day's heading and items, and each item.
GROUPED = [
    ("{}", "<h3>{date}</h3>{items}", '<div class="{c}">{link} {more}</div>'),
    ("{}", "<h3>{date}</h3>{items}", "<p>{link} {more}</p>"),
    ("{}", "<h2>{date}</h2><ul>{items}</ul>", "<li>{link} {more}</li>"),
    ("{}", "<section><h2>{date}</h2>{items}</section>", "<p>{link} {more}</p>"),
    ("<dl>{}</dl>", "<dt>{date}</dt>{items}", "<dd>{link} {more}</dd>"),
    ("<table>{}</table>", '<tr><th colspan="2">{date}{items}', "<tr><td>{link}<td>{more}"),
]
PAGERS = [
    '<a rel="next" href="{next}">More</a>',
    '<a aria-label="Next" href="{next}">»</a>',
    'Page 1 of 2 <a href="{next}">Next</a>',
    '<span>1</span> <a href="{next}">2</a>',
]
FURNITURE = [
    '<aside><a href="/files/strategic-plan.pdf">Our strategic plan for the decade</a></aside>',
    '<footer>Updated 2 June 2026 <a href="/privacy">Privacy and cookies</a></footer>',
    "<nav><ul>"
    + "".join(f'<li><a href="/topic/{n}">All about {t}</a>' for n, t in enumerate(TOPICS))
    + "</ul></nav>",
]


@dataclass
class Item:
    number: int
    title: str
    issued: date
    names: list[str]
    has_annex: bool

    @property
    def files(self):
        return [f"/files/p{self.number}.pdf", *[f"/files/p{self.number}-b.pdf"] * self.has_annex]


class Listing:
    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.has_own_pages, self.is_paged = chance.random() < 0.25, chance.random() < 0.4
        annexes = 0 if self.has_own_pages else chance.choice([0, 0, 0.4])
        titles = [f"{topic} {angle}" for topic in TOPICS for angle in ANGLES]
        day, self.items = date(2025, 11, 20), []
        for number, title in enumerate(chance.sample(titles, chance.randint(12, 24)), 100):
            day -= timedelta(chance.randint(3, 40) if number % 3 == 0 else chance.choice([0, 0, 9]))
            names = chance.sample(NAMES, chance.randint(1, 2))
            self.items.append(Item(number, title, day, names, chance.random() < annexes))

    def design(self):
        """The site's pages by their paths. Each call is a redesign."""
        chance = self.random
        layout, dates = chance.choice(DATED + GROUPED), chance.choice(DATES)
        name, pager = chance.choice(["entry", "views-row", "result"]), chance.choice(PAGERS)
        furniture = "".join(chance.sample(FURNITURE, chance.randint(0, 3)))

        def page(content):
            return f"<!doctype html><title>Reports</title><main>{content}</main>{furniture}"

        def parts(item):
            href = f"/reports/{item.number}" if self.has_own_pages else item.files[0]
            return {
                "c": name,
                "title": item.title,
                "date": dates.format(d=item.issued),
                "names": " and ".join(item.names),
                "link": f'<a href="{href}">{item.title}</a>',
                "pdf": f'<a href="{href}">{"Read more" if self.has_own_pages else "PDF"}</a>',
                "more": f'<a href="{item.files[-1]}">(Annex)</a>' * item.has_annex,
            }

        def written(items):
            return "".join(layout[-1].format(**parts(item)) for item in items)

        def listed(items):
            if layout in DATED:
                return layout[0].format(written(items))
            days = groupby(items, key=lambda item: dates.format(d=item.issued))
            groups = (layout[1].format(date=day, items=written(own)) for day, own in days)
            return layout[0].format("".join(groups))

        first = self.items[:9] if self.is_paged else self.items
        onward = f"<div>{pager.format(next='/list?page=2')}</div>" * self.is_paged
        pages = {"/list": page(f"<h1>Reports</h1>{listed(first)}{onward}")}
        pages["/list?page=2"] = page(f"<h1>Reports</h1>{listed(self.items[9:])}")
        for item in self.items:
            pages[f"/reports/{item.number}"] = page(
                '<p><a href="/files/how-to-cite.pdf">How to cite us</a></p>'
                f'<h1>{item.title}</h1><p class="get"><a href="{item.files[0]}">Full paper</a></p>'
            )
        return pages
