"""Divides a report into answers that hosts pass on whole.

A cursor is the position of a session among those of all workspaces, and how many of its commits and files were shown.
"""

from bisect import bisect_right

from msgspec.structs import replace

from app.agent.mcp.answer_limits import ENTRY_BYTES
from app.core.paging import cursor_at, parse_cursor
from app.core.results import as_json
from app.core.results.reports import SessionReport, WorkspaceReport


def page_of_report(workspaces: list[WorkspaceReport], cursor: str) -> tuple[list[WorkspaceReport], str | None]:
    """Return the sessions from the cursor on that fit one answer, and the next cursor if there are more.

    A workspace's totals are repeated on each page that has some of its sessions. A session with more commits and files
    than fit one answer is repeated on the next page with the rest of them.
    """
    first, offset = parse_cursor(cursor)
    # Unlike the order by active time, the order by path cannot change between two calls.
    by_path = sorted(workspaces, key=lambda workspace: workspace.path)
    entries = [(workspace, session) for workspace in by_path for session in workspace.sessions]
    page: list[WorkspaceReport] = []
    free_bytes = ENTRY_BYTES
    for position, (workspace, session) in enumerate(entries[first:], first):
        is_continued = bool(page) and page[-1].path == workspace.path
        listing = page[-1] if is_continued else replace(workspace, sessions=[])
        if not is_continued:
            free_bytes -= _listed_bytes(listing)
        rest = _part_of(session, offset, _detail_count(session))
        needed_bytes = _listed_bytes(rest)
        if needed_bytes > free_bytes and page:
            return page, cursor_at(position)
        if not is_continued:
            page.append(listing)
        if needed_bytes > free_bytes:
            count = _details_that_fit(rest, free_bytes)
            if count < _detail_count(rest):
                listing.sessions.append(_part_of(rest, 0, count))
                return page, cursor_at(position, offset + count)
        listing.sessions.append(rest)
        free_bytes -= needed_bytes
        offset = 0
    return page, None


def _detail_count(session: SessionReport) -> int:
    return len(session.commits) + len(session.files)


def _part_of(session: SessionReport, start: int, end: int) -> SessionReport:
    """Return the session with a range of its details, which are its commits followed by its files."""
    files_start = max(start - len(session.commits), 0)
    files_end = max(end - len(session.commits), 0)
    return replace(session, commits=session.commits[start:end], files=session.files[files_start:files_end])


def _details_that_fit(session: SessionReport, free_bytes: int) -> int:
    """It is at least one, so that paging always advances."""
    counts = range(1, _detail_count(session))
    fitting = bisect_right(counts, free_bytes, key=lambda count: _listed_bytes(_part_of(session, 0, count)))
    return max(fitting, 1)


def _listed_bytes(entry: object) -> int:
    """The size of an entry in a JSON list, including its comma."""
    return len(as_json(entry).encode()) + 1
