"""Finds the hosts' logs, and which of them have changed since the last scan."""

import heapq
import os
from pathlib import Path

from msgspec import Struct

from app.core.errors import Problem, is_text
from app.core.hosts import HOSTS
from app.core.hosts.base import Host
from app.core.i18n import _
from app.core.recording.log_problems import os_error_reason
from app.core.settings import Settings
from app.core.system import files
from app.core.system.folders import Folders

# `scan_likely` always checks this many of the most recently written logs.
RECENT_LOG_COUNT = 48
# With up to this many logs, every session's folder is listed even if `assume_usual_names` is given.
MAX_FULLY_LISTED_LOGS = 500
# The modification time of a folder that has to be listed at the next scan.
_UNKNOWN_TIME = -1

# The host's id and the folder's path. A plain tuple, because a scan makes one for each of thousands of folders.
_FolderKey = tuple[str, str]


class LogFile(Struct, gc=False):
    """A host's log as it was at the latest scan."""

    path: str
    source: Host
    # Changes whenever the file does.
    stamp: str
    size: int
    modified_ns: int


class _Folder(Struct):
    """The cached listing of a folder in which a host keeps logs."""

    host: Host
    # How many levels of subfolders lie between this folder and the logs.
    depth: int
    modified_ns: int = _UNKNOWN_TIME
    # The paths of the logs if `depth` is 0, and otherwise of the subfolders.
    children: frozenset[str] = frozenset()


def host_roots(folders: Folders, settings: Settings) -> list[tuple[Host, Path]]:
    """Pair each host with the folders to search for its logs: its own, and all that the user added."""
    added_roots = [Path(folder).expanduser() for folder in settings.log_folders]
    pairs = []
    for host in HOSTS.values():
        for root in dict.fromkeys([host.root(folders), *added_roots]):
            pairs.append((host, root))
    return pairs


