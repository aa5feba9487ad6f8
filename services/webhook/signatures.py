"""Signed calls: `Accessio-Signature: t=SECONDS,sha256=HEX`.

The time and the source are signed with the body, so that a call which someone has overheard
is of no use later or for another source.
"""

import hmac
import re
from typing import NamedTuple

from accessio.shared.api.access import NotSignedIn

HEADER = "Accessio-Signature"
TOLERANCE_SECONDS = 300


class Signature(NamedTuple):
    key: bytes
    seconds: str
    digest: bytes

    def check(self, source_id: str, body: bytes) -> None:
        signed = f"{self.seconds}.{source_id}.".encode(errors="replace") + body
        if not hmac.compare_digest(hmac.digest(self.key, signed, "sha256"), self.digest):
            raise NotSignedIn(f"{HEADER} is not the HMAC-SHA256 of `SECONDS.SOURCE.BODY`")


def parse(header: str, secret: str | None, now: float) -> Signature:
    """All that can be refused before the body is read."""
    if secret is None:
        raise NotSignedIn("Signed calls need the setting ACCESSIO_WEBHOOK_SECRET")
    parts = re.fullmatch(r"t=([0-9]{1,15}), *sha256=([0-9a-fA-F]{64})", header)
    if parts is None:
        raise NotSignedIn(f"Write the header as `{HEADER}: t=SECONDS,sha256=HEX`")
    if abs(now - int(parts[1])) > TOLERANCE_SECONDS:
        raise NotSignedIn(f"The time in {HEADER} is more than {TOLERANCE_SECONDS} seconds off")
    return Signature(secret.encode(), parts[1], bytes.fromhex(parts[2]))
