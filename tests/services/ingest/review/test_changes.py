"""No false alerts and no misses, over a long seeded series of changes."""

import random
from collections import Counter

import pytest

from accessio.shared.context import Context
from tests.support.documents import make_pdf, page, png, saved_again
from tests.support.office import Library
from tests.support.site import Reply

pytestmark = pytest.mark.anyio

CHANGES = 1000
REAL = ("figure", "image", "chart")
NOISE = ("banner", "reorder", "saved again", "passing 500", "error page", "cut off")


class Publication:
    def __init__(self, office, name):
        self.office, self.is_page = office, name.endswith(".html")
        self.item = office.publish(name, body=b"not yet")
        self.path = self.item.path
        self.content = {"figure": 0, "image": 0, "chart": 0}
        self.saves = 0
        self.fault = None
        self.render()
        office.site[self.path] = self.reply

    def render(self):
        figure, image, chart = self.content.values()
        if self.is_page:
            self.office.site[f"{self.path}.png"] = png((image, 90, 160))
            self.body = page(
                f"<p>{self.path} grew {figure}.4 percent.</p><img src='{self.path}.png'>"
                f"<svg width=300 height=40><rect width={10 + chart} height=30 /></svg>",
                before=f"<header>{self.office.banner} (built {self.saves})</header>",
            ).encode()
        else:
            pdf = make_pdf(f"{self.path} {figure}.4", pixel=image, bar=40 + chart)
            self.body = saved_again(pdf, f"D:{2030 + self.saves}", linearize=self.saves % 2 == 1)

    def reply(self, _):
        fault = self.fault
        if fault == "passing 500":
            self.fault = None
            return Reply("Try later", 500)
        if fault == "error page":
            return Reply("<title>Error</title><h1>Page not found</h1>", 200, HTML)
        if fault == "cut off" and not self.is_page:
            return self.body[: len(self.body) // 2]
        return self.body


HTML = {"Content-Type": "text/html"}


async def test_only_real_changes_make_revisions(settings, office):
    chance = random.Random(2023)
    names = [f"n{number}" for number in range(56)] + ["a.html", "b.html", "c.html", "d.html"]
    publications = [Publication(office, name) for name in names]
    made, versions, owed = Counter(), Counter(), set()
    async with Context(settings) as context:
        library = Library(context)
        await library.watch(office.source())
        assert await library.run() == {"new": 60}
        while made.total() < CHANGES:
            office.site.etags = chance.random() < 0.5
            for publication in publications:
                publication.fault = None
            for publication in chance.choices(publications, k=70):
                kind = chance.choice(REAL if chance.random() < 0.3 else NOISE)
                made[kind] += 1
                if kind in REAL:
                    publication.content[kind] += 1
                    owed.add(publication)
                elif kind == "banner":
                    office.banner = f"Notice {chance.random()}"
                elif kind == "reorder":
                    chance.shuffle(office.items)
                elif kind == "saved again":
                    publication.saves += 1
                else:
                    publication.fault = kind
                publication.render()
            hidden = {p for p in publications if p.fault == "error page"}
            hidden |= {p for p in publications if p.fault == "cut off" and not p.is_page}
            counts = await library.run(recheck=True)
            revised = sorted(entry["url"] for entry in await library.log("revised"))
            expected = sorted(office.site.url(p.path) for p in owed - hidden)
            odd = set(revised) ^ set(expected)
            assert revised == expected, str([e for e in await library.log() if e["url"] in odd])
            assert counts.get("failed", 0) == len(hidden)
            assert counts.keys() <= {"revised", "unchanged", "failed"}
            versions.update(revised)
            owed &= hidden
        held = await library.records()
    assert {r["url"]: r["version"] - 1 for r in held if r["version"] > 1} == versions
    assert len(held) == 60 and not any(record["flags"] for record in held)
    assert min(made[kind] for kind in REAL + NOISE) > 50
