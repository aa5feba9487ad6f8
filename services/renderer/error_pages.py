"""Pages that are not the publication, or not all of it, although their status was 200."""

from accessio.services.renderer.barriers import asks_consent, refusal
from accessio.services.renderer.finding import CaptureFailed, TurnedAway
from accessio.services.renderer.printing import Content
from accessio.shared.fetching import redacted
from accessio.shared.fetching.urls import host_of, normalise
from accessio.shared.html.soft_404 import FEW_WORDS, LONGEST_ERROR_PAGE, soft_404
from accessio.shared.records.captures import Absence, Document
from accessio.shared.records.drafts import Capture

_ONLY_CONSENT = "asks for consent instead of showing the publication."


def check_admitted(url: str, content: Content) -> None:
    """Raises TurnedAway for an error page, a log-in, a refusal or a request for consent."""
    name, seen = redacted(url), content.seen
    if error := soft_404(seen.headings, seen.text):
        absence = Absence.CERTAIN if error.is_gone else None
        raise TurnedAway(f"{name} gave an error page: “{error.words}”.", absence)
    if seen.asks_password and len(seen.text) < LONGEST_ERROR_PAGE / 2:
        raise TurnedAway(f"{name} asks for a log-in.")
    if words := refusal(seen.plain):
        raise TurnedAway(f"{name} turned Accessio away: “{words}”.")
    if asks_consent(seen.plain, seen.controls):
        raise TurnedAway(f"{name} {_ONLY_CONSENT}")


def check_page(url: str, content: Content, capture: Capture, held: Document | None) -> None:
    """Raises CaptureFailed unless the page is whole."""
    name, seen = redacted(url), content.seen
    if asks_consent(seen.whole_text, seen.whole_controls):
        raise TurnedAway(f"{name} {_ONLY_CONSENT}")
    # Chromium would print a box that says "Couldn't load plugin".
    if seen.embeds_pdf and len(seen.text) < FEW_WORDS:
        raise CaptureFailed(f"{name} is only a viewer around a PDF. Select its frame with follow.")
    if not seen.matches:
        raise CaptureFailed(f"{name} has nothing that matches content “{capture.content}”.")
    # Some pages have a resource that never loads, so only more gaps than before are suspect.
    is_worse = held is not None and len(content.gaps) > held.gaps
    for resource, status in content.gaps.items():
        is_needed = resource in seen.images or ".css" in resource or len(seen.text) < FEW_WORDS
        if is_worse or (status and is_needed and host_of(resource) == host_of(normalise(url))):
            cause = f"answered HTTP {status}" if status else "could not be loaded"
            raise CaptureFailed(f"{name} is incomplete: {redacted(resource)} {cause}.")
    if seen.is_blank:
        raise CaptureFailed(f"{name} is a blank page.")
