"""What the graph shows, and in which order. It is view state: no brain or log hears of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from app.core.results import SessionCard, WorkspaceStatus
from app.models.view_state import ViewState

CHECKED_AT_FIRST = 5
LISTED_AT_FIRST = 6
NodePosition = tuple[float, float]


class Choices(Struct):
    """Workspaces are named by their paths, and sessions by `session_key`."""

    drawer_open: bool | None = None
    workspaces: list[str] = []
    """In the order shown, which stays as it is while they take turns at being the latest."""
    hidden: dict[str, bool] = {}
    expanded: dict[str, bool] = {}
    checked: dict[str, dict[str, bool]] = {}
    order: dict[str, list[str]] = {}
    places: dict[str, NodePosition] = {}
    """Of the nodes that were dragged."""


class Branch(Struct):
    """A workspace with its sessions, in the order shown."""

    workspace: WorkspaceStatus
    sessions: list[SessionCard]
    checked: set[str]
    hidden: bool


def session_key(session: SessionCard) -> str:
    return f"{session.host}/{session.id}"


class Arrangement(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, view: ViewState) -> None:
        super().__init__(parent)
        self._view = view
        self.choices = view.load("graph", Choices)
        self.branches: dict[str, Branch] = {}
        self.current: str | None = None
        self._workspaces: dict[str, WorkspaceStatus] = {}
        self._sessions: dict[str, list[SessionCard]] = {}
        self._shared: set[str] = set()
        self._listed: dict[str, int] = {}

    def load(self, workspaces: Sequence[WorkspaceStatus], sessions: Iterable[SessionCard], current: str | None) -> None:
        """Both newest first."""
        self._workspaces = {w.path: w for w in workspaces}
        self._sessions = defaultdict(list)
        self.current = current
        for session in sessions:
            if not session.archived:
                self._sessions[session.brain].append(session)
        self._shared = {brain for w in workspaces for brain in w.brains if brain != w.path}
        known = set(self.choices.workspaces)
        near_their_readers = dict.fromkeys(path for w in workspaces for path in (w.path, *w.brains))
        self.choices.workspaces[:0] = [path for path in near_their_readers if path not in known]
        self.branches = {path: self._branch(path) for path in self.choices.workspaces if path in self._workspaces}
        self._announce()

    def is_expanded(self, path: str) -> bool:
        return self.choices.expanded.get(path, path == self.current)

    def set_expanded(self, path: str, expanded: bool) -> None:
        self.choices.expanded[path] = expanded
        self._listed.pop(path, None)
        self._announce()

    def listed(self, path: str) -> list[SessionCard]:
        """The drawer leaves out a long tail of unchecked sessions until it is asked for. It never takes one away."""
        branch = self.branches[path]
        ends = (rank for rank, session in enumerate(branch.sessions, 1) if session_key(session) in branch.checked)
        count = self._listed[path] = max(self._listed.get(path, LISTED_AT_FIRST), max(ends, default=0))
        return branch.sessions if len(branch.sessions) <= count + 2 else branch.sessions[:count]

    def list_all(self, path: str) -> None:
        self._listed[path] = len(self.branches[path].sessions)
        self._announce()

    def set_hidden(self, path: str, hidden: bool) -> None:
        self.choices.hidden[path] = hidden
        self._rebuild(path)

    def show_all(self) -> None:
        for path, branch in self.branches.items():
            self.choices.hidden[path] = branch.hidden = False
        self._announce()

    def show_before(self, path: str, other: str | None) -> None:
        """Shows a workspace above another, or with None last."""
        order = self.choices.workspaces = _moved(self.choices.workspaces, path, other)
        self.branches = {each: self.branches[each] for each in order if each in self.branches}
        self.set_hidden(path, False)

    def set_checked(self, path: str, sessions: Iterable[SessionCard], checked: bool) -> None:
        self.choices.checked.setdefault(path, {}).update(dict.fromkeys(map(session_key, sessions), checked))
        self._rebuild(path)

    def move_session(self, session: SessionCard, before: SessionCard | None) -> None:
        """With None, to the end."""
        keys = [session_key(each) for each in self.branches[session.brain].sessions]
        self.choices.order[session.brain] = _moved(keys, session_key(session), session_key(before) if before else None)
        self._rebuild(session.brain)

    def set_place(self, node: str, place: NodePosition) -> None:
        self.choices.places[node] = place
        self._save()

    def forget_places(self) -> None:
        self.choices.places = {}
        self._announce()

    def set_drawer_open(self, is_open: bool) -> None:
        self.choices.drawer_open = is_open
        self._save()

    def _branch(self, path: str) -> Branch:
        sessions = self._sessions[path]
        chosen = self.choices.checked.get(path, {})
        keys = enumerate(map(session_key, sessions))
        checked = {key for age, key in keys if chosen.get(key, age < CHECKED_AT_FIRST)}
        if order := {key: rank for rank, key in enumerate(self.choices.order.get(path, ()))}:
            sessions = sorted(sessions, key=lambda session: order.get(session_key(session), -1))
        only_a_brain = not sessions and path in self._shared
        return Branch(self._workspaces[path], sessions, checked, self.choices.hidden.get(path, only_a_brain))

    def _rebuild(self, path: str) -> None:
        self.branches[path] = self._branch(path)
        self._announce()

    def _announce(self) -> None:
        self._save()
        self.changed.emit()

    def _save(self) -> None:
        self._view.save("graph", self.choices)


def _moved(keys: list[str], key: str, before: str | None) -> list[str]:
    if key == before:
        return keys
    rest = [other for other in keys if other != key]
    rest.insert(rest.index(before) if before in rest else len(rest), key)
    return rest
