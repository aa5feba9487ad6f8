"""A saved email stands for the document that it brought. Call this in the process pool."""

import email
import email.policy
from pathlib import Path

from accessio.shared.errors import BadInput

MOST_NAMED = 10


def unwrap(path: Path) -> str | None:
    """Writes the attachment over the email, and gives its name. None if there is none."""
    with path.open("rb") as file:
        message = email.message_from_binary_file(file, policy=email.policy.default)
    attached = [
        (name, content)
        for part in message.walk()
        if (name := part.get_filename())
        and isinstance(content := part.get_payload(decode=True), bytes)
        # Logos and signatures come as attachments too.
        and not (part.get_content_maintype() == "image" and part["content-id"])
        and not name.lower().endswith((".p7s", ".asc", ".vcf"))
    ]
    if not attached:
        return None
    if len(attached) > 1:
        names = ", ".join(name[:100] for name, _ in attached[:MOST_NAMED])
        raise BadInput(f"is an email with several files ({names}). Save them, and add those.")
    ((name, content),) = attached
    path.write_bytes(content)
    return name
