"""A numbered series without documents, and a library that watches it and can move time on."""

import html
import time
from dataclasses import dataclass
from datetime import date, timedelta

from accessio.running import drain, finish_run
from accessio.services.harvester.runs.lifecycle import start_run
from accessio.services.ingest.alerts import health, subscribers, views
from accessio.shared.queue.messages.pipeline import RowsReceived, new_run_id
from accessio.shared.queue.table import messages
from tests.support.office import Library
from tests.support.site import Reply

HOUR, DAY = 3600, 24 * 3600


@dataclass
class Issue:
    number: int
    authors: str = "Ann Example"
    title: str = ""

    @property
    def row(self):
        return {
            "title": self.title or f"Report {chr(0x4E00 + self.number)}",
            "number": str(self.number),
            "date": str(date(2024, 1, 1) + timedelta(weeks=self.number)),
            "authors": self.authors,
            "note": "Corrected" if self.number == 1 else "",
            "unused": "x",
        }


class Journal:
    def __init__(self, site):
        self.site, self.issues, self.hidden, self.is_down = site, [], set(), False
        site["/"] = self._page

    def publish(self, *numbers, **details):
        self.issues += [Issue(number, **details) for number in numbers]

    def _page(self, _):
        def cells(issue):
            shown = ((name, text) for name, text in issue.row.items() if name not in self.hidden)
            return "".join(f'<i class="{name}">{html.escape(text)}</i>' for name, text in shown)

        page = "".join(f"<li>{cells(issue)}" for issue in self.issues)
        return Reply("Gone", 404) if self.is_down else f"<!doctype html><ul>{page}</ul>"

    def source(self, **keys):
        rows = {"id": "row", "type": "SelectorElement", "selector": "li", "multiple": True}
        selectors = [rows | {"parentSelectors": ["_root"]}] + [
            {"id": name, "type": "SelectorText", "selector": f".{name}", "parentSelectors": ["row"]}
            for name in Issue(0).row
        ]
        name = {"namePart": "{authors | names}", "role": "editor"}
        return {
            "id": "reports",
            "name": "Weekly Reports",
            "sitemap": {"_id": "reports", "startUrl": [self.site.url()], "selectors": selectors},
            "key": "{number}",
            "date": "{date}",
            "metadata": {
                "titleInfo": {"title": "{title}", "partNumber": "No. {number}"},
                "name": name,
                "note": "{note}",
            },
            **keys,
        }


class Watchful(Library):
    async def look(self, later=0):
        """The titles of the open alerts, after a look so many seconds from now."""
        now = time.time() + later
        for source_id in await self.read(health.due_sources, now):
            await self.write(health.examine, source_id, now)
        return [alert["title"] for alert in await self.alerts("open")]

    async def run_and_look(self, trigger="manual"):
        run_id = await self.write(start_run, "reports", trigger)
        await finish_run(self.context, run_id, lambda _: None)
        return await self.look()

    async def push(self, issues):
        run_id, rows = new_run_id(), [issue.row for issue in issues]
        await self.context.poster.post(RowsReceived(run_id=run_id, source_id="reports", rows=rows))
        await finish_run(self.context, run_id, lambda _: None)

    async def alerts(self, state=None):
        return (await self.read(views.find_alerts, state, None, None, 100))["items"]

    async def subscribe(self, address, events=None):
        kind = "webhook" if address.startswith("http") else "mail"
        return await self.write(subscribers.subscribe, kind, address, events, "0 7 * * *", "UTC")

    async def deliver(self):
        await drain(self.context, ["ingest"], {"SetAlert", "SendNotice"})

    async def hasten(self):
        """Everything that waits for a later try is due now."""
        later = messages.update().where(messages.c.due_at.is_not(None))
        await self.write(lambda tx: tx.execute(later.values(due_at=time.time())))

    async def notices(self):
        return (await self.read(views.find_notices, None, None, None, 1000))["items"][::-1]
