"""What it takes to get pages and files. A `Context` has it, and so do commands with no database."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from accessio.shared.browser import Browser
    from accessio.shared.fetching import Fetcher
    from accessio.shared.processes.pool import ProcessPool


class Tools(Protocol):
    @property
    def fetcher(self) -> "Fetcher": ...
    @property
    def pool(self) -> "ProcessPool": ...
    @property
    def browser(self) -> "Browser": ...
