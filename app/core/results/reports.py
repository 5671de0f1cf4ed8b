"""A report of the work done in some days."""

from datetime import date, datetime

from app.core.errors import Problem
from app.core.results.base import Result

# Stands for the name of a model that the log does not give.
UNKNOWN_MODEL = "unknown"


class CommitInfo(Result, gc=False):
    id: str
    subject: str


class ModelTokens(Result):
    """What one model read and wrote. The counts are all None in an entry for calls whose tokens were not logged."""

    display_only = ("hosts",)

    model: str
    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    # In an entry without counts, the ids of the hosts that logged none.
    hosts: list[str] = []

    @property
    def total(self) -> int | None:
        if self.input is None:
            return None
        return self.input + (self.output or 0) + (self.cache_read or 0) + (self.cache_write or 0)


class SessionReport(Result, gc=False):
    """The part of a session that lies in the report's days."""

    display_only = ("active_minutes",)

    session_id: str
    host: str
    title: str
    start: datetime
    end: datetime
    # One line of the assistant's on how it ended. It is empty if no reply tells.
    outcome: str
    # The edited files, relative to the workspace, in the order of their first edit.
    files: list[str]
    commits: list[CommitInfo]
    active_minutes: int


class WorkspaceReport(Result, kw_only=True):
    """The work in one workspace."""

    display_only = ("name", "minutes_by_day", "edits_by_file")

    path: str
    active_minutes: int
    # The most used model first, and entries without counts last.
    tokens: list[ModelTokens]
    # Oldest first.
    sessions: list[SessionReport]
    name: str
    # The active minutes of each day with any event, oldest first. They add up to `active_minutes`.
    minutes_by_day: dict[date, int]
    # How often each file was edited, the most edited first.
    edits_by_file: dict[str, int]


class Report(Result, kw_only=True):
    """The workspaces with any work in the days from `first_day` to `last_day`, the most active first."""

    display_only = ("first_day", "last_day")
    optional = ("indexing", "problems")

    workspaces: list[WorkspaceReport]
    first_day: date
    last_day: date
    # More is still being stored, so the report may be incomplete.
    indexing: bool = False
    # What may have kept work from being stored.
    problems: list[Problem] = []
