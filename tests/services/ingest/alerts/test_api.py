"""Subscriptions and alerts by REST."""

from tests.support.installation import eventually


def test_subscriptions_keep_their_secrets_and_a_dismissed_alert_stays_so(installation, journal):
    reader = {"Authorization": f"Bearer {installation.token('read')}"}
    with installation.serve("harvester", "transformer", "ingest") as api:
        api.base_url = api.base_url.join("/api/v1")
        journal.site["/hook"] = "ok"
        hook = {"kind": "webhook", "address": journal.site.url("/hook?token=hunter2hunter2")}
        made = api.post("/subscriptions", json=hook).json()
        listed = api.get("/subscriptions").text
        assert made["secret"] not in listed and "hunter2" not in listed
        assert api.get("/subscriptions", headers=reader).status_code == 403
        assert api.post("/subscriptions", json=hook).status_code == 409
        other = hook | {"address": journal.site.url("/Hook?token=hunter2hunter2")}
        api.delete(f"/subscriptions/{api.post('/subscriptions', json=other).json()['id']}")
        mail = {"kind": "mail", "address": "desk@example.org"}
        for fault in ({"events": ["record.created"]}, {"events": []}, {"digest_cron": "often"}):
            assert api.post("/subscriptions", json=mail | fault).status_code == 422
        desk = api.post("/subscriptions", json=mail).json()["id"]
        assert "ACCESSIO_SMTP_URL" in api.post(f"/subscriptions/{desk}/test").json()["error"]
        changed = api.put(f"/subscriptions/{desk}", json={"events": ["alert.opened"]}).json()
        assert changed["next_digest_at"] is None
        assert api.delete(f"/subscriptions/{desk}").status_code == 204

        api.post("/sources", json=journal.source()).raise_for_status()
        api.post("/sources/reports/runs")
        (alert,) = eventually(lambda: api.get("/alerts?state=open").json()["items"])
        assert api.post(f"/alerts/{alert['id']}/dismiss", headers=reader).status_code == 403
        api.post(f"/alerts/{alert['id']}/dismiss").raise_for_status()
        assert api.get("/alerts/count").json() == {"open": 0}
        journal.publish(1)
        api.post("/sources/reports/runs")

        def sent():
            return {notice["event"] for notice in api.get("/notices?status=sent").json()["items"]}

        eventually(lambda: sent() == {"alert.opened", "record.created", "alert.resolved"})
        assert len(api.get("/alerts").json()["items"]) == 1
        refused = api.put("/authorities/services", json={"reconciliation_url": journal.site.url()})
        assert "did not answer as an authority service" in refused.json()["error"]["message"]
