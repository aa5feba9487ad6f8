"""What to harvest, and how far that has come. All of it is saved, so any step can be the last."""

from typing import Literal

from msgspec import Struct

from accessio.services.harvester.repositories.entries import Entry

MOST_REMARKS = 50


class Target(Struct, frozen=True, kw_only=True):
    url: str
    protocol: Literal["resourcesync", "oai"] | None = None
    accept: str | None = None
    dumps: bool = True
    format: str | None = None
    sets: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    records_only: bool = False  # MODS and Dublin Core are wanted, and no other resources
    files: bool = True  # with the PDFs that they name
    wording: str = ""  # a digest of what the source says of every record

    @property
    def wants_oai(self) -> bool:
        return self.protocol == "oai" or bool(self.format or self.sets or self.since or self.until)


class Collection(Struct, kw_only=True):
    """What one Capability List covers."""

    documents: dict[str, str]  # by capability
    known_until: float | None = None  # every change before this has been noted
    listed_at: float | None = None  # the time of its last whole list or dump
    reports_deletions: bool = True
    dump_tried: bool = False
    has_whole_dump: bool = False  # the one of `listed_at`
    packages_read: set[str] = set()
    # Within a run:
    reached: float | None = None  # what `known_until` becomes if nothing is missed
    covered: float | None = None  # changes have been read without a gap up to here
    has_gap: bool = False


class Begin(Struct, tag=True):
    audit: bool = False


class ReadDocument(Struct, tag=True, kw_only=True):
    collection: str
    capability: str
    url: str
    is_part: bool = False
    is_archived: bool = False


class ReadPackage(Struct, tag=True, kw_only=True):
    collection: str
    package: Entry
    # A shortcut only supplies what a Change List has already asked for.
    role: Literal["baseline", "changes", "shortcut"]


class ReadPages(Struct, tag=True, kw_only=True):
    """One OAI-PMH list."""

    set: str | None = None
    since: float | None = None
    until: float | None = None
    verb: str = "ListRecords"
    token: str | None = None
    count: int = 0
    size: int | None = None
    repeats: int = 0  # of `count`, the records that the page before had given already
    last_page: list[int] = []  # marks of its records, by which repeats are known
    relisted: bool = False  # it is being read again, for what repeats had displaced
    restarted: bool = False
    left_over: bool = False  # the token is from an earlier run


class Conclude(Struct, tag=True):
    """The lists have been read: judge absences, and move the bookmarks."""


class FetchWanted(Struct, tag=True):
    after: int = 0


class CatchUp(Struct, tag=True):
    """What failed may only have changed while it was being fetched."""

    rounds: int = 2


Step = Begin | ReadDocument | ReadPackage | ReadPages | Conclude | FetchWanted | CatchUp


class Repository(Struct, kw_only=True):
    """An OAI-PMH source."""

    url: str
    format: str
    name: str = ""
    sets: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    by_second: bool = False
    keeps_deletions: bool = False
    earliest: float | None = None
    known_until: float | None = None
    began: float | None = None  # by its own clock, of the run under way


class Progress(Struct, kw_only=True):
    target: Target
    starts: list[str] = []  # ResourceSync documents from which all others are found
    collections: dict[str, Collection] = {}
    repository: Repository | None = None
    compared_at: float = 0  # when the whole source was last listed
    held_back: str | None = None  # why absent resources were not deleted then
    # Each reading of a list has a number, with which it marks what it has seen.
    reading: int = 0
    # The run under way:
    steps: list[Step] = []
    first_reading: int = 0
    compares: bool = False  # it lists the whole source
    by_lists: bool = False  # and not from dumps
    needs_lists: bool = False  # dumps or changes have proved to be not enough
    proves_absence: bool = False
    is_incomplete: bool = False
    splits: int = 0
    problems: list[str] = []
    notes: list[str] = []

    def resume(self, audit: bool) -> None:
        """Open a run: what an earlier one left unread, and then what has happened since."""
        unread = any(isinstance(step, Conclude) for step in self.steps) and not audit
        self.steps = [s for s in self.steps if unread and not isinstance(s, Begin | CatchUp)]
        for step in self.steps:
            if isinstance(step, ReadPages):
                step.left_over = True
        # Deletions that were held back are judged again each time.
        self.steps.append(Begin(audit or self.held_back is not None))
        self.problems, self.notes, self.splits = [], [], 0

    def start_reading(self, *, compares: bool) -> None:
        self.reading += 1
        self.first_reading = self.reading
        self.compares = self.proves_absence = compares
        self.is_incomplete = False

    def fail(self, problem: str) -> None:
        """Some of the source went unread, so absence proves nothing."""
        self.proves_absence, self.is_incomplete = False, True
        if problem not in self.problems and len(self.problems) < MOST_REMARKS:
            self.problems.append(problem)

    def remark(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < MOST_REMARKS:
            self.notes.append(note)
