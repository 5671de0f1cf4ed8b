"""Decides which workspace each log belongs to."""

import os

from app.core.errors import Problem, describe
from app.core.hosts.base import Host, LogHeader, UnreadableLog
from app.core.i18n import _
from app.core.recording.scanner import LogFile, host_roots
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical


def read_header(log: LogFile) -> LogHeader | Problem | None:
    try:
        return log.source.header(log.path)
    except (UnreadableLog, OSError) as error:
        return log_problem(log.path, error)


def log_problem(path: str, error: UnreadableLog | OSError) -> Problem:
    if isinstance(error, OSError):
        return Problem(path, f"{error.strerror or describe(error)}.", _("Make the file readable, then sync again."))
    return Problem(path, str(error), _("Every other log is still stored."))


class Router:
    """Remembers its answers, so use a new one after workspaces or settings change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings = store.settings
        self._answers: dict[tuple[bool, str], Workspace] = {}

    def home_of(self, source: Host, header: LogHeader) -> Workspace:
        """A session stays where it was first stored."""
        usual = self.workspace(source, header)
        holders = [
            item.brain for item in self._store.catalog.items.of_session(header.session) if item.host == source.host
        ]
        if not holders or usual.id in holders:
            return usual
        return self._store.registry.by_id(holders[0]) or usual

    def workspace(self, source: Host, header: LogHeader) -> Workspace:
        """Where a session that is not stored yet belongs, registered or not."""
        key = source.cwd_is_workspace, header.cwd
        if key not in self._answers:
            # A log that names no folder must not land in some real workspace, whose agents would then see it.
            folder = canonical(header.cwd) if header.cwd and "\0" not in header.cwd else f"({source.label})"
            registry = self._store.registry
            self._answers[key] = registry.at(folder) if source.cwd_is_workspace else registry.around(folder)
        return self._answers[key]

    def host_names(self) -> dict[str, str]:
        """What the person calls workspaces in their hosts, where that is not the folder's name."""
        roots = host_roots(self._store.folders, self._settings)
        names = {canonical(path): name for source, root in roots for path, name in source.workspace_names(root).items()}
        return {path: name for path, name in names.items() if name != os.path.basename(path)}
