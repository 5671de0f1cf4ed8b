"""Searching memory."""

from msgspec.structs import replace

from app.core.errors import Problem
from app.core.i18n import _
from app.core.operations.access import Access, Requester
from app.core.operations.memory import Memory
from app.core.recall import search as recall
from app.core.results import SearchResult
from app.core.search_options import SearchOptions


def search(memory: Memory, requester: Requester, query: str, options: SearchOptions | None = None) -> SearchResult:
    """The hits for a question, or the reason why there are none."""
    return memory.read(requester, lambda access: _search(memory, access, query, options or SearchOptions()))


def _search(memory: Memory, access: Access, query: str, options: SearchOptions) -> SearchResult:
    options = replace(options, asker=options.asker or access.asker())
    result = recall.search(memory.store, access.workspace, query, options)
    if result.reason in ("muted", "inactive"):
        return result
    result.indexing = access.is_indexing
    # Notes do not depend on recording, so a miss among them should not advise starting it.
    if not result.found and not memory.settings.recording and not options.notes_only:
        reason = _("Recording has not been started.")
        remedy = _("Run `memory-calendar sync`, or open the window.")
        result.problems.append(Problem(str(memory.folders.config), reason, remedy))
    result.problems = list(dict.fromkeys(result.problems + access.problems()))
    return result
