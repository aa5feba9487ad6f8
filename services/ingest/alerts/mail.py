"""Sends mail by SMTP."""

import re
import smtplib
import ssl
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate, parseaddr
from typing import Annotated
from urllib.parse import unquote, urlsplit

import msgspec

from accessio.services.ingest.alerts.letters import Letter
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.settings import FromEnvironment

SECONDS = 20
FOOTER = "\n\n-- \nSent by Accessio. An administrator can change who gets this under “Alerts”.\n"

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ATOM = r"[A-Za-z0-9!#$%&'*+/^_`{|}~=-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")


class MailSettings(FromEnvironment, frozen=True, kw_only=True):
    smtp_url: Annotated[str, msgspec.Meta(pattern=r"^smtps?://[^\s/]")] | None = None
    mail_from: str | None = None


class NotSent(AccessioError):
    """Its text says why, in words for staff."""


def checked_address(text: str) -> str:
    """The bare address, also out of "Name <address>" as mail programs copy it."""
    named = re.fullmatch(r"[^<>@]*<([^<>]*)>", text.strip())
    address = (named[1] if named else text).strip().removeprefix("mailto:")
    if len(address) > 254 or not _ADDRESS.fullmatch(address):
        raise BadInput(f"“{text[:100]}” is not one email address, such as name@example.org.")
    return address


def send_mail(settings: MailSettings, to: str, letter: Letter, notice_key: str) -> None:
    """Blocks. `notice_key` is the same on every try, so that a repeat can be recognised."""
    if not settings.smtp_url:
        raise NotSent("No mail server is set. Whoever runs Accessio sets ACCESSIO_SMTP_URL.")
    name, sender = parseaddr(settings.mail_from or f"accessio@{to.rpartition('@')[2]}")
    message = MIMEText(letter.text + FOOTER, "plain", "utf-8")
    message["Subject"] = as_header(f"[Accessio] {letter.subject}")  # type: ignore[assignment]
    message["From"] = formataddr((name or "Accessio", sender))
    message["To"] = to
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{notice_key}@{sender.rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    try:
        with _connected(settings.smtp_url) as server:
            server.send_message(message, sender, [to])
    except smtplib.SMTPRecipientsRefused as error:
        raise NotSent(f"The mail server refused {to}: {_said(*error.recipients[to])}") from None
    except smtplib.SMTPResponseException as error:
        said = _said(error.smtp_code, error.smtp_error)
        raise NotSent(f"The mail server refused: {said}") from None
    except ssl.SSLCertVerificationError as error:
        cause = f"The mail server’s certificate is not trusted: {error.verify_message}."
        raise NotSent(cause) from None
    except OSError as error:
        raise NotSent(f"The mail server cannot be reached: {error.strerror or error}.") from None
    except ValueError:
        raise NotSent("ACCESSIO_SMTP_URL or ACCESSIO_MAIL_FROM cannot be read.") from None


def as_header(text: str) -> Header:
    """One line that reads as it was written, even where it looks like an encoded word."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    is_plain = line.isascii() and "=?" not in line
    return Header(line, "us-ascii" if is_plain else "utf-8", header_name="Subject")


def _connected(smtp_url: str) -> smtplib.SMTP:
    url, trust = urlsplit(smtp_url), ssl.create_default_context()
    host = url.hostname or ""
    server = (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=SECONDS, context=trust)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 25, timeout=SECONDS)
    )
    try:
        server.ehlo_or_helo_if_needed()
        # A relay on this machine seldom has a certificate that could be checked.
        if url.scheme == "smtp" and (url.username or host not in _LOOPBACK):
            if server.has_extn("starttls"):
                server.starttls(context=trust)
            elif url.username:
                raise NotSent("The mail server offers no encryption, so no password was sent.")
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
    except BaseException:
        server.close()
        raise
    return server


def _said(code: int, words: bytes | str) -> str:
    return f"{code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"[:300]
