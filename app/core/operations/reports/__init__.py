"""Reports of the work done: conversations, active time, files, commits and tokens, by workspace.

`periods` tells which days are meant, `gathering` puts the report together from the catalog's summary of each pack, with
`active_time` and `tokens`, and `markdown` writes it out for people.
"""

from app.core.clock import DayRange
from app.core.operations.access import Access, Requester
from app.core.operations.memory import Memory
from app.core.operations.reports.gathering import gather
from app.core.operations.reports.periods import default_days
from app.core.results.reports import Report


def report(memory: Memory, requester: Requester, days: DayRange) -> Report:
    """What was done in `days`. If both their ends are open, they are the last seven."""
    if days == DayRange():
        days = default_days(memory.clock.today())

    def read(access: Access) -> Report:
        result = gather(memory.store, access.reported(), days)
        result.indexing = access.is_indexing
        result.problems = list(access.problems())
        return result

    return memory.read(requester, read)
