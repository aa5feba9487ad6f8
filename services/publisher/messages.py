"""What the publisher sends to itself."""

from accessio.shared.queue.messages import Message


class Republish(Message, kw_only=True):
    """To the publisher: its address or name has changed, so go over the records after this one."""

    after: int = 0
