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
    """The base of all results. Its fields have camelCase names in the JSON."""

    # Fields for the window and the terminal that the JSON leaves out.
    display_only: ClassVar[tuple[str, ...]] = ()
    # Fields that the JSON leaves out when they are empty.
    optional: ClassVar[tuple[str, ...]] = ()


class CheckpointInfo(Result):
    """A checkpoint as a list shows it."""

    session_id: str
    time: datetime
    reason: CheckpointReason
    # The id of the pack that holds it.
    package_id: str
    brain: str


class Checkpoints(Result):
    """A list of checkpoints."""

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
    """A session as a list shows it."""

    id: str
    brain: str
    host: str
    title: str
    end: datetime
    # The ids of its packs, oldest first.
    packs: list[str]
    # Whether the session is archived in its host.
    archived: bool


class Hit(Result, kw_only=True):
    """A pack, pin or note that a search found."""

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
    # The matches in the snippet and in the title.
    marks: list[TextRange] = []
    title_marks: list[TextRange] = []
    # How many of the pack's messages match.
    matches: int = 0
    # The position in the pack of the message that the snippet starts in.
    message: int = 0
    card: PackCard | None = None


class SearchResult(Result, kw_only=True):
    """The hits of a search, or the reason why there are none."""

    display_only = ("phrase", "undated_query", "words", "terms", "searched")
    optional = ("reason", "indexing", "problems")

    found: bool
    intensity: int
    escalated: bool = False
    range: DayRange | None = None
    hits: list[Hit] = []
    reason: MissReason | None = None
    # More is still being stored, so a later search may find more.
    indexing: bool = False
    problems: list[Problem] = []
    # The time phrase that gave `range`, as typed.
    phrase: str = ""
    # The query without that phrase.
    undated_query: str = ""
    # The words that carry the question.
    words: list[str] = []
    # The terms to highlight, for `app.core.text.marks.find_marks`.
    terms: frozenset[str] = frozenset()
    # The paths of the workspaces whose brains were searched.
    searched: list[str] = []


class Period(Result):
    """What was stored in one day, week or month."""

    start: date
    sessions: int
    messages: int
    tags: list[str]
    packs: list[str]


class Timeline(Result):
    """One page of periods. `next` is the cursor for the following page."""

    display_only = ("problems",)
    optional = ("next", "indexing")

    periods: list[Period]
    next: str | None = None
    indexing: bool = False
    # What may explain an empty timeline.
    problems: list[Problem] = []


class ReadMessage(Result):
    """A message of a pack, or the text of a pin or note."""

    role: Role | Literal["pin", "note"]
    time: datetime
    text: str


class Reading(Result, kw_only=True):
    """One page of the text of a pack, pin or note."""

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
    """One event behind a pack, such as a message, reasoning or a tool call."""

    display_only = ("call_id", "summary")
    optional = ("name",)

    kind: EventKind
    time: datetime
    text: str
    # The tool, for a call or its result.
    name: str = ""
    # Pairs a tool call with its result.
    call_id: str = ""
    # A tool call in one line: its command or path.
    summary: str = ""


class Expansion(Result):
    """One page of the events behind a pack, and where they were read from."""

    optional = ("note",)

    source: Literal["log", "archive", "pack"]
    events: list[ExpandedEvent]
    next: str | None = None
    # Why only the pack's text is shown.
    note: str = ""


class PinInfo(Result):
    """A pin as a list shows it."""

    id: str
    text: str
    tags: list[str]
    time: datetime
    brain: str


class Pins(Result):
    """One page of pins."""

    optional = ("next",)

    pins: list[PinInfo]
    next: str | None = None


class WorkspaceStatus(Result):
    """A workspace's links, and how much its brain holds."""

    path: str
    name: str
    muted: bool
    # The workspaces whose brains this one reads, itself included while it has its own link.
    brains: list[str]
    sessions: int
    packs: int
    messages: int
    pins: int
    bytes: int
    # Where its brain is.
    folder: str
    last_active: datetime | None
    # Brains that the old plugin let it read. Linking or unlinking one answers the offer.
    offered_links: list[str] = []


class LinkedBrain(Result):
    """A brain that a workspace reads."""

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
    """A workspace as a menu shows it."""

    path: str
    name: str


class Status(Result):
    """The state of the workspaces, and what needs attention."""

    workspaces: list[WorkspaceStatus]
    problems: list[Problem]
    # Whether the person has agreed to recording.
    recording: bool


class FoundWorkspace(Result):
    """A workspace seen in the logs, before anything is written."""

    path: str
    name: str
    # Where its brain is or will be.
    folder: str
    hosts: list[str]
    sessions: int
    skipped: bool


class Progress(Result):
    """How far a long operation has come, in bytes of logs and packs."""

    done: int
    total: int


class SyncReport(Result):
    """What a sync has stored."""

    display_only = ("changed", "checkpoints")
    optional = ("indexing",)

    sessions: int = 0
    messages: int = 0
    problems: list[Problem] = []
    # Time ran out before everything was stored.
    indexing: bool = False
    # The paths of the workspaces whose memory changed.
    changed: set[str] = set()
    # From `follow` only: fresh checkpoints that are on disk, whichever process made them.
    checkpoints: list[CheckpointInfo] = []


def as_plain(value: Any) -> Any:
    """`value` as the lists, dictionaries and scalars of the documented JSON."""
    if isinstance(value, Struct):
        return _struct_as_plain(value)
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, date):
        return value.isoformat()
    return value


def _struct_as_plain(struct: Struct) -> dict[str, Any]:
    display_only = getattr(struct, "display_only", ())
    optional = getattr(struct, "optional", ())
    plain = {}
    for name, json_key in zip(struct.__struct_fields__, struct.__struct_encode_fields__, strict=True):
        if name in display_only:
            continue
        value = getattr(struct, name)
        if value or name not in optional:
            plain[json_key] = as_plain(value)
    return plain


def as_json(value: Any) -> str:
    """`value` as the documented JSON, on one line."""
    return json.dumps(as_plain(value), ensure_ascii=False, separators=(",", ":"))
