"""Puts a report together from the catalog's summaries of packs.

Only a pack that runs over the first or the last midnight is read from its file, and summed up anew for the part inside.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from app.core.clock import Clock, DayRange
from app.core.operations.reports import active_time
from app.core.operations.reports.tokens import drop_repeated_calls, tokens_by_model
from app.core.records import Pack
from app.core.results.reports import CommitInfo, Report, SessionReport, WorkspaceReport
from app.core.store.catalog.work import CountedCall, Span, WorkRow
from app.core.store.catalog.work_summary import IDLE_MS, joined_spans, summarize
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.index_labels import SHORT_COMMIT_CHARS


class _Session(Struct, gc=False):
    """What a session has in and around the report's days."""

    # The parts of its packs that lie in the days, oldest first.
    rows: list[WorkRow] = []
    # Its packs' spans, including those just outside the days, because a pause over midnight counts in part.
    spans: list[Span] = []
    has_calls: bool = False


# A workspace's sessions, by host and id.
_Sessions = dict[tuple[str, str], _Session]


def gather(store: Store, workspaces: Sequence[Workspace], days: DayRange) -> Report:
    """The report on these workspaces. An open end of `days` becomes the day of the first work, or today."""
    times = store.clock.span(days)
    workspaces_by_id = {workspace.id: workspace for workspace in workspaces}
    reports = []
    for brain, sessions in _sessions_by_brain(store, workspaces_by_id, times).items():
        with_work = [session for session in sessions.values() if session.rows]
        if with_work:
            reports.append(_workspace_report(store, workspaces_by_id[brain], with_work, times))
    reports.sort(key=lambda report: (-report.active_minutes, report.path))

    active_days = [day for report in reports for day in report.minutes_by_day]
    last_day = days.last or max([store.clock.today(), days.first or store.clock.today(), *active_days])
    first_day = days.first or min(active_days, default=last_day)
    return Report(workspaces=reports, first_day=first_day, last_day=last_day)


def _sessions_by_brain(store: Store, workspaces: dict[str, Workspace], times: Span) -> dict[str, _Sessions]:
    first, last = times
    sessions: dict[str, _Sessions] = defaultdict(lambda: defaultdict(_Session))
    rows_inside = []
    calls_of_parts: dict[int, list[CountedCall]] = {}
    for row in store.catalog.work.overlapping(list(workspaces), (first - IDLE_MS, last + IDLE_MS)):
        spans = row.work.spans
        session = sessions[row.brain][row.host, row.session]
        session.spans += spans
        session.has_calls |= bool(row.work.call_keys)
        is_whole = first <= spans[0][0] and spans[-1][1] <= last
        if is_whole or _cut_to(times, row, store, workspaces[row.brain], calls_of_parts):
            session.rows.append(row)
            rows_inside.append(row)
    drop_repeated_calls(rows_inside, store.catalog.work, calls_of_parts)
    return sessions


def _cut_to(
    times: Span, row: WorkRow, store: Store, workspace: Workspace, calls_of_parts: dict[int, list[CountedCall]]
) -> bool:
    """Reduce the row to the events within `times`, and note their calls. Return whether there are any.

    If the pack's file cannot be read, all of it counts on the day of its start.
    """
    spans_inside = active_time.clipped(row.work.spans, times)
    if not spans_inside:
        return False
    pack = store.placement.brain(workspace).load_readable(row.file, Pack, errors=[])
    if pack is None:
        starts_inside = row.work.spans[0][0] >= times[0]
        row.work.spans = spans_inside
        return starts_inside
    row.work, calls_of_parts[row.item] = summarize(pack, workspace, times)
    return bool(row.work.spans)


def _workspace_report(store: Store, workspace: Workspace, sessions: list[_Session], times: Span) -> WorkspaceReport:
    reports = []
    all_rows: list[WorkRow] = []
    all_spans: list[Span] = []
    hosts_without_calls = set()
    listed_commits: set[tuple[str, str]] = set()
    for session in sorted(sessions, key=lambda session: session.rows[0].work.spans[0][0]):
        spans = session.spans
        if len(spans) > 1:
            spans = joined_spans(spans, IDLE_MS)
        spans = active_time.clipped(spans, times)
        reports.append(_session_report(session.rows, spans, listed_commits, store.clock))
        all_rows += session.rows
        all_spans += spans
        if not session.has_calls and any(row.work.has_replies for row in session.rows):
            hosts_without_calls.add(session.rows[0].host)

    minutes_by_day = active_time.minutes_by_day(all_spans, store.clock)
    return WorkspaceReport(
        path=workspace.path,
        active_minutes=sum(minutes_by_day.values()),
        tokens=tokens_by_model(all_rows, hosts_without_calls),
        sessions=reports,
        name=workspace.name,
        minutes_by_day=minutes_by_day,
        edits_by_file=_edits_by_file(all_rows),
    )


def _session_report(
    rows: list[WorkRow], spans: list[Span], listed_commits: set[tuple[str, str]], clock: Clock
) -> SessionReport:
    """Commits in `listed_commits` are left out, and the others are added to it."""
    end = 0
    outcome = ""
    files: dict[str, int] = {}
    commits = []
    for row in rows:
        work = row.work
        end = max(end, work.spans[-1][1])
        outcome = work.outcome or outcome
        files |= work.edits
        for commit_id, subject in work.commits:
            identity = (commit_id[:SHORT_COMMIT_CHARS], subject)
            if identity not in listed_commits:
                listed_commits.add(identity)
                commits.append(CommitInfo(commit_id, subject))
    return SessionReport(
        session_id=rows[0].session,
        host=rows[0].host,
        title=rows[0].title,
        start=clock.local(rows[0].work.spans[0][0]),
        end=clock.local(end),
        outcome=outcome,
        files=list(files),
        commits=commits,
        active_minutes=active_time.minutes_in(spans),
    )


def _edits_by_file(rows: list[WorkRow]) -> dict[str, int]:
    edits: dict[str, int] = {}
    for row in rows:
        for path, count in row.work.edits.items():
            edits[path] = edits.get(path, 0) + count
    return dict(Counter(edits).most_common())
