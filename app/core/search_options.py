"""How a search is to be made."""

from msgspec import Struct

from app.core.clock import DayRange

# How many hits a search gives by default, at each intensity.
HITS_BY_INTENSITY = {1: 3, 2: 5, 3: 10}


class Asker(Struct):
    """The agent's turn that makes the search. Its own messages are never hits."""

    session: str
    # When the turn began. By default it is the time of the session's latest stored prompt.
    since: int | None = None


class SearchOptions(Struct, kw_only=True):
    """Everything about a search besides its query and its workspace."""

    # Other wordings of the query, in either language.
    also: list[str] = []
    # Nothing outside these days is found. A time phrase in the query is less strict.
    days: DayRange = DayRange()
    # How deep to search, from 1 to 3. A higher intensity gives more hits.
    intensity: int | None = None
    limit: int | None = None
    notes_only: bool = False
    # Search only the workspace's own brain, and not the linked ones.
    own_only: bool = False
    # False while the person is still typing. Notes that are hit then gain no confidence.
    submitted: bool = True
    asker: Asker | None = None
