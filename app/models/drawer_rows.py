"""The rows of the drawer on the Graph page, which lists the workspaces and their sessions."""

from enum import Enum, auto
from typing import NamedTuple

from app.core.i18n import _
from app.core.results import SessionCard
from app.models.arrangement import Arrangement, WorkspaceEntry, session_key
from app.models.wording import join_with_dots


class RowKind(Enum):
    """What a row of the drawer stands for."""

    WORKSPACE = auto()
    # The heading above a workspace's sessions, with controls to check all or none of them.
    SESSIONS_HEADING = auto()
    SESSION = auto()
    # Stands for the sessions of a workspace that are not listed.
    SHOW_MORE = auto()
    # The heading above the hidden workspaces.
    HIDDEN_HEADING = auto()


class RowKey(NamedTuple):
    """Identifies a row across updates of the list."""

    kind: RowKind
    path: str
    session_key: str = ""


class DrawerRow(NamedTuple):
    """One row of the drawer."""

    kind: RowKind
    entry: WorkspaceEntry
    # These two fields apply to a session's row.
    session: SessionCard | None = None
    is_checked: bool = False
    # These two fields apply to a workspace's row.
    is_expanded: bool = False
    is_current: bool = False
    # How many sessions a "Show more" row stands for.
    unlisted_count: int = 0

    @property
    def path(self) -> str:
        """The path of the workspace that the row belongs to."""
        return self.entry.workspace.path

    def key(self) -> RowKey:
        if self.session:
            return RowKey(self.kind, self.path, session_key(self.session))
        return RowKey(self.kind, self.path)

    def accessible_text(self) -> str:
        """Returns what a screen reader says for the row."""
        if self.session:
            return join_with_dots(self.session.title, _("checked") if self.is_checked else _("not checked"))
        if self.kind == RowKind.SHOW_MORE:
            return _("Show {count:,} more").format(count=self.unlisted_count)
        if self.kind == RowKind.SESSIONS_HEADING:
            return _("Sessions")
        if self.kind == RowKind.HIDDEN_HEADING:
            return _("Hidden")
        current = _("Current") if self.is_current else ""
        hidden = _("Hidden") if self.entry.hidden else ""
        return join_with_dots(self.entry.workspace.name, self.entry.counts_text(), current, hidden)


def drawer_rows(arrangement: Arrangement) -> list[DrawerRow]:
    """Returns the rows of the shown workspaces, followed by those of the hidden ones under a heading."""
    shown = [entry for entry in arrangement.entries.values() if not entry.hidden]
    hidden = [entry for entry in arrangement.entries.values() if entry.hidden]
    rows = []
    for entry in shown:
        rows += _workspace_rows(arrangement, entry)
    if hidden:
        rows.append(DrawerRow(RowKind.HIDDEN_HEADING, hidden[0]))
    for entry in hidden:
        rows += _workspace_rows(arrangement, entry)
    return rows


def _workspace_rows(arrangement: Arrangement, entry: WorkspaceEntry) -> list[DrawerRow]:
    """Returns a workspace's own row and, if it is expanded, the rows under it."""
    path = entry.workspace.path
    is_expanded = arrangement.is_expanded(path)
    rows = [DrawerRow(RowKind.WORKSPACE, entry, is_expanded=is_expanded, is_current=path == arrangement.current_path)]
    if not is_expanded:
        return rows
    rows.append(DrawerRow(RowKind.SESSIONS_HEADING, entry))
    listed = arrangement.listed_sessions(path)
    for session in listed:
        is_checked = session_key(session) in entry.checked
        rows.append(DrawerRow(RowKind.SESSION, entry, session=session, is_checked=is_checked))
    if unlisted_count := len(entry.sessions) - len(listed):
        rows.append(DrawerRow(RowKind.SHOW_MORE, entry, unlisted_count=unlisted_count))
    return rows
