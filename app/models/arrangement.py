"""Which workspaces and sessions the graph shows, and in which order.

The drawer is the list of workspaces and sessions beside the graph. A session that is checked there has a node.
This is only view state: changing it never touches a brain or a log.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from app.core.results import SessionCard, WorkspaceStatus
from app.models.graph_choices import GRAPH_SECTION, GraphChoices, NodePosition
from app.models.view_state import ViewState

# This many of a workspace's latest sessions are checked unless the user chooses otherwise.
DEFAULT_CHECKED_SESSIONS = 5
# The drawer lists this many of a workspace's sessions, followed by a "Show more" row.
DEFAULT_LISTED_SESSIONS = 6
# When no more than this many sessions would be left out, the drawer lists them instead of that row.
MAX_EXTRA_LISTED_SESSIONS = 2


class WorkspaceEntry(Struct):
    """A workspace with its sessions, in the order in which they are shown."""

    workspace: WorkspaceStatus
    sessions: list[SessionCard]
    # The keys of the sessions that have a node in the graph.
    checked: set[str]
    hidden: bool

    def counts_text(self) -> str:
        """Returns how many of the workspace's sessions are checked, such as "5/10"."""
        return f"{len(self.checked)}/{len(self.sessions)}"


def session_key(session: SessionCard) -> str:
    """Returns a key that tells the session from the others in its workspace."""
    return f"{session.host}/{session.id}"


