"""What the lake records about itself. These classes are its stored format."""

from datetime import date, datetime
from enum import StrEnum
from pathlib import PurePath

from msgspec import Struct

from stdm.catalog import Layer
from stdm.common.stored import Document
from stdm.home.settings import Input

UNDATED = "undated"
ASIDE = "aside"


class Part(Struct, frozen=True, omit_defaults=True):
    """One Parquet file. It is never edited."""

    table: str
    day: str
    """The UTC date of its rows' event time, `UNDATED`, or `ASIDE` for unreadable rows."""
    path: str
    """Relative to the lake."""
    rows: int
    bytes: int
    extraction: int
    """The version of the extraction that wrote its text-free columns."""
    landed_on: date
    newest: datetime | None = None
    """The latest event time in it."""
    first_batch: int = 0
    batch: int = 0
    """Its rows were admitted from `first_batch` to `batch`; 0 while they are pending."""
    has_text: bool = True
    promoted: tuple[str, ...] = ()
    """The variables whose values the extraction took."""
    is_traced: bool = False
    """Its rows come from trace files. Those never share a file with the org's."""
    impossible_rows: int = 0
    """How many of its rows came with a time that cannot be true."""


class Loss(Struct, frozen=True):
    """An admitted file that is missing or unreadable, and how far the lake was when that showed."""

    part: Part
    after_batch: int
    after_delivery: int


class Status(StrEnum):
    PENDING = "pending"
    PASSED = "passed"
    HELD = "held"
    ADMITTED = "admitted"
    REPLACED = "replaced"
    DISCARDED = "discarded"


class Source(Struct, omit_defaults=True):
    """One file, or one pulled window, of a delivery."""

    name: str
    origin: str = ""
    """The file on disk that it came from, which may be an archive. Relative when in the inbox.
    For a pulled window, `org:<table>/<day>`."""
    stamp: str = ""
    """The size and modification time of that file, or the org's counts for that window."""
    number: int = 0
    """Its rows' `_source`."""
    day: str | None = None
    """For a pulled window, its UTC date or `UNDATED`."""
    table: str | None = None
    layer: Layer = Layer.DMO
    headers: dict[str, str] = {}
    """The catalog columns that it has, each with its header there."""
    rows: int = 0
    newest: datetime | None = None
    new_rows: int = 0
    outdated_rows: int = 0
    """Rows left out because they repeat a version that was since corrected."""
    set_aside: int = 0
    cut_cells: int = 0
    refusal: str | None = None
    skipped: str | None = None
    parts: list[Part] = []
    """Its pending files. Admission moves them to the manifest's own list. Those of a refused
    source are never admitted: they hold what could be read, to know its rows by."""
    days: list[str] = []
    """For a refused file with no readable row, the days of the export that it came in."""
    beginning: str = ""
    """For the same, its size and checksum: a file that was cut is the start of the whole one."""
    continues: list[str] = []
    """The `beginning` of each held file that this one starts with."""
    outcome: Status | None = None
    """Replaced or discarded, while its delivery is held for other sources."""
    is_file_gone: bool = False
    """Another export was admitted under its name, or the home was restored without its inbox."""

    @property
    def is_current(self) -> bool:
        """Whether its origin still stands for it."""
        return not (self.outcome or self.is_file_gone)

    @property
    def is_in_inbox(self) -> bool:
        return self.origin.startswith("inbox/")

    @property
    def is_given_by_path(self) -> bool:
        return PurePath(self.origin).is_absolute()


class Verdict(StrEnum):
    PASSED = "passed"
    NOT_CHECKED = "not checked"
    WARNED = "warned"
    BLOCKED = "blocked"


class Check(Struct, frozen=True, omit_defaults=True):
    """What one rule of the guard found in one table. It holds names and counts, never a cell."""

    rule: str
    table: str | None
    verdict: Verdict
    column: str | None = None
    odd_rows: int = 0
    rows: int = 0
    message: str = ""


class Delivery(Document, kw_only=True):
    """What one run brought. It is admitted whole or held whole."""

    number: int
    landed_at: datetime
    sources: list[Source]
    status: Status = Status.PENDING
    checks: list[Check] = []
    days: list[str] = []
    """The UTC dates of its rows when it was judged."""
    pulled: tuple[datetime, datetime] | None = None
    """For a pull, the period to compare with the org's DLOs."""
    rows_processed: int = 0
    """What the org counted, and bills, for the pull's queries."""
    overwrites: bool = False
    """Its rows win even where they repeat a version that was since corrected."""

    @property
    def waiting(self) -> list[Source]:
        """The sources that a held delivery is still held for."""
        return [source for source in self.sources if not source.skipped and not source.outcome]

    @property
    def parts(self) -> list[Part]:
        return [part for source in self.sources for part in source.parts]

    def messages(self, verdict: Verdict) -> list[str]:
        return [check.message for check in self.checks if check.verdict is verdict]


class Manifest(Document, kw_only=True):
    hash_key: str
    """Keys the hashes that stand in for text, so that a guess at a value cannot be tried."""
    parts: list[Part] = []
    losses: list[Loss] = []
    batches: list[str] = []
    """A random token for each change of content. A warehouse names the last that it holds."""
    open_deliveries: list[Delivery] = []
    """Pending, passed or held. A settled delivery moves to its own file in `deliveries/`."""
    delivery_count: int = 0
    source_count: int = 0
    """Numbers each landed file. Of two conflicting values, the higher number's wins."""
    input_settings: Input | None = None
    """The `[input]` settings that files were last read under."""
    input_changed_after: int = 0
    """The number of the last source that was read under other ones."""
    rewritten_traces: list[str] = []
    """A digest of each trace that another of its turn replaced. Its rows are no longer stored."""
    forgotten_revision: int = 0
    """The revision of the forgotten ids that the files are free of."""
    has_checked_times: bool = False
    """The admitted files are free of times that cannot be true. Those of 0.1.0 may have some."""
    inbox: dict[str, str] = {}
    """The stamp of each inbox file and pulled window that needs no second look, by origin."""

    @property
    def held(self) -> list[Delivery]:
        return [each for each in self.open_deliveries if each.status is Status.HELD]

    @property
    def pending_parts(self) -> list[Part]:
        """The files that the guard has yet to judge."""
        pending = (each for each in self.open_deliveries if each.status is Status.PENDING)
        return [part for delivery in pending for part in delivery.parts]
