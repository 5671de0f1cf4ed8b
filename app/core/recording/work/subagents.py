"""Tells which session a subagent worked for. Its model calls are stored with that session, and nothing else of it is.

A subagent's row in the catalog has a `parent` and no brain, so whatever goes through a workspace's logs passes it over.
"""

from app.core.hosts.base import LogHeader
from app.core.store.catalog.logs import LogRow, LogTable
from app.core.system.paths import is_within


def parent_log(logs: LogTable, host: str, subagent: LogHeader) -> LogRow | None:
    """Return the routed log of the session at the top, above any subagents between, or None if it is not known."""
    rows = logs.of_session(host, subagent.parent)
    if rows and rows[0].parent:
        rows = logs.of_session(host, rows[0].parent)
    rows = [row for row in rows if row.brain]
    # A session that has moved has a row for each folder.
    around = [row for row in rows if is_within(subagent.cwd, row.cwd)]
    if around:
        return max(around, key=lambda row: len(row.cwd))
    return next((row for row in rows if not row.moved), None)


def subagent_row(logs: LogTable, path: str, subagent: LogHeader, parent: LogRow) -> LogRow:
    """Return the row for a subagent's log that has changed, with the read position that it had."""
    old = logs.get(path)
    return LogRow(
        path=path,
        host=parent.host,
        session=subagent.session,
        state=old.state if old and old.session == subagent.session else b"",
        started=subagent.started,
        cwd=subagent.cwd,
        parent=parent.session,
    )
