"""Recall: the hits for a question, or an honest "not found"."""

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import Problem
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recall.hits import HitMaker
from app.core.recall.matching import Matcher
from app.core.recall.options import SearchOptions
from app.core.recall.question import Question, understand
from app.core.results import Hit, SearchResult
from app.core.status import vanished_brains
from app.core.store.workspaces import Workspace
from app.core.tree import hooks as tree

HITS = {1: 3, 2: 5, 3: 10}
SNIPPET_CHARS = {1: 140, 2: 240, 3: 340}
THOROUGH = 3


def search(
    memory: Memory, workspace: Workspace | None, query: str, options: SearchOptions | None = None
) -> SearchResult:
    """Search the brains that `workspace` reads, or with None every brain."""
    options = options or SearchOptions()
    question = understand(query, memory.clock.today())
    strict = options.days != DayRange()
    result = SearchResult(
        found=False,
        intensity=THOROUGH if question.thorough else options.intensity or 2,
        range=options.days if strict else question.days,
        phrase="" if strict else question.phrase,
        undated_query=question.undated,
        words=question.shown_words,
    )
    if workspace and (workspace.muted or not memory.registry.read_by(workspace)):
        result.reason = "muted" if workspace.muted else "inactive"
        return result
    brains = [w for w in memory.searchable(workspace) if not options.own_only or not workspace or w.id == workspace.id]
    matcher = Matcher(memory, brains, question, options)
    result.hits = _hits(memory, matcher, question, result.intensity, options)
    if not result.hits and result.intensity < THOROUGH:
        result.intensity = THOROUGH
        result.escalated = True
        result.hits = _hits(memory, matcher, question, THOROUGH, options)
    result.found = bool(result.hits)
    result.terms = matcher.marked_terms
    # Over every brain, looking for lost ones costs more than the search; it matters when nothing is found.
    result.problems = vanished_brains(memory, brains) if workspace or not result.found else []
    if not result.found:
        result.reason = "not-found"
        if not memory.settings.recording:
            started = _("Recording has not been started."), _("Run `memory-calendar sync`, or open the window.")
            result.problems.append(Problem(str(memory.folders.config), *started))
    return result


def _hits(memory: Memory, matcher: Matcher, question: Question, level: int, options: SearchOptions) -> list[Hit]:
    matches = matcher.matches(level, min(options.limit or HITS[level], limits.HITS))
    maker = HitMaker(memory, matcher.weights, matcher.marked_terms, SNIPPET_CHARS[level])
    hits = [maker.hit(match) for match in matches]
    if notes := [match.item for match in matches if match.item.kind == "note"]:
        if options.submitted and not question.is_only_time:
            tree.record_hits(memory, notes)
        for hit, standing in zip((h for h in hits if h.kind == "note"), tree.standings(memory, notes), strict=True):
            hit.confidence, hit.archived = standing
    return hits
