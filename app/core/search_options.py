"""How a search is to be made."""

from msgspec import Struct

from app.core.clock import DayRange

# How many hits a search gives by default, at each intensity.
HITS = {1: 3, 2: 5, 3: 10}


class Asker(Struct):
    """The turn that asks, which is never a hit."""

    session: str
    since: int | None = None
    """When the turn began; by default, at the session's latest stored prompt."""


class SearchOptions(Struct, kw_only=True):
    days: DayRange = DayRange()
    """Strict, unlike a time phrase in the query."""
    intensity: int | None = None
    limit: int | None = None
    notes_only: bool = False
    own_only: bool = False
    submitted: bool = True
    """False while the person is still typing: notes gain nothing from being hit."""
    asker: Asker | None = None
