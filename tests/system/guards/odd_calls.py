"""Good calls with one value that a database may not hold. Schemathesis seldom makes these."""

import json
import re

from tests.system.guards.holdings import HELD

ODD_TEXTS = ("a\0b", "a\ud800b")
ODD_NUMBERS = (2**31, 2**63)
SOURCE = {"id": "odd", "name": "a", "document": "{title}", "metadata": {"titleInfo": "{title}"}}
BODIES = {
    "PUT /sources/odd": SOURCE | {"feed": "http://127.0.0.1/a", "headers": {"A": "a"}},
    "POST /sources/preview": {"source": SOURCE, "rows": [{"title": "a"}]},
    "POST /sources/reports/rows": [{"title": "a", "date": "a", "title-href": "a"}],
    "PATCH /records/2": {"title": "a", "names": ["a"], "filename": "a.pdf"},
    "POST /records/2/reject": {"note": "a"},
    "POST /records/decisions": {"action": "undo", "records": [{"id": 2}], "note": "a"},
    "POST /name-matches": {"name": "a", "heading": "a", "uri": "http://127.0.0.1/a", "record": 2},
    "POST /links": {"url": "http://127.0.0.1/a", "text": "a"},
    "POST /link-documents/1/links": {"url": "http://127.0.0.1/b"},
    "PUT /link-block-list": {"entries": ["example.org/a"]},
    "PUT /crawl-plans/odd": {
        "seed_list": "http://127.0.0.1/a",
        "exclude": ["a"],
        "timezone": "UTC",
        "pdf_source": "reports",
        "limits": {"urls": 1},
    },
    "PUT /crawl-plans/odd/pass-over": {"rules": ["a"]},
    "POST /additions/addresses": {"url": "http://127.0.0.1/a.pdf"},
    "POST /crawls/1/pdfs": {"source": "reports"},
    "POST /subscriptions": {"kind": "webhook", "address": "http://127.0.0.1/a", "timezone": "UTC"},
    "POST /messages/retry": {"ids": [1]},
    "POST /users": {"username": "a", "role": "viewer"},
    "POST /tokens": {"name": "a"},
    "POST /sessions": {"username": "a", "password": "a"},
    "POST /takedowns": {"records": [1], "reason": "a"},
}
OTHER_PATHS = (
    *("/published/records/{}", "/published/dumps/{}", "/published/sources/{}/resourcelist.xml"),
    *("/sitemap-{}.xml", "/memento/timemap/http://a.example/{}", "/memento/{}/http://a.example/"),
    "/oai?verb=ListRecords&metadataPrefix=mods&set={}",
    "/oai?verb=ListRecords&resumptionToken={}",
    "/oai?verb=GetRecord&metadataPrefix=mods&identifier=oai:accessio.invalid:{}",
)


def _spoiled(value):
    if isinstance(value, dict):
        return [value | {key: odd} for key in value for odd in _spoiled(value[key])]
    if isinstance(value, list):
        return [[odd] for odd in _spoiled(value[0])]
    return ODD_NUMBERS if isinstance(value, int) else [value + odd for odd in ODD_TEXTS]


def odd_calls(description):
    """Each is a method, an address and a body."""
    for route, body in BODIES.items():
        method, path = route.split()
        yield from ((method, f"/api/v1{path}", json.dumps(odd)) for odd in _spoiled(body))
    for odd in ("a%00b", 2**31, 2**63):
        yield from (("GET", path.format(odd), None) for path in OTHER_PATHS)
        for path, operations in description["paths"].items():
            for method, operation in operations.items():
                for parameter in operation.get("parameters", ()):
                    if parameter["in"] == "header":
                        continue
                    name, held = parameter["name"], HELD | {parameter["name"]: odd}
                    filled = re.sub(r"\{(\w+)\}", lambda m, h=held: str(h.get(m[1], 1)), path)
                    query = f"?{name}={odd}" if parameter["in"] == "query" else ""
                    yield method, filled + query, None
