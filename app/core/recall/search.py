"""The entry to a search: it gives the hits for a query, or an honest "not found"."""

from app.core import limits
from app.core.clock import DayRange
from app.core.recall.hits import HitBuilder
from app.core.recall.pipeline import THOROUGH_INTENSITY, Findings, Pipeline
from app.core.recall.question import Question, understand
from app.core.results import Hit, SearchResult
from app.core.search_options import HITS_BY_INTENSITY, SearchOptions
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace
from app.core.tree import hooks as tree

DEFAULT_INTENSITY = 2
# The length of a snippet at each intensity.
SNIPPET_CHARS = {1: 140, 2: 240, 3: 340}


def search(store: Store, workspace: Workspace | None, query: str, options: SearchOptions | None = None) -> SearchResult:
    """Search the brains that `workspace` reads, or every brain if it is None."""
    options = options or SearchOptions()
    question = understand(query, store.clock.today())
    result = _empty_result(question, options)
    if workspace and (workspace.muted or not store.registry.read_by(workspace)):
        result.reason = "muted" if workspace.muted else "inactive"
        return result

    workspaces = _searched_workspaces(store.registry, workspace, options)
    result.searched = [searched.path for searched in workspaces]
    pipeline = Pipeline(store, workspaces, question, options)
    findings = pipeline.run(result.intensity, _hit_limit(result.intensity, options))
    if not findings.matches and result.intensity < THOROUGH_INTENSITY:
        result.intensity = THOROUGH_INTENSITY
        result.escalated = True
        # Quotations must match exactly, so a second run would find nothing more.
        if not question.quotations:
            findings = pipeline.run(result.intensity, _hit_limit(result.intensity, options))

    is_use_of_notes = options.submitted and not question.is_only_time
    result.hits = _present(store, findings, result.intensity, record_note_hits=is_use_of_notes)
    result.terms = findings.highlighted_terms
    result.found = bool(result.hits)
    if not result.found:
        result.reason = "not-found"
    # Checking all brains for vanished ones costs more than the search, so that is done only when nothing is found.
    if workspace or not result.found:
        result.problems = store.placement.vanished_brains(workspaces)
    if notes := [match.item for match in findings.matches if match.item.kind == "note"]:
        result.problems += tree.problems_about(store, notes)
    result.problems += pipeline.problems()
    return result


def _empty_result(question: Question, options: SearchOptions) -> SearchResult:
    """A result without hits, which says how the query was understood."""
    requested_intensity = options.intensity or DEFAULT_INTENSITY
    has_strict_days = options.days != DayRange()
    return SearchResult(
        found=False,
        intensity=THOROUGH_INTENSITY if question.thorough else requested_intensity,
        range=options.days if has_strict_days else question.days,
        phrase="" if has_strict_days else question.time_phrase,
        undated_query=question.undated_query,
        words=question.display_words,
    )


def _searched_workspaces(registry: Registry, workspace: Workspace | None, options: SearchOptions) -> list[Workspace]:
    searchable = registry.searchable(workspace)
    if workspace and options.own_only:
        return [other for other in searchable if other.id == workspace.id]
    return searchable


def _hit_limit(intensity: int, options: SearchOptions) -> int:
    return min(options.limit or HITS_BY_INTENSITY[intensity], limits.MAX_HITS)


def _present(store: Store, findings: Findings, intensity: int, *, record_note_hits: bool) -> list[Hit]:
    """Turn the matches into hits. A note's confidence is read after its hit is recorded, so it includes that hit."""
    builder = HitBuilder(store, findings.snippet_weights, findings.highlighted_terms, SNIPPET_CHARS[intensity])
    hits = [builder.build(match) for match in findings.matches]
    notes = [match.item for match in findings.matches if match.item.kind == "note"]
    if not notes:
        return hits
    if record_note_hits:
        tree.record_hits(store, notes)
    note_hits = [hit for hit in hits if hit.kind == "note"]
    for hit, (confidence, archived) in zip(note_hits, tree.standings(store, notes), strict=True):
        hit.confidence = confidence
        hit.archived = archived
    return hits
