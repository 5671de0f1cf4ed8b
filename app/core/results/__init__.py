"""What the core's operations return. All three fronts show these; `as_json` gives the documented JSON."""

import json
from datetime import date, datetime
from typing import Any, ClassVar, Literal

from msgspec import Struct

from app.core.clock import DayRange
from app.core.errors import Problem
from app.core.records import CheckpointReason, EventKind, ItemKind, Role, TextRange

MissReason = Literal["not-found", "muted", "inactive"]

# What joins the parts of a hit's snippet: a prompt to its answer, and both to a later passage on the same subject.
ANSWERED = " → "
LATER = " ⋯ "


class Result(Struct, rename="camel"):
    display_only: ClassVar[tuple[str, ...]] = ()
    """Fields for the window and the terminal that the JSON leaves out."""
    optional: ClassVar[tuple[str, ...]] = ()
    """Fields that the JSON leaves out when they are empty."""


class CheckpointInfo(Result):
    session_id: str
    time: datetime
    reason: CheckpointReason
    package_id: str
    brain: str


class Checkpoints(Result):
    checkpoints: list[CheckpointInfo]


class PackCard(Result):
    """A pack as a list shows it."""

    id: str
    brain: str
    session_id: str
    host: str
    title: str
    preview: str
    start: datetime
    end: datetime
    messages: int
    tags: list[str]
    checkpoints: list[CheckpointInfo]


class SessionCard(Result):
    id: str
    brain: str
    host: str
    title: str
    end: datetime
    packs: list[str]
    """Oldest first."""
    archived: bool
    """Archived in the host."""


class Hit(Result, kw_only=True):
    display_only = ("marks", "title_marks", "matches", "message", "card")
    optional = ("package_id", "session_id", "id", "cursor", "confidence", "archived")

    kind: ItemKind
    package_id: str | None = None
    session_id: str | None = None
    id: str | None = None
    brain: str
    time: datetime
    title: str
    snippet: str
    cursor: str | None = None
    confidence: float | None = None
    archived: bool = False
    marks: list[TextRange] = []
    title_marks: list[TextRange] = []
    matches: int = 0
    """How many of the pack's messages match."""
    message: int = 0
    """The position in the pack of the message that the snippet starts in."""
    card: PackCard | None = None


class SearchResult(Result, kw_only=True):
    display_only = ("phrase", "undated_query", "words", "terms", "searched")
    optional = ("reason", "indexing", "problems")

    found: bool
    intensity: int
    escalated: bool = False
    range: DayRange | None = None
    hits: list[Hit] = []
    reason: MissReason | None = None
    indexing: bool = False
    """More is still being stored, so a later search may find more."""
    problems: list[Problem] = []
    phrase: str = ""
    """The time phrase that gave `range`, as typed."""
    undated_query: str = ""
    """The query without that phrase."""
    words: list[str] = []
    """The words that carry the question."""
    terms: frozenset[str] = frozenset()
    """For `app.core.text.marks.find_marks`."""
    searched: list[str] = []
    """The paths of the workspaces whose brains were searched."""


class Period(Result):
    start: date
    sessions: int
    messages: int
    tags: list[str]
    packs: list[str]


class Timeline(Result):
    display_only = ("problems",)
    optional = ("next", "indexing")

    periods: list[Period]
    next: str | None = None
    indexing: bool = False
    problems: list[Problem] = []
    """What may explain an empty timeline."""


class ReadMessage(Result):
    role: Role | Literal["pin", "note"]
    time: datetime
    text: str


class Reading(Result, kw_only=True):
    display_only = ("card",)
    optional = ("package_id", "session_id", "id")

    package_id: str | None = None
    session_id: str | None = None
    id: str | None = None
    title: str
    messages: list[ReadMessage]
    next: str | None = None
    card: PackCard | None = None


class ExpandedEvent(Result):
    display_only = ("call_id", "summary")
    optional = ("name",)

    kind: EventKind
    time: datetime
    text: str
    name: str = ""
    """The tool, for a call or its result."""
    call_id: str = ""
    """Pairs a tool call with its result."""
    summary: str = ""
    """A tool call in one line: its command or path."""


class Expansion(Result):
    optional = ("note",)

    source: Literal["log", "archive", "pack"]
    events: list[ExpandedEvent]
    next: str | None = None
    note: str = ""
    """Why only the pack's text is shown."""


class PinInfo(Result):
    id: str
    text: str
    tags: list[str]
    time: datetime
    brain: str


class Pins(Result):
    optional = ("next",)

    pins: list[PinInfo]
    next: str | None = None


class WorkspaceStatus(Result):
    path: str
    name: str
    muted: bool
    brains: list[str]
    """The workspaces whose brains this one reads, itself included while it has its own link."""
    sessions: int
    packs: int
    messages: int
    pins: int
    bytes: int
    folder: str
    """Where its brain is."""
    last_active: datetime | None
    offered_links: list[str] = []
    """Brains that the old plugin let it read. Linking or unlinking one answers the offer."""


class LinkedBrain(Result):
    path: str
    own: bool
    muted: bool
    packs: int


class LinkedBrains(Result):
    """The brains that one workspace reads."""

    display_only = ("path",)

    path: str
    brains: list[LinkedBrain]
    offered_links: list[str]


class BrainCondition(Result):
    """What the Brains page shows about one brain besides its status."""

    path: str
    keeps_raw_archive: bool
    has_vanished: bool
    # Git tracks it, and the person has not accepted it.
    awaits_trust: bool


class WorkspaceName(Result):
    path: str
    name: str


class Status(Result):
    workspaces: list[WorkspaceStatus]
    problems: list[Problem]
    recording: bool
    """Whether the person has agreed to recording."""


class FoundWorkspace(Result):
    """A workspace seen in the logs, before anything is written."""

    path: str
    name: str
    folder: str
    """Where its brain is or will be."""
    hosts: list[str]
    sessions: int
    skipped: bool


class Progress(Result):
    """Bytes of logs and packs."""

    done: int
    total: int


class SyncReport(Result):
    display_only = ("changed", "checkpoints")
    optional = ("indexing",)

    sessions: int = 0
    messages: int = 0
    problems: list[Problem] = []
    indexing: bool = False
    """Time ran out before everything was stored."""
    changed: set[str] = set()
    """The paths of the workspaces whose memory changed."""
    checkpoints: list[CheckpointInfo] = []
    """From `follow` only: fresh checkpoints that are on disk, whichever process made them."""


def as_plain(value: Any) -> Any:
    """`value` as the lists, dictionaries and scalars of the documented JSON."""
    if isinstance(value, Struct):
        hidden = getattr(value, "display_only", ())
        optional = getattr(value, "optional", ())
        fields = zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True)
        return {
            key: as_plain(getattr(value, name))
            for name, key in fields
            if name not in hidden and (name not in optional or getattr(value, name))
        }
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return value.isoformat() if isinstance(value, date) else value


def as_json(value: Any) -> str:
    return json.dumps(as_plain(value), ensure_ascii=False, separators=(",", ":"))
