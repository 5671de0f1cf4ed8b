"""Results that hold stored content: packs, search hits, timelines, readings and pins."""

from datetime import date, datetime
from typing import Literal

from msgspec import field

from app.core.clock import DayRange
from app.core.errors import Problem
from app.core.records import ActionKind, CheckpointReason, EventKind, ItemKind, Outcome, PinOrigin, Role, TextRange
from app.core.results.base import Result

# Why a search has no hits. "inactive" means that the workspace is not muted, but has no brain to search.
MissReason = Literal["not-found", "muted", "inactive"]

# What joins the parts of a hit's snippet: a prompt to its answer, and both to a later passage on the same subject.
ANSWER_SEPARATOR = " → "
LATER_SEPARATOR = " ⋯ "
# What stands before each kind of action, in a snippet and in a reading.
ACTION_SIGNS = {"command": "$", "edit": "✎", "error": "✗", "commit": "●"}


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
    # Whether its session is starred.
    starred: bool = False


class SessionCard(Result):
    """A session as a list shows it."""

    id: str = field(name="sessionId")
    brain: str
    host: str
    title: str
    end: datetime
    # The ids of its packs, oldest first.
    packs: list[str]
    # Whether the session is archived in its host.
    archived: bool
    starred: bool = False


class Sessions(Result):
    """A list of sessions."""

    sessions: list[SessionCard]


class LabelledSession(Result):
    """A session after it was renamed or starred, or after that was undone."""

    session_id: str
    host: str
    title: str
    starred: bool


class Hit(Result, kw_only=True):
    """A pack, pin or note that a search found."""

    display_only = ("marks", "title_marks", "matches", "message", "card")
    optional = ("package_id", "session_id", "id", "cursor", "confidence", "archived", "starred", "by_meaning", "fix")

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
    starred: bool = False
    # The snippet was chosen for its meaning, and may have none of the question's words.
    by_meaning: bool = False
    # For an error of a command or an edit, whether that passed later in the session.
    fix: Literal["passed", "never-passed"] | None = None
    # The matches in the snippet and in the title.
    marks: list[TextRange] = []
    title_marks: list[TextRange] = []
    # How many of the pack's messages match.
    matches: int = 0
    # The position in the pack of the message that the snippet starts in.
    message: int = 0
    card: PackCard | None = None


class Guess(Hit, kw_only=True):
    """An item that comes near to a question that nothing matches."""

    # The words of the question that the item has, and those that it lacks.
    has: list[str] = []
    lacks: list[str] = []


class SearchResult(Result, kw_only=True):
    """The hits of a search, or the reason why there are none and the guesses that come nearest."""

    display_only = ("phrase", "undated_query", "words", "terms", "searched")
    optional = ("total", "next", "reason", "nearest", "indexing", "problems")

    found: bool
    # How deep the search finally went, from 1 to 3.
    intensity: int
    # Whether the intensity was raised because the search found nothing at first.
    escalated: bool = False
    range: DayRange | None = None
    hits: list[Hit] = []
    # How many hits there are in all, and the cursor for those that follow.
    total: int = 0
    next: str | None = None
    reason: MissReason | None = None
    nearest: list[Guess] = []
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


class ReadAction(Result, kw_only=True):
    """A command, an edit, an error or a commit, between the messages of a reading."""

    optional = ("outcome", "added", "removed")

    # How many of the page's messages come before it.
    after: int = 0
    kind: ActionKind
    time: datetime
    text: str
    outcome: Outcome = ""
    # The lines that an edit added and removed, as far as they are known.
    added: int = 0
    removed: int = 0


class PinPlace(Result):
    """The place in a conversation that a pin came from, as `read` takes it."""

    display_only = ("brain",)

    session_id: str
    package_id: str
    cursor: str
    # The path of the workspace that holds the pack.
    brain: str


class Reading(Result, kw_only=True):
    """One page of the text of a session, pack, pin or note."""

    display_only = ("card", "has_hidden_work")
    optional = ("package_id", "session_id", "host", "id", "starred", "work", "previous_pack", "next_pack", "origin")

    # In a session, the pack in which the page starts.
    package_id: str | None = None
    session_id: str | None = None
    host: str = ""
    id: str | None = None
    title: str
    starred: bool = False
    messages: list[ReadMessage]
    # It is filled only on request. Otherwise `has_hidden_work` tells whether there is any.
    work: list[ReadAction] = []
    has_hidden_work: bool = False
    next: str | None = None
    # When one pack is read: the packs before and after it in its session.
    previous_pack: str | None = None
    next_pack: str | None = None
    card: PackCard | None = None
    # Only a pin has this.
    origin: PinPlace | None = None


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
    # Why only the pack's text is shown, or only some of the events.
    note: str = ""


class PinInfo(Result):
    """A pin as a list shows it."""

    display_only = ("stored_origin",)
    optional = ("origin",)

    id: str
    text: str
    tags: list[str]
    time: datetime
    # The path of the workspace that the pin belongs to.
    brain: str
    # None if the pin came from no conversation that may be shown.
    origin: PinPlace | None = None
    # For a pin that was just removed, so that undoing that brings its origin back too.
    stored_origin: PinOrigin | None = None


class Pins(Result):
    """One page of pins."""

    optional = ("next",)

    pins: list[PinInfo]
    next: str | None = None
