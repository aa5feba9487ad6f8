"""What every format's writer does."""

from abc import ABC, abstractmethod
from pathlib import Path

from accessio.shared.records.items import Item


class Writer(ABC):
    """Writes into a folder that is moved into place only once it is whole."""

    needs_file = False  # the destination takes no record without one

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def folder_for_files(self, item: Item) -> Path | None:
        """None where the format only points at them."""
        return None

    @abstractmethod
    def add(self, item: Item) -> list[str]:
        """Called once its files are there. Returns what staff should know of this record."""

    @abstractmethod
    def close(self) -> None: ...
