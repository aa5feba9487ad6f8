"""Stand-ins for id.loc.gov and for a reconciliation service."""

import json
from urllib.parse import parse_qs, urlsplit

LOC = "http://id.loc.gov/authorities/names/"
HEADINGS = {"n00000001": "Sample, Bo, 1901-1980", "n00000002": "Sample, Bo, 1975-"}


def serve_loc(site):
    def suggest(seen):
        (typed,) = parse_qs(urlsplit(seen.path).query)["q"]
        hits = [
            {"uri": LOC + number, "aLabel": heading, "suggestLabel": heading, "vLabel": ""}
            for number, heading in HEADINGS.items()
            if heading.startswith(typed)
        ]
        return json.dumps({"q": typed, "count": len(hits), "hits": hits})

    site["/authorities/names/suggest2/"] = suggest


def serve_reconciliation(site):
    def answer(seen):
        if seen.method == "GET":
            manifest = {"versions": ["0.2"], "name": "Sample Register", "schemaSpace": "urn:s"}
            view = {"url": "https://register.example/people/{{id}}"}
            return json.dumps(manifest | {"identifierSpace": "urn:people", "view": view})
        queries = json.loads(parse_qs(seen.body.decode())["queries"][0])
        found = [{"id": "P7", "name": "Cy Placeholder", "score": 99, "match": True}]
        return json.dumps(
            {key: {"result": found * ("Placeholder" in q["query"])} for key, q in queries.items()}
        )

    site["/reconcile"] = answer
    return site.url("/reconcile")