class LogScanner:
    """Remembers the logs and folder listings that it has seen, so that each scan returns only what changed.

    A scan precedes every answer and may cover thousands of logs, so paths are plain strings, joined by hand.
    """

    def __init__(self) -> None:
        # Every log found, by path.
        self.logs: dict[str, LogFile] = {}
        self._access_problems: dict[str, Problem] = {}
        # These outlast a scan, because a name is seen only when its folder is listed again.
        self._name_problems: dict[str, Problem] = {}
        self._folders: dict[_FolderKey, _Folder] = {}
        self._assume_usual_names = False
        self._recent_logs: list[LogFile] = []
        # The folders in which a new log is likely to appear.
        self._likely_folders: list[_FolderKey] = []
        # The logs that the running scan has found changed, by path.
        self._changed: dict[str, LogFile] = {}

    @property
    def problems(self) -> list[Problem]:
        return [*self._access_problems.values(), *self._name_problems.values()]

    def scan(self, roots: list[tuple[Host, Path]], *, assume_usual_names: bool = False) -> list[LogFile]:
        """Check every log, and return those that are new or changed.

        With `assume_usual_names` and very many logs, a session's folder is not listed if it has a log of the host's
        usual name. That can only miss a file in a format too new to be read.
        """
        self._assume_usual_names = assume_usual_names
        old_logs = self.logs
        old_folders = self._folders
        self.logs = {}
        self._folders = {}
        self._access_problems = {}
        for host, root in roots:
            for name, depth in host.log_folders.items():
                self._walk(os.path.join(root, name), host, depth, old_folders)
        self._changed = {path: log for path, log in self.logs.items() if old_logs.get(path) != log}
        self._recent_logs = []
        self._update_likely_places(self.logs)
        return self._take_changed()

    def scan_likely(self, hinted_paths: set[str]) -> list[LogFile]:
        """Like `scan`, but check only the hinted paths and where writing is likely. This can miss an old log."""
        folder_keys = set(self._likely_folders)
        for path in hinted_paths:
            for host_id in HOSTS:
                folder_keys.add((host_id, path))
                folder_keys.add((host_id, os.path.dirname(path)))
        for host_id, path in folder_keys:
            if folder := self._folders.get((host_id, path)):
                self._check_folder(path, folder)

        recent_paths = {log.path for log in self._recent_logs}
        for path in hinted_paths | recent_paths:
            if log := self.logs.get(path):
                self._check_log(path, log.source)
        if self._changed or not self._recent_logs:
            self._update_likely_places(self._changed)
        return self._take_changed()

    def _take_changed(self) -> list[LogFile]:
        changed = list(self._changed.values())
        self._changed = {}
        return changed

    def _update_likely_places(self, candidates: dict[str, LogFile]) -> None:
        """Choose the logs and folders that `scan_likely` checks. The candidates compete with the recent logs."""
        logs = {log.path: log for log in self._recent_logs} | candidates
        self._recent_logs = heapq.nlargest(RECENT_LOG_COUNT, logs.values(), key=lambda log: log.modified_ns)
        recent_folders = {(log.source.host, os.path.dirname(log.path)) for log in self._recent_logs}
        # This leaves out the folders that hold a single old log, of which a host may have one for every session.
        self._likely_folders = [
            key
            for key, folder in self._folders.items()
            if folder.depth > 0 or len(folder.children) != 1 or key in recent_folders
        ]

    def _check_folder(self, path: str, folder: _Folder) -> None:
        """Take in the children that a known folder has gained, and drop the logs that it has lost."""
        old_children = folder.children
        children = self._list(path, folder)
        for child in children - old_children:
            self._visit_child(child, folder, old_folders={})
        for child in old_children - children:
            self.logs.pop(child, None)

    def _walk(self, path: str, host: Host, depth: int, old_folders: dict[_FolderKey, _Folder]) -> None:
        """Check every log under a folder. `old_folders` has the listings of the previous scan."""
        key = (host.host, path)
        folder = old_folders.get(key) or _Folder(host, depth)
        self._folders[key] = folder
        children = self._list(path, folder)
        tries_usual_name = (
            self._assume_usual_names
            and depth == 1
            and host.usual_log != ""
            and len(self.logs) + len(children) > MAX_FULLY_LISTED_LOGS
        )
        for child in children:
            if tries_usual_name and self._check_log(child + os.sep + host.usual_log, host):
                continue
            self._visit_child(child, folder, old_folders)

    def _visit_child(self, path: str, parent: _Folder, old_folders: dict[_FolderKey, _Folder]) -> None:
        if parent.depth > 0:
            self._walk(path, parent.host, parent.depth - 1, old_folders)
        else:
            self._check_log(path, parent.host)

    def _list(self, path: str, folder: _Folder) -> frozenset[str]:
        """Return a folder's children. It is read again only if its modification time has changed."""
        try:
            status = os.stat(path)
            if status.st_mtime_ns != folder.modified_ns:
                folder.children = self._read_children(path, folder)
                # A folder that changed just now may change again without getting a different time.
                folder.modified_ns = status.st_mtime_ns if files.has_settled(status) else _UNKNOWN_TIME
        except OSError as error:
            folder.children = frozenset()
            folder.modified_ns = _UNKNOWN_TIME
            self._report_error(path, error)
        return folder.children

    def _read_children(self, path: str, folder: _Folder) -> frozenset[str]:
        names = os.listdir(path)
        if not is_text("".join(names)):  # one check of all names is faster than one for each
            names = self._drop_undecodable_names(path, names)
        if folder.depth == 0:
            names = folder.host.pick_logs(names)
        prefix = path + os.sep
        return frozenset([prefix + name for name in names])

    def _drop_undecodable_names(self, folder_path: str, names: list[str]) -> list[str]:
        """Return the names that are valid UTF-8, and report the others as problems."""
        valid_names = []
        for name in names:
            if is_text(name):
                valid_names.append(name)
            else:
                path = os.fsencode(os.path.join(folder_path, name)).decode(errors="replace")
                self._name_problems[path] = Problem(path, _("Its name is not valid UTF-8."), _("Rename it."))
        return valid_names

    def _check_log(self, path: str, host: Host) -> bool:
        """Bring the log's entry up to date, and return whether the file is there."""
        try:
            status = os.stat(path)
        except OSError as error:
            self.logs.pop(path, None)
            self._report_error(path, error)
            return False
        stamp = files.stamp_of(status)
        known = self.logs.get(path)
        if not known or known.stamp != stamp:
            log = LogFile(path, host, stamp, status.st_size, status.st_mtime_ns)
            self.logs[path] = log
            self._changed[path] = log
        return True

    def _report_error(self, path: str, error: OSError) -> None:
        """Report the error as a problem, unless it only means that nothing is at the path."""
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self._access_problems[path] = Problem(path, os_error_reason(error))
