"""A mail server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.support.servers import free_port


class Mailbox:
    def __init__(self, **options):
        self.mails, self.refusal = [], None
        self._server = Controller(self, "127.0.0.1", free_port(), ready_timeout=60, **options)
        self.url = f"smtp://127.0.0.1:{self._server.port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients = envelope.rcpt_tos
        self.mails.append(mail)
        return "250 OK"

    @property
    def subjects(self):
        return [mail["Subject"].removeprefix("[Accessio] ") for mail in self.mails]
