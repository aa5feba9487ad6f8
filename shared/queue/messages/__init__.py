"""Messages, one module per subject. A kind of message has exactly one handler."""

from typing import ClassVar

from msgspec import Struct


class Message(Struct, kw_only=True, omit_defaults=True):
    # A run lasts until no message with its id is left.
    run_id: str | None = None
    # Follows the work through the logs; the run's id unless given.
    trace: str | None = None

    # Part of ending a run, so handling it does not announce the end again.
    ends_run: ClassVar[bool] = False

    @property
    def lane(self) -> str:
        """A batch holds one lane, and a busy lane does not hold up the others."""
        return ""

    def taken_from_queue(self, number: int) -> None:
        """Tells a message that needs it the order in which it was sent."""


class RunMessage(Message, kw_only=True):
    run_id: str
    source_id: str


class RunDrained(Message, kw_only=True):
    """Sent by the outbox when a run's last message has been handled or parked."""

    run_id: str
    ends_run: ClassVar[bool] = True
