"""Recall: the hits for a question, or an honest "not found"."""

from app.core import limits
from app.core.clock import DayRange
from app.core.recall.hits import HitMaker
from app.core.recall.matching import Matcher
from app.core.recall.question import Question, understand
from app.core.results import Hit, SearchResult
from app.core.search_options import HITS, SearchOptions
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import hooks as tree

SNIPPET_CHARS = {1: 140, 2: 240, 3: 340}
THOROUGH = 3


def search(store: Store, workspace: Workspace | None, query: str, options: SearchOptions | None = None) -> SearchResult:
    """Search the brains that `workspace` reads, or with None every brain."""
    options = options or SearchOptions()
    question = understand(query, store.clock.today())
    strict = options.days != DayRange()
    result = SearchResult(
        found=False,
        intensity=THOROUGH if question.thorough else options.intensity or 2,
        range=options.days if strict else question.days,
        phrase="" if strict else question.phrase,
        undated_query=question.undated,
        words=question.shown_words,
    )
    if workspace and (workspace.muted or not store.registry.read_by(workspace)):
        result.reason = "muted" if workspace.muted else "inactive"
        return result
    brains = [
        w for w in store.registry.searchable(workspace) if not options.own_only or not workspace or w.id == workspace.id
    ]
    result.searched = [brain.path for brain in brains]
    matcher = Matcher(store, brains, question, options)
    result.hits = _hits(store, matcher, question, result.intensity, options)
    if not result.hits and result.intensity < THOROUGH:
        result.intensity = THOROUGH
        result.escalated = True
        result.hits = _hits(store, matcher, question, THOROUGH, options)
    result.found = bool(result.hits)
    result.terms = matcher.marked_terms
    # Over every brain, looking for lost ones costs more than the search; it matters when nothing is found.
    result.problems = store.placement.vanished_brains(brains) if workspace or not result.found else []
    if not result.found:
        result.reason = "not-found"
    return result


def _hits(store: Store, matcher: Matcher, question: Question, level: int, options: SearchOptions) -> list[Hit]:
    matches = matcher.matches(level, min(options.limit or HITS[level], limits.HITS))
    maker = HitMaker(store, matcher.weights, matcher.marked_terms, SNIPPET_CHARS[level])
    hits = [maker.hit(match) for match in matches]
    if notes := [match.item for match in matches if match.item.kind == "note"]:
        if options.submitted and not question.is_only_time:
            tree.record_hits(store, notes)
        for hit, standing in zip((h for h in hits if h.kind == "note"), tree.standings(store, notes), strict=True):
            hit.confidence, hit.archived = standing
    return hits
