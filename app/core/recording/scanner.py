"""Finds hosts' logs, and which of them have changed since the last look."""

import heapq
import os
from itertools import filterfalse
from pathlib import Path

from msgspec import Struct

from app.core.errors import Problem, describe, is_text
from app.core.hosts import HOSTS
from app.core.hosts.base import Host
from app.core.i18n import _
from app.core.settings import Settings
from app.core.system import files
from app.core.system.folders import Folders

RECENT_LOGS = 48
MANY = 500


class LogFile(Struct, gc=False):
    path: str
    source: Host
    stamp: str
    size: int
    modified_ns: int


class _Folder(Struct):
    source: Host
    depth: int
    modified_ns: int = -1
    children: frozenset[str] = frozenset()


def host_roots(folders: Folders, settings: Settings) -> list[tuple[Host, Path]]:
    """Each source looks in its host's folder, and in all that the person added."""
    added = [Path(folder).expanduser() for folder in settings.log_folders]
    roots = [
        (source, root)
        for source in HOSTS.values()
        for root in (folders.host_root(source.root_variable, source.root_name), *added)
    ]
    return list(dict.fromkeys(roots))


class LogScanner:
    def __init__(self) -> None:
        self.logs: dict[str, LogFile] = {}
        self._problems: dict[str, Problem] = {}
        self._misnamed: dict[str, Problem] = {}
        self._folders: dict[tuple[str, str], _Folder] = {}
        self._in_a_hurry = False
        self._recent: list[LogFile] = []
        self._busy: list[tuple[str, str]] = []
        self._changed: dict[str, LogFile] = {}

    @property
    def problems(self) -> list[Problem]:
        return [*self._problems.values(), *self._misnamed.values()]

    def scan(self, roots: list[tuple[Host, Path]], *, in_a_hurry: bool = False) -> list[LogFile]:
        """Look at every log; returns those that are new or changed.

        `in_a_hurry`, a log of the usual name is taken without listing its folder, where there are very many. That
        can only miss a file in a format too new to be read.
        """
        self._in_a_hurry = in_a_hurry
        before = self.logs
        self.logs = {}
        self._problems = {}
        folders = self._folders
        self._folders = {}
        for source, root in roots:
            for name, depth in source.log_folders.items():
                self._walk(os.path.join(root, name), source, depth, folders)
        self._changed = {path: log for path, log in self.logs.items() if before.get(path) != log}
        self._recent = []
        return self._take_changes(self.logs)

    def glance(self, hinted: set[str]) -> list[LogFile]:
        """Like `scan`, but looks only where writing is likely and at the `hinted` paths. It can miss an old log."""
        folders = {(host, path) for hint in hinted for path in (hint, os.path.dirname(hint)) for host in HOSTS}
        for key in folders.union(self._busy):
            if known := self._folders.get(key):
                old = known.children
                for child in self._list(key[1], known) - old:
                    self._visit(child, known, {})
                for child in old - known.children:
                    self.logs.pop(child, None)
        for path in hinted.union(log.path for log in self._recent):
            if log := self.logs.get(path):
                self._look(path, log.source)
        return self._take_changes(self._changed)

    def _take_changes(self, candidates: dict[str, LogFile]) -> list[LogFile]:
        if candidates or not self._recent:
            pool = {log.path: log for log in self._recent} | candidates
            self._recent = heapq.nlargest(RECENT_LOGS, pool.values(), key=lambda log: log.modified_ns)
            beside_recent = {(log.source.host, os.path.dirname(log.path)) for log in self._recent}
            self._busy = [
                key for key, f in self._folders.items() if f.depth or len(f.children) != 1 or key in beside_recent
            ]
        changed = list(self._changed.values())
        self._changed = {}
        return changed

    def _walk(self, path: str, source: Host, depth: int, before: dict[tuple[str, str], _Folder]) -> None:
        folder = self._folders[source.host, path] = before.get((source.host, path)) or _Folder(source, depth)
        children = self._list(path, folder)
        usual = source.usual_log if self._in_a_hurry and depth == 1 and len(self.logs) + len(children) > MANY else ""
        for child in children:
            if not (usual and self._look(child + os.sep + usual, source)):
                self._visit(child, folder, before)

    def _visit(self, path: str, parent: _Folder, before: dict[tuple[str, str], _Folder]) -> None:
        if parent.depth:
            self._walk(path, parent.source, parent.depth - 1, before)
        else:
            self._look(path, parent.source)

    def _list(self, path: str, folder: _Folder) -> frozenset[str]:
        """A folder's logs or sub-folders. Reads it again only if its time has changed."""
        try:
            status = os.stat(path)
            if status.st_mtime_ns != folder.modified_ns:
                names = os.listdir(path)
                if not is_text("".join(names)):
                    names = self._without_undecodable(path, names)
                prefix = path + os.sep
                folder.children = frozenset(
                    [prefix + n for n in (names if folder.depth else folder.source.pick_logs(names))]
                )
                folder.modified_ns = status.st_mtime_ns if files.has_settled(status) else -1
        except OSError as error:
            folder.children = frozenset()
            folder.modified_ns = -1
            self._note(path, error)
        return folder.children

    def _without_undecodable(self, folder: str, names: list[str]) -> list[str]:
        for name in filterfalse(is_text, names):
            path = os.fsencode(os.path.join(folder, name)).decode(errors="replace")
            self._misnamed[path] = Problem(path, _("Its name is not valid UTF-8."), _("Rename it."))
        return list(filter(is_text, names))

    def _look(self, path: str, source: Host) -> bool:
        try:
            status = os.stat(path)
        except OSError as error:
            self.logs.pop(path, None)
            self._note(path, error)
            return False
        stamp = files.stamp_of(status)
        known = self.logs.get(path)
        if not known or known.stamp != stamp:
            self.logs[path] = self._changed[path] = LogFile(path, source, stamp, status.st_size, status.st_mtime_ns)
        return True

    def _note(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self._problems[path] = Problem(path, f"{error.strerror or describe(error)}.")
