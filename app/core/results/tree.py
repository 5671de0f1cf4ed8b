"""The memory tree's notes and issues, as operations return and take them."""

from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from app.core.clock import LAST_DAY
from app.core.errors import Problem
from app.core.i18n import pgettext
from app.core.results.base import Result

PRIORITIES = ("P0", "P1", "P2")
# The TTL that a note gets from its priority.
DEFAULT_TTLS = {"P0": "never", "P1": "90d", "P2": "30d"}
# The types of note, each with the priority that it gets by default.
TYPES = {"rule": "P1", "lesson": "P1", "knowledge": "P2", "tool": "P2", "decision": "P2", "summary": "P2"}

# Confidence never falls below MIN_CONFIDENCE. A note is green from GREEN up, and yellow from YELLOW up.
MIN_CONFIDENCE = 0.05
YELLOW = 0.5
GREEN = 0.8

# A note's stage, from the highest confidence to the lowest. It is "soil" when archived or due to be archived.
Stage = Literal["green", "yellow", "withered", "soil"]
NoteEventKind = Literal["seen", "edit", "move", "gone", "adopt", "hit", "use", "confirm", "restore"]
IssueStatus = Literal["open", "in-progress", "closed"]


def bounded_confidence(value: float) -> float:
    """`value` within the range of a confidence, rounded to three places."""
    return round(min(max(value, MIN_CONFIDENCE), 1.0), 3)


class Standing(Struct):
    """A note's confidence just after an event. Until the next event, its confidence on any day follows from this."""

    value: float
    day: date
    event: NoteEventKind = "seen"
    # The days that pass before confidence starts to fall.
    grace: int = 0
    # The confidence lost on each day after those.
    rate: float = 0.0
    # An adopted Memory-Like-A-Tree setup had archived the note, but left its text in its file.
    shelved: bool = False

    def on(self, day: date) -> float:
        """The confidence on `day`, if no event comes before then."""
        days_of_decay = max((day - self.day).days - self.grace, 0)
        return bounded_confidence(self.value - self.rate * days_of_decay)

    def first_day_below(self, threshold: float) -> date | None:
        """The first day on which the confidence is below `threshold`.

        It is None for a note that does not decay, even if that is below the threshold already.
        """
        if not self.rate or threshold <= MIN_CONFIDENCE:
            return None
        if self.value < threshold:
            return self.day
        estimated_days = self.grace + int((self.value - threshold) / self.rate)
        if estimated_days >= (LAST_DAY - self.day).days:
            return None
        day = self.day + timedelta(days=estimated_days)
        while self.on(day) >= threshold:  # rounding may keep it at the threshold a little longer
            day += timedelta(days=1)
        return day


class NoteInfo(Result, kw_only=True):
    """A note with its current confidence and stage."""

    display_only = ("text", "tags", "steps", "has_default_ttl")
    optional = ("type", "pack", "archive_on")

    id: str
    title: str
    priority: str | None
    # How long it may go unused before it starts to lose confidence, such as "90d".
    ttl: str | None
    # Relative to the workspace.
    file: str
    confidence: float
    stage: Stage
    archived: bool
    brain: str
    type: str = ""
    # The id of the pack that the note was taken from.
    pack: str = ""
    # The first day on which the note is due to be archived, if nobody uses it.
    archive_on: date | None = None
    text: str = ""
    tags: list[str] = []
    # The note's standing after each of its events, oldest first.
    steps: list[Standing] = []
    # Whether `ttl` is only a default, which changes with the priority.
    has_default_ttl: bool = False


class Notes(Result):
    """A list of notes, and any problems with their files."""

    optional = ("problems",)

    notes: list[NoteInfo]
    problems: list[Problem] = []


class TreeState(Struct):
    """A workspace that has a tree."""

    path: str
    # False while the workspace is muted, or unlinked from its own brain.
    writable: bool
    # Changes with anything that a list of its notes shows.
    version: object


class Draft(Struct):
    """The parts of a note that a person can edit."""

    title: str
    priority: str
    ttl: str
    text: str


class Sedimented(Result):
    """The result of sedimenting, which is saving a text as a note in `MEMORY.md`."""

    optional = ("strengthened",)

    id: str
    # The text was a note already, and that note gained confidence.
    strengthened: bool = False


class Cleanup(Result):
    """What a cleanup has archived, and what it had to leave."""

    display_only = ("titles",)
    optional = ("problems",)

    # The ids of the notes that were archived, and their titles in the same order.
    archived: list[str]
    titles: list[str]
    # A problem for each faded note that stays in its file because its end is unclear.
    problems: list[Problem] = []


class IssueInfo(Result):
    """An issue as a list shows it."""

    optional = ("body", "priority", "labels", "assignee", "resolution", "note")

    id: int
    title: str
    status: IssueStatus
    brain: str
    body: str
    priority: str
    labels: list[str]
    assignee: str
    resolution: str
    # The id of the note that holds what was learnt from the issue.
    note: str


class Issues(Result):
    """A list of issues, and any problems with their files."""

    optional = ("problems",)

    issues: list[IssueInfo]
    problems: list[Problem] = []


def stage_names() -> dict[Stage, str]:
    """The translated name of each stage."""
    return {
        "green": pgettext("stage", "Green"),
        "yellow": pgettext("stage", "Yellow"),
        "withered": pgettext("stage", "Withered"),
        "soil": pgettext("stage", "Soil"),
    }


def status_names() -> dict[IssueStatus, str]:
    """The translated name of each status of an issue."""
    return {
        "open": pgettext("issue", "Open"),
        "in-progress": pgettext("issue", "In progress"),
        "closed": pgettext("issue", "Closed"),
    }