class Arrangement(QObject):
    """Applies the user's choices to the workspaces and sessions, and saves each change of those choices."""

    changed = Signal()

    def __init__(self, parent: QObject, view_state: ViewState) -> None:
        super().__init__(parent)
        self._view_state = view_state
        self.choices = view_state.load(GRAPH_SECTION, GraphChoices)
        # By workspace path, in the order shown.
        self.entries: dict[str, WorkspaceEntry] = {}
        self.current_path: str | None = None
        self._workspaces: dict[str, WorkspaceStatus] = {}
        self._sessions: dict[str, list[SessionCard]] = {}
        # The paths of the workspaces whose brains another workspace reads.
        self._shared_brains: set[str] = set()
        self._listed_counts: dict[str, int] = {}

    def load(
        self, workspaces: Sequence[WorkspaceStatus], sessions: Iterable[SessionCard], current_path: str | None
    ) -> None:
        """Replaces the workspaces and the sessions, both of which must be given newest first."""
        self.current_path = current_path
        self._workspaces = {workspace.path: workspace for workspace in workspaces}
        self._sessions = defaultdict(list)
        for session in sessions:
            if not session.archived:
                self._sessions[session.brain].append(session)
        self._shared_brains = set()
        for workspace in workspaces:
            self._shared_brains.update(brain for brain in workspace.brains if brain != workspace.path)
        self._put_new_workspaces_first(workspaces)
        self.entries = {path: self._build_entry(path) for path in self.choices.workspaces if path in self._workspaces}
        self._save_and_notify()

    def reload_choices(self) -> None:
        """Loads the saved choices again. Call this after the paths of moved workspaces were updated in them."""
        self.choices = self._view_state.load(GRAPH_SECTION, GraphChoices)

    def is_expanded(self, path: str) -> bool:
        """Returns whether the drawer lists a workspace's sessions. By default it does for the current one only."""
        return self.choices.expanded.get(path, path == self.current_path)

    def set_expanded(self, path: str, expanded: bool) -> None:
        self.choices.expanded[path] = expanded
        self._listed_counts.pop(path, None)
        self._save_and_notify()

    def listed_sessions(self, path: str) -> list[SessionCard]:
        """Returns the sessions that the drawer lists for a workspace.

        A long run of unchecked sessions at the end is left out until `list_all_sessions` is called. The length of
        the list is remembered, so that unchecking a session never removes its row.
        """
        entry = self.entries[path]
        count = self._listed_counts.get(path, DEFAULT_LISTED_SESSIONS)
        for position, session in enumerate(entry.sessions, start=1):
            if position > count and session_key(session) in entry.checked:
                count = position
        self._listed_counts[path] = count
        if len(entry.sessions) <= count + MAX_EXTRA_LISTED_SESSIONS:
            return entry.sessions
        return entry.sessions[:count]

    def list_all_sessions(self, path: str) -> None:
        self._listed_counts[path] = len(self.entries[path].sessions)
        self._save_and_notify()

    def set_hidden(self, path: str, hidden: bool) -> None:
        self.choices.hidden[path] = hidden
        self._rebuild_entry(path)

    def show_all(self) -> None:
        """Shows every hidden workspace."""
        for path, entry in self.entries.items():
            self.choices.hidden[path] = False
            entry.hidden = False
        self._save_and_notify()

    def show_before(self, path: str, before: str | None) -> None:
        """Shows a workspace just above the workspace `before`, or last if that is None."""
        order = _moved_before(self.choices.workspaces, path, before)
        self.choices.workspaces = order
        self.entries = {each: self.entries[each] for each in order if each in self.entries}
        self.set_hidden(path, hidden=False)

    def set_checked(self, path: str, sessions: Iterable[SessionCard], checked: bool) -> None:
        chosen = self.choices.checked.setdefault(path, {})
        for session in sessions:
            chosen[session_key(session)] = checked
        self._rebuild_entry(path)

    def move_session(self, session: SessionCard, before: SessionCard | None) -> None:
        """Puts a session just above the session `before`, or last in its workspace if that is None."""
        path = session.brain
        keys = [session_key(each) for each in self.entries[path].sessions]
        before_key = session_key(before) if before else None
        self.choices.order[path] = _moved_before(keys, session_key(session), before_key)
        self._rebuild_entry(path)

    def set_node_position(self, node_key: str, position: NodePosition) -> None:
        """Saves where a node was moved to. `changed` is not emitted, since the graph already shows it there."""
        self.choices.places[node_key] = position
        self._save()

    def reset_node_positions(self) -> None:
        self.choices.places = {}
        self._save_and_notify()

    def set_drawer_open(self, is_open: bool) -> None:
        self.choices.drawer_open = is_open
        self._save()

    def _put_new_workspaces_first(self, workspaces: Iterable[WorkspaceStatus]) -> None:
        """Adds the workspaces that the saved order lacks. Each is followed by those whose brains it reads."""
        known = set(self.choices.workspaces)
        new_paths = []
        for workspace in workspaces:
            for path in [workspace.path, *workspace.brains]:
                if path not in known:
                    known.add(path)
                    new_paths.append(path)
        self.choices.workspaces = new_paths + self.choices.workspaces

    def _build_entry(self, path: str) -> WorkspaceEntry:
        # A workspace that exists only to hold a shared brain is hidden by default.
        is_only_a_brain = not self._sessions[path] and path in self._shared_brains
        return WorkspaceEntry(
            workspace=self._workspaces[path],
            sessions=self._ordered_sessions(path),
            checked=self._checked_keys(path),
            hidden=self.choices.hidden.get(path, is_only_a_brain),
        )

    def _ordered_sessions(self, path: str) -> list[SessionCard]:
        """Returns the sessions in the user's order, preceded by those that are not in that order yet."""
        sessions = self._sessions[path]
        order = self.choices.order.get(path)
        if not order:
            return sessions
        ranks = {key: rank for rank, key in enumerate(order)}
        return sorted(sessions, key=lambda session: ranks.get(session_key(session), -1))

    def _checked_keys(self, path: str) -> set[str]:
        chosen = self.choices.checked.get(path, {})
        checked = set()
        for rank, session in enumerate(self._sessions[path]):
            key = session_key(session)
            if chosen.get(key, rank < DEFAULT_CHECKED_SESSIONS):
                checked.add(key)
        return checked

    def _rebuild_entry(self, path: str) -> None:
        self.entries[path] = self._build_entry(path)
        self._save_and_notify()

    def _save_and_notify(self) -> None:
        self._save()
        self.changed.emit()

    def _save(self) -> None:
        self._view_state.save(GRAPH_SECTION, self.choices)


def _moved_before(keys: list[str], key: str, before: str | None) -> list[str]:
    """Returns the keys with `key` just before `before`, or at the end if `before` is not among them."""
    if key == before:
        return keys
    result = [other for other in keys if other != key]
    if before in result:
        result.insert(result.index(before), key)
    else:
        result.append(key)
    return result
