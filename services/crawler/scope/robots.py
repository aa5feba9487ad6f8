"""What a host's robots.txt allows, by RFC 9309."""

import re
import time

from msgspec import Struct

from accessio.services.crawler.frontier.visits import ROBOTS_FORBID, ROBOTS_UNREADABLE
from accessio.services.crawler.scope.robots_txt import RobotsTxt

LARGEST_ROBOTS = 512 << 10
ROBOTS_REDIRECTS = 5
KEEP_SECONDS = 86_400
# While it cannot be read, everything is forbidden; so it is soon tried again.
KEEP_FAILURE_SECONDS = 600
LONGEST_DELAY = 300


class RobotsFile(Struct, array_like=True):
    fetched_at: float
    text: str = ""
    failure: str | None = None
    # Of a failure that the host's other addresses would meet as well.
    status: int = ROBOTS_UNREADABLE

    @property
    def expired(self) -> bool:
        keep = KEEP_FAILURE_SECONDS if self.failure else KEEP_SECONDS
        return time.time() > self.fetched_at + keep


class Rules:
    def __init__(self, file: RobotsFile, user_agent: str, *, ignore: bool) -> None:
        self.file = file
        self._ignore = ignore
        product = re.search(r"compatible; ([\w-]+)|^([\w-]+)(?!.*compatible; )", user_agent)
        name = (product[1] or product[2]) if product else "Accessio"
        self._parsed = RobotsTxt(file.text, name)
        self.delay = min(self._parsed.delay, LONGEST_DELAY)
        self.sitemaps = self._parsed.sitemaps

    def refusal(self, url: str) -> tuple[int, str | None] | None:
        """A status and its cause, unless the address may be fetched."""
        if self._ignore:
            return None
        if self.file.failure:
            return self.file.status, self.file.failure
        if not self._parsed.allows(url):
            return ROBOTS_FORBID, None
        return None
