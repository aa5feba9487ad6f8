"""Mail, signed webhooks, their retries and the digest."""

import email
import email.policy
import json
import shutil
import ssl
import subprocess
import time

import pytest
from aiosmtpd.smtp import AuthResult
from hypothesis import example, given
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError

from accessio.services.ingest.alerts import digest, dispatch, mail
from accessio.services.ingest.alerts.letters import Letter
from accessio.services.ingest.preservation.takedowns import take_down
from accessio.services.ingest.review import decisions
from accessio.shared.context import Context
from accessio.shared.errors import BadInput
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.alerts import SetAlert
from accessio.shared.settings import Settings
from tests.support.journal import DAY, Watchful
from tests.support.mailbox import Mailbox
from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio


async def report(library, *reports):
    await library.write(outbox.send, reports)
    await library.deliver()


async def test_record_events_verify_with_the_reference_library(
    either_database, library, journal, site
):
    site["/hook"] = site["/approvals"] = Reply(status=204)
    secret = (await library.subscribe(site.url("/hook")))["secret"]
    other = (await library.subscribe(site.url("/approvals"), ["record.approved"]))["secret"]
    journal.publish(1)
    await library.run()
    await library.staff(decisions.edit, changes={"title": "Better"})
    await library.staff(decisions.approve)
    await library.write(take_down, [1], "staff", "Published by mistake")
    await library.deliver()
    calls = [seen for seen in site.requests if seen.path == "/hook"]
    events = [Webhook(secret).verify(call.body, dict(call.headers)) for call in calls]
    kinds = [event["type"].removeprefix("record.") for event in events]
    assert kinds == ["created", "updated", "approved", "withdrawn"]
    assert events[2]["data"].items() >= {"id": 1, "actor": "staff", "published_version": 1}.items()
    assert site.paths().count("/approvals") == 1
    with pytest.raises(WebhookVerificationError):
        Webhook(other).verify(calls[0].body, dict(calls[0].headers))


async def test_a_call_is_retried_under_one_id_then_given_up_and_sent_again(library, site):
    site["/hook"] = Reply(status=302, headers={"Location": "/elsewhere"})
    await library.subscribe(site.url("/hook"))
    await report(library, SetAlert(key="fixity", title="Damaged"))
    for _ in dispatch.RETRY_SECONDS:
        await library.hasten()
        await library.deliver()
    (notice,) = await library.notices()
    assert (notice["status"], notice["error"]) == ("failed", "The address answered HTTP 302.")
    site["/hook"] = "ok"
    await library.write(dispatch.retry, notice["id"])
    await library.deliver()
    assert (await library.notices())[0]["status"] == "sent"
    assert site.paths() == ["/hook"] * (len(dispatch.RETRY_SECONDS) + 2)
    assert len({call.headers["webhook-id"] for call in site.requests}) == 1
    assert json.loads(site.requests[0].body)["data"]["opened_at"].endswith("Z")


async def test_a_closed_address_is_not_called(installation):
    settings = Settings.load(**installation.settings | {"allow_networks": "127.0.0.1/32"})
    with Site("127.0.0.2") as canary:
        async with Context(settings) as context:
            library = Watchful(context)
            made = await library.subscribe(canary.url("/hook?token=hunter2hunter2"))
            await report(library, SetAlert(key="fixity", title="Damaged"))
            (notice,) = await library.notices()
    assert canary.requests == []
    assert "ACCESSIO_ALLOW_NETWORKS" in notice["error"]
    assert "hunter2" not in str([made, notice])


async def test_after_an_outage_the_recovery_does_not_overtake_its_alert(library, mailbox):
    await library.subscribe("desk@example.org")
    mailbox.refusal = "451 Try later"
    await report(library, SetAlert(key="fixity", title="Damaged"))
    assert "451 Try later" in (await library.notices())[0]["error"]
    mailbox.refusal = None
    await report(library, SetAlert(key="fixity"))
    for _ in range(2):
        await library.hasten()
        await library.deliver()
    assert mailbox.subjects == ["Damaged", "Resolved: Damaged"]


async def test_many_alerts_at_once_are_one_mail(library, mailbox):
    await library.subscribe("desk@example.org")
    await report(library, *(SetAlert(key=f"crawl:{n}", title=f"Crawl {n}") for n in range(20)))
    assert mailbox.subjects == ["Crawl 0, and 19 more"]
    assert "Crawl 19" in mailbox.mails[0].get_content()


async def test_the_digest_comes_when_there_is_something_new(
    either_database, library, journal, mailbox
):
    await library.subscribe("Front Desk <desk@example.org>", ["review.digest"])

    async def next_morning():
        due = digest.subscriptions.update().values(digest_due_at=time.time() - DAY)
        await library.write(lambda tx: tx.execute(due))
        for _ in range(2):
            await library.write(digest.send_digests, time.time())
        await library.deliver()
        return mailbox.subjects

    assert await next_morning() == []
    journal.publish(1, 2, title="Wages in Łódź")
    await library.run()
    assert await next_morning() == await next_morning() == ["2 records are ready for review"]
    assert mailbox.mails[0].recipients == ["desk@example.org"]
    assert "Weekly Reports: 2" in mailbox.mails[0].get_content()
    assert "Wages in Łódź" in mailbox.mails[0].get_content()


@given(st.text(min_size=1, max_size=300))
@example("Hello\r\nBcc: other@example.org")
@example("=?utf-8?q?a=0D=0ABcc:_other@example.org?=")
@example("x" * 300)
def test_scraped_text_stays_text_in_a_subject(text):
    folded = mail.as_header(f"[Accessio] {text}").encode(linesep="\r\n")
    parsed = email.message_from_string(f"Subject: {folded}\r\n\r\n", policy=email.policy.default)
    assert parsed.keys() == ["Subject"]
    printable = "".join(c if c.isprintable() else " " for c in text)
    assert parsed["Subject"].split() == ["[Accessio]", *printable.split()]


@pytest.mark.parametrize(
    "typed", ["", "desk", "a@example.org, b@example.org", "a@example.org\r\nBcc: b@example.org"]
)
def test_only_one_address_is_taken(typed):
    with pytest.raises(BadInput, match="not one email address"):
        mail.checked_address(typed)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl for a certificate")
@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_password_travels_only_to_a_server_that_proves_itself(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *options], check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    logins = []

    def authenticator(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    def send(server):
        monkeypatch.setenv("ACCESSIO_SMTP_URL", server.url.replace("//", "//desk:p%40ss@"))
        mail.send_mail(mail.MailSettings.load(), "desk@example.org", Letter("Hello", "Text"), "key")

    plain = Mailbox(authenticator=authenticator, auth_require_tls=False)
    with plain, pytest.raises(mail.NotSent, match="no encryption"):
        send(plain)
    with Mailbox(authenticator=authenticator, tls_context=tls) as secured:
        with pytest.raises(mail.NotSent, match="certificate"):
            send(secured)
        assert logins == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        send(secured)
    assert (logins, secured.subjects) == ([(b"desk", b"p@ss")], ["Hello"])
