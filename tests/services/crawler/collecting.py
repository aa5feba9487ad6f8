"""Crawls, publishes and patches through the REST API."""

from tests.support.installation import eventually


def call(client, method, path, body=None):
    answer = client.request(method, f"/api/v1{path}", json=body)
    assert answer.is_success, answer.text
    return answer.json()


def quality(client, crawl_id):
    """Once nothing more is under way."""

    def settled():
        found = call(client, "GET", f"/crawls/{crawl_id}/quality")
        return not found["working"] and found

    return eventually(settled, 180)


def crawl(client, plan_id, **plan):
    if plan:
        call(client, "PUT", f"/crawl-plans/{plan_id}", plan)
    crawl_id = call(client, "POST", f"/crawl-plans/{plan_id}/crawls")["id"]
    quality(client, crawl_id)
    return crawl_id


def publish(client, plan_id, access="public", **more):
    return call(client, "PUT", f"/crawl-plans/{plan_id}/collection", {"access": access, **more})
