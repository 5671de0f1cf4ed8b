"""Summaries of the items table, for the status, the timeline and the calendar.

These queries cover very many packs, so each reads only the columns that it needs.
"""

from collections.abc import Sequence

from msgspec import Struct

from app.core.store.catalog.database import LIST, Database
from app.core.store.catalog.items import decode_tags

_PACKS_IN_RANGE = f"FROM items WHERE kind = 'pack' AND brain IN {LIST} AND end >= ? AND start <= ?"
_TOTALS = """
SELECT
    brain,
    count(DISTINCT host || '/' || session) FILTER (WHERE kind = 'pack'),
    count(*) FILTER (WHERE kind = 'pack'),
    sum(messages),
    count(*) FILTER (WHERE kind = 'pin'),
    max(end) FILTER (WHERE kind = 'pack')
FROM items GROUP BY brain
"""


class BrainTotals(Struct):
    """How much one brain holds."""

    sessions: int = 0
    packs: int = 0
    messages: int = 0
    pins: int = 0
    last_active: int | None = None


class PackActivity(Struct, gc=False):
    """A pack as the timeline counts it. Its tags are decoded only on request."""

    brain: str
    id: str
    file: str
    session: str
    start: int
    end: int
    messages: int
    tags_json: str

    @property
    def tags(self) -> list[str]:
        return decode_tags(self.tags_json)


class SessionPack(Struct, gc=False):
    """A pack as the list of sessions needs it."""

    brain: str
    host: str
    session: str
    id: str
    follows: str
    title: str
    starred: int
    start: int
    end: int


class ActivityQueries:
    """Queries over many packs. `times` is a first and a last millisecond, and selects the packs that overlap it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def totals_by_brain(self) -> dict[str, BrainTotals]:
        return {brain: BrainTotals(*totals) for brain, *totals in self._database.rows(_TOTALS)}

    def recently_active_brains(self, limit: int) -> list[str]:
        query = "SELECT brain FROM items WHERE kind = 'pack' GROUP BY brain ORDER BY max(start) DESC LIMIT ?"
        return self._database.column(query, limit)

    def packs(self, brains: Sequence[str], times: tuple[int, int]) -> list[PackActivity]:
        """The packs in these brains and times, oldest first."""
        query = f"SELECT brain, id, file, session, start, end, messages, tags {_PACKS_IN_RANGE} ORDER BY start"
        return [PackActivity(*row) for row in self._database.rows(query, list(brains), *times)]

    def pack_times(self, brains: Sequence[str], times: tuple[int, int]) -> list[tuple[int, int]]:
        """The start and end of each pack."""
        return self._database.rows(f"SELECT start, end {_PACKS_IN_RANGE}", list(brains), *times)

    def pack_tags(self, brains: Sequence[str], times: tuple[int, int]) -> list[str]:
        """Each tag, as many times as there are packs with it."""
        tag_lists = self._database.column(f"SELECT tags {_PACKS_IN_RANGE}", list(brains), *times)
        return [tag for tags in tag_lists for tag in decode_tags(tags)]

    def session_packs(self, brains: Sequence[str]) -> list[SessionPack]:
        """Every pack with its session, oldest first."""
        query = f"""
            SELECT brain, host, session, id, follows, title, starred, start, end FROM items
            WHERE kind = 'pack' AND brain IN {LIST} ORDER BY start
        """
        return [SessionPack(*row) for row in self._database.rows(query, list(brains))]
