"""Something of each kind for the routes to work on."""

from tests.support.installation import eventually
from tests.support.office import Office

SECRET = "a-publishers-key"
# Values for the parameters of a path. Any other is 1. No caller has these token and user ids.
HELD = {"source_id": "reports", "plan_id": "reports", "token_id": "999", "user_id": "999"}


def stock(client, site):
    """The source `reports` with two records, the first approved; a snapshot; a crawl."""
    office = Office(site)
    office.publish("a"), office.publish("b", date="June 6, 2023")
    site["/cited"] = "<title>Cited</title><p>" + "Some words of a page that is cited. " * 100
    calls = [
        client.put("/api/v1/sources/reports", json=office.source(headers={"X-Key": SECRET})),
        client.post("/api/v1/sources/reports/runs"),
        client.post("/api/v1/links", json={"url": site.url("/cited")}),
        client.put("/api/v1/crawl-plans/reports", json={"seed_list": site.url()}),
        client.post("/api/v1/crawl-plans/reports/crawls"),
    ]
    assert all(call.is_success for call in calls), [call.text for call in calls]
    run = f"/api/v1/runs/{calls[1].json()['run_id']}"
    eventually(lambda: client.get(run).json().get("status", "running") != "running")
    eventually(lambda: client.get("/api/v1/link-documents/1").json()["status"] == "done")
    client.post("/api/v1/records/1/approve", json={}).raise_for_status()
