"""The entry to a search: it gives the hits for a query, or an honest "not found" with the nearest guesses."""

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import UserError
from app.core.hosts import HOST_LABELS
from app.core.i18n import _
from app.core.recall import listing
from app.core.recall.corpus import Corpus
from app.core.recall.hits import HitBuilder
from app.core.recall.matches import Match
from app.core.recall.pipeline import THOROUGH_INTENSITY, Pipeline
from app.core.recall.question.parsing import Question, understand
from app.core.results import Hit, SearchResult
from app.core.search_options import HITS_BY_INTENSITY, Filters, SearchOptions
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace
from app.core.text.terms import terms_of
from app.core.tree import hooks as tree

DEFAULT_INTENSITY = 2
# How much of a wrong argument an error repeats.
MAX_QUOTED_CHARS = 60
# The length of a snippet at each intensity.
SNIPPET_CHARS = {1: 140, 2: 240, 3: 340}


def search(store: Store, workspace: Workspace | None, query: str, options: SearchOptions | None = None) -> SearchResult:
    """Search the brains that `workspace` reads, or every brain if it is None."""
    options = options or SearchOptions()
    _check_filters(options.filters)
    question = Question() if options.filters and not query.strip() else understand(query, store.clock.today())
    result = _empty_result(question, options)
    if workspace and (workspace.muted or not store.registry.read_by(workspace)):
        result.reason = "muted" if workspace.muted else "inactive"
        return result

    workspaces = _searched_workspaces(store.registry, workspace, options)
    result.searched = [searched.path for searched in workspaces]
    corpus = Corpus(store, workspaces, options)
    if options.days == DayRange():
        listing.settle_year(question, query, corpus, store.clock)
        result.range = question.days
    other_wordings = [understand(text, store.clock.today()) for text in options.also if terms_of(text)]
    pipeline = Pipeline(store, corpus, [question, *other_wordings], options)
    findings = pipeline.run(result.intensity, _hit_limit(result.intensity, options))
    if not findings.found and result.intensity < THOROUGH_INTENSITY:
        result.intensity = THOROUGH_INTENSITY
        result.escalated = True
        findings = pipeline.run(result.intensity, _hit_limit(result.intensity, options))

    builder = HitBuilder(store, corpus, findings.rankings, pipeline.rarity, SNIPPET_CHARS[result.intensity])
    result.terms = frozenset(builder.highlighted_terms)
    result.found = findings.found
    if findings.found:
        result.hits = [builder.build(match) for match in findings.matches]
        result.total = findings.total
        result.next = findings.next
    else:
        result.nearest = [builder.build_guess(match) for match in findings.matches]
        result.reason = "not-found"
    is_use_of_notes = findings.found and options.submitted and not question.names_no_topic
    _add_standings(store, findings.matches, [*result.hits, *result.nearest], record_hits=is_use_of_notes)
    # Checking all brains for vanished ones costs more than the search, so that is done only when nothing is found.
    if workspace or not result.found:
        result.problems = store.placement.vanished_brains(workspaces)
    if notes := [match.item for match in findings.matches if match.item.kind == "note"]:
        result.problems += tree.problems_about(store, notes)
    result.problems += corpus.problems()
    return result


def _check_filters(filters: Filters) -> None:
    if filters.host and filters.host not in HOST_LABELS:
        message = _("There is no host {name}. The hosts are {hosts}.")
        raise UserError(message.format(name=filters.host[:MAX_QUOTED_CHARS], hosts=", ".join(HOST_LABELS)))
    if len(filters.file) > limits.QUERY_CHARS:
        raise UserError(_("A query holds at most {limit:,} characters. Shorten it.").format(limit=limits.QUERY_CHARS))


def _empty_result(question: Question, options: SearchOptions) -> SearchResult:
    """A result without hits, which says how the query was understood."""
    requested_intensity = options.intensity or DEFAULT_INTENSITY
    has_strict_days = options.days != DayRange()
    return SearchResult(
        found=False,
        intensity=THOROUGH_INTENSITY if question.intent.thorough else requested_intensity,
        range=options.days if has_strict_days else question.days,
        phrase="" if has_strict_days else question.time_phrase,
        undated_query=question.undated_query,
        words=[word.text for word in question.key_words],
    )


def _searched_workspaces(registry: Registry, workspace: Workspace | None, options: SearchOptions) -> list[Workspace]:
    searchable = registry.searchable(workspace)
    if workspace and options.own_only:
        return [other for other in searchable if other.id == workspace.id]
    return searchable


def _hit_limit(intensity: int, options: SearchOptions) -> int:
    return min(options.limit or HITS_BY_INTENSITY[intensity], limits.MAX_HITS)


def _add_standings(store: Store, matches: list[Match], hits: list[Hit], *, record_hits: bool) -> None:
    """Give the notes among the hits their confidence. It is read after a hit is recorded, so it includes that hit."""
    notes = [match.item for match in matches if match.item.kind == "note"]
    if not notes:
        return
    if record_hits:
        tree.record_hits(store, notes)
    note_hits = [hit for hit in hits if hit.kind == "note"]
    for hit, (confidence, archived) in zip(note_hits, tree.standings(store, notes), strict=True):
        hit.confidence = confidence
        hit.archived = archived
