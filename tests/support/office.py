"""A publisher whose list a test edits, and a library that watches it from the same process."""

import html
import json
from dataclasses import dataclass
from functools import partial

from accessio.running import run_source
from accessio.services.harvester.runs import views as run_views
from accessio.services.harvester.sources.saving import save_source
from accessio.services.ingest.records import views
from accessio.services.ingest.records.searching import Search
from accessio.services.ingest.review import decisions
from accessio.shared.sources.runs import COUNTED
from accessio.shared.sources.source import parse_source
from tests.support.documents import make_pdf


@dataclass
class Item:
    path: str
    title: str
    date: str = "May 5, 2023"


class Office:
    def __init__(self, site):
        self.site = site
        self.items = []
        self.banner = "Welcome"
        site["/"] = lambda _: self.listing(self.items)

    def listing(self, items, more=""):
        rows = "".join(
            f'<li><a href="{item.path}">{html.escape(item.title)}</a><time>{item.date}</time>'
            for item in items
        )
        return f"<!doctype html><title>List</title><p>{self.banner}</p><ul>{rows}</ul>{more}"

    def publish(self, name, title=None, date="May 5, 2023", body=None):
        item = Item(f"/{name}" if "." in name else f"/{name}.pdf", title or f"Report {name}", date)
        self.items.append(item)
        self.site[item.path.partition("?")[0]] = body or make_pdf(figure=name)
        return item

    def source(self, **keys):
        def selector(name, kind, css, parent="row", multiple=False):
            about = {"id": name, "type": f"Selector{kind}", "selector": css}
            return about | {"parentSelectors": [parent], "multiple": multiple}

        selectors = [
            selector("row", "Element", "li", "_root", True),
            selector("title", "Link", "a"),
            selector("date", "Text", "time"),
        ]
        return {
            "id": "reports",
            "sitemap": {"_id": "reports", "startUrl": [self.site.url()], "selectors": selectors},
            "date": "{date}",
            "document": "{title-href}",
            "filenames": {"pdf": "report_{yyyy}{mm}{dd}.pdf"},
            "s3_path": "/docs/reports/",
            "metadata": {"titleInfo": [{"title": "{title}"}]},
            "robustify": False,
            **keys,
        }

    def source_file(self, folder, **keys):
        (path := folder / "reports.json").write_text(json.dumps(self.source(**keys)))
        return path


class Library:
    def __init__(self, context):
        self.context = context
        self.read, self.write = context.database.read, context.database.write

    async def watch(self, source):
        await self.write(save_source, parse_source(source), "test")

    async def run(self, **options):
        """The counts that are not zero."""
        self.last_run = await run_source(self.context, "reports", **options)
        return {name: self.last_run[name] for name in COUNTED if self.last_run[name]}

    async def log(self, *outcomes):
        return (await self.read(run_views.read_log, self.last_run["id"], outcomes, 0, 999))["items"]

    async def records(self, **search):
        search = Search(order="oldest", **search)
        return (await self.read(views.find_records, search, None, 1000))["items"]

    async def record(self, record_id=1):
        return await self.read(views.show_record, record_id)

    async def staff(self, act, record_id=1, **details):
        await self.write(
            decisions.act_on_one, record_id, None, partial(act, actor="staff", **details)
        )
        return await self.record(record_id)


def codes(record):
    return [flag["code"] for flag in record["flags"]]
