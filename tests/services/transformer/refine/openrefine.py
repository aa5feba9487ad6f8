"""Debian's OpenRefine on loopback, to compare with."""

import json
import shutil
from urllib.parse import parse_qs, urlsplit

import httpx

from tests.support.servers import MissingServer, Server


class OpenRefine(Server):
    def __init__(self, memory="400M", quick_start=True):
        if not shutil.which("openrefine"):
            raise MissingServer(
                "openrefine is missing: install tests/services/transformer/refine/apt.txt"
            )
        super().__init__()
        self.memory = memory
        if quick_start:
            self.environment["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}/command/core/", timeout=600, trust_env=False
        )

    def _prepare(self):
        self.environment |= {"HOME": str(self.folder), "TZ": "UTC"}

    def _command(self):
        address = ["-i", "127.0.0.1", "-p", self.port]
        options = ["-m", self.memory, "-d", self.folder, "-x", "refine.headless=true", "-v", "warn"]
        return ["openrefine", *address, *options]

    def _ready(self):
        try:
            return self.client.get("get-version").status_code == 200
        except httpx.TransportError:
            return False

    def round_trip(self, steps, table, numbers=False):
        """CSV in; the CSV that comes out, and how many of the steps were applied."""
        token = {"csrf_token": self.client.get("get-csrf-token").json()["token"]}
        options = {"separator": ",", "encoding": "UTF-8", "guessCellValueTypes": numbers}
        made = self.client.post(
            "create-project-from-upload",
            params=token,
            files={"project-file": ("rows.csv", table)},
            data={
                "project-name": "rows",
                "format": "text/line-based/*sv",
                "options": json.dumps(options),
            },
        )
        project = {"project": parse_qs(urlsplit(made.headers["location"]).query)["project"][0]}
        answer = self.client.post(
            "apply-operations", params=project | token, data={"operations": json.dumps(steps)}
        ).json()
        assert answer["code"] == "ok", answer
        applied = len(self.client.get("get-history", params=project).json()["past"])
        engine = json.dumps({"facets": [], "mode": "row-based"})
        exported = self.client.post(
            "export-rows", data=project | {"format": "csv", "engine": engine}
        )
        self.client.post("delete-project", params=token, data=project)
        return exported.content.decode(), applied
