"""How a search is to be made."""

from typing import Literal

from msgspec import Struct

from app.core.clock import DayRange
from app.core.records import Role

# The parts of a conversation that a search can be confined to. Commits count as commands.
Part = Literal["talk", "commands", "errors", "edits"]
Order = Literal["best", "time"]

# How many hits a search gives by default, at each intensity.
HITS_BY_INTENSITY = {1: 3, 2: 5, 3: 10}


class Asker(Struct):
    """The agent's turn that makes the search. Its own messages are never hits."""

    session: str
    # When the turn began. By default it is the time of the session's latest stored prompt.
    since: int | None = None


class Filters(Struct, frozen=True, kw_only=True):
    """Strict limits on what is found. With any of them, pins and notes are not, and the query may be empty."""

    host: str = ""
    role: Role | None = None
    part: Part | None = None
    # Only sessions that edited this file, or a file in this folder.
    file: str = ""

    def __bool__(self) -> bool:
        return bool(self.host or self.role or self.part or self.file)


class SearchOptions(Struct, kw_only=True):
    """Everything about a search besides its query and its workspace."""

    # Other wordings of the query, in either language.
    also: list[str] = []
    # Nothing outside these days is found. A time phrase in the query is less strict.
    days: DayRange = DayRange()
    filters: Filters = Filters()
    order: Order = "best"
    # How deep to search, from 1 to 3. A higher intensity gives more hits.
    intensity: int | None = None
    limit: int | None = None
    # The `next` of an earlier answer.
    cursor: str = ""
    notes_only: bool = False
    # Search only the workspace's own brain, and not the linked ones.
    own_only: bool = False
    # False while the person is still typing. Notes that are hit then gain no confidence.
    submitted: bool = True
    asker: Asker | None = None
