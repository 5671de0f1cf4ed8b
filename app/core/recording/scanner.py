"""Finds the hosts' logs, and which of them have changed since the last scan."""

import heapq
import os
from pathlib import Path

from msgspec import Struct

from app.core.errors import Problem, is_text
from app.core.hosts.base import Host, UnreadableLog
from app.core.hosts.storage import Database, database_log
from app.core.i18n import _
from app.core.recording.database_listings import DatabaseListings, Listing
from app.core.recording.log_places import LogPlace
from app.core.recording.log_problems import os_error_reason, unreadable_log_problem
from app.core.system import files

# `scan_likely` always checks this many of the most recently written logs.
RECENT_LOG_COUNT = 48
# With up to this many logs, every session's folder is listed even if `assume_usual_names` is given.
MAX_FULLY_LISTED_LOGS = 500
# The modification time of a folder that has to be listed at the next scan.
_UNKNOWN_TIME = -1

_NS_PER_MS = 10**6

# A folder's place and its path. A plain tuple, because a scan makes one for each of thousands of folders.
_FolderKey = tuple[LogPlace, str]


class LogFile(Struct, gc=False):
    """A host's log as it was at the latest scan."""

    # The path of the log's file, with a suffix if the log is a session in a database. `log_file` gives the file alone.
    path: str
    source: Host
    # Changes whenever the log does.
    stamp: str
    # For a session in a database, its even share of the file.
    size: int
    modified_ns: int


class _Folder(Struct):
    """The cached listing of a folder in which a host keeps logs."""

    place: LogPlace
    # How many levels of subfolders lie between this folder and the logs.
    depth: int
    modified_ns: int = _UNKNOWN_TIME
    # The paths of the logs if `depth` is 0, and otherwise of the subfolders.
    children: frozenset[str] = frozenset()


class _DatabaseLogs(Struct):
    """The logs that were made from one listing of a database, by name."""

    listing: Listing
    logs: dict[str, LogFile]


class LogScanner:
    """Remembers the logs and folder listings that it has seen, so that each scan returns only what changed.

    A scan precedes every answer and may cover thousands of logs, so paths are plain strings, joined by hand.
    """

    def __init__(self, listings_folder: Path | None = None) -> None:
        """The lists of databases' sessions are saved in `listings_folder`. Without it, nothing is written."""
        # Every log found, by path.
        self.logs: dict[str, LogFile] = {}
        self._places: list[LogPlace] = []
        self._listings = DatabaseListings(listings_folder)
        # These two are by the database's path.
        self._database_hosts: dict[str, Host] = {}
        self._database_logs: dict[str, _DatabaseLogs] = {}
        # The path of the log that each side file belongs to. A side file has more about a session, such as its title.
        self._logs_by_side_file: dict[str, str] = {}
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

    def scan(self, places: list[LogPlace], *, assume_usual_names: bool = False) -> list[LogFile]:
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
        self._database_hosts = {}
        self._places = places
        for place in places:
            if place.is_file:
                self._check_file(place.path, place.host)
            else:
                self._walk(place.path, place, len(place.levels), old_folders)
        self._changed = {path: log for path, log in self.logs.items() if old_logs.get(path) != log}
        self._recent_logs = []
        self._update_likely_places(self.logs)
        return self._take_changed()

    def scan_likely(self, hinted_paths: set[str]) -> list[LogFile]:
        """Like `scan`, but check only the hinted paths and where writing is likely. This can miss an old log."""
        hinted_paths = {self._logs_by_side_file.get(path, path) for path in hinted_paths}
        folder_keys = set(self._likely_folders)
        for path in hinted_paths:
            for place in self._places_around(path):
                folder_keys.add((place, path))
                folder_keys.add((place, os.path.dirname(path)))
        for place, path in folder_keys:
            if folder := self._folders.get((place, path)):
                self._check_folder(path, folder)

        for path in hinted_paths | {log.path for log in self._recent_logs}:
            self._check_listed_file(path)
        for path, host in list(self._database_hosts.items()):
            self._check_file(path, host)
        if self._changed or not self._recent_logs:
            self._update_likely_places(self._changed)
        return self._take_changed()

    def _places_around(self, path: str) -> list[LogPlace]:
        return [place for place in self._places if path.startswith(place.path)]

    def _check_listed_file(self, path: str) -> None:
        """Check a file, if its folder's listing has it.

        Which host it belongs to is checked again too, because its new content may show that it is another host's.
        """
        for place in self._places_around(path):
            folder = self._folders.get((place, os.path.dirname(path)))
            if folder and folder.depth == 0 and path in folder.children:
                self._visit_child(path, folder, old_folders={})

    def _take_changed(self) -> list[LogFile]:
        changed = list(self._changed.values())
        self._changed = {}
        return changed

    def _update_likely_places(self, candidates: dict[str, LogFile]) -> None:
        """Choose what `scan_likely` checks: the newest of the candidates and the recent logs, and likely folders."""
        logs = {log.path: log for log in self._recent_logs} | candidates
        self._recent_logs = heapq.nlargest(RECENT_LOG_COUNT, logs.values(), key=lambda log: log.modified_ns)
        recent_folders = {os.path.dirname(log.path) for log in self._recent_logs}
        # This leaves out the folders that hold a single old log, of which a host may have one for every session.
        self._likely_folders = [
            (place, path)
            for (place, path), folder in self._folders.items()
            if folder.depth > 0 or len(folder.children) != 1 or path in recent_folders
        ]

    def _check_folder(self, path: str, folder: _Folder) -> None:
        """Take in the children that a known folder has gained, and drop the logs that it has lost."""
        old_children = folder.children
        children = self._list(path, folder)
        for child in children - old_children:
            self._visit_child(child, folder, old_folders={})
        for child in old_children - children:
            self.logs.pop(child, None)

    def _walk(self, path: str, place: LogPlace, depth: int, old_folders: dict[_FolderKey, _Folder]) -> None:
        """Check every log under a folder. `old_folders` has the listings of the previous scan."""
        host = place.host
        key = (place, path)
        folder = old_folders.get(key) or _Folder(place, depth)
        self._folders[key] = folder
        children = self._list(path, folder)
        tries_usual_name = (
            self._assume_usual_names
            and depth == 1
            and host.usual_log != ""
            and not place.claimants
            and len(self.logs) + len(children) > MAX_FULLY_LISTED_LOGS
        )
        for child in children:
            if tries_usual_name and self._check_file(child + os.sep + host.usual_log, host):
                continue
            self._visit_child(child, folder, old_folders)

    def _visit_child(self, path: str, parent: _Folder, old_folders: dict[_FolderKey, _Folder]) -> None:
        if parent.depth > 0:
            self._walk(path, parent.place, parent.depth - 1, old_folders)
        elif not parent.place.claimants or parent.place.holds_own_log(path):
            self._check_file(path, parent.place.host)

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
        prefix = path + os.sep
        if folder.depth == 0:
            return frozenset([prefix + name for name in folder.place.host.pick_logs(names)])
        suffix = folder.place.levels[-folder.depth]
        return frozenset([prefix + name + suffix for name in names])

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

    def _check_file(self, path: str, host: Host) -> bool:
        """Bring the entries of the file's logs up to date, and return whether it is there."""
        storage = host.storage_of(path)
        if isinstance(storage, Database):
            return self._check_database(path, host, storage)
        try:
            status = os.stat(path)
            stamp = files.stamp_of(status)
            if storage.side_file:
                side_file = storage.side_file(path)
                self._logs_by_side_file[side_file] = path
                stamp += f"+{files.stamp(side_file)}"
        except OSError as error:
            self.logs.pop(path, None)
            self._report_error(path, error)
            return False
        known = self.logs.get(path)
        if not known or known.stamp != stamp or known.source is not host:
            log = LogFile(path, host, stamp, status.st_size, status.st_mtime_ns)
            self.logs[path] = log
            self._changed[path] = log
        return True

    def _check_database(self, path: str, host: Host, storage: Database) -> bool:
        """Bring the entries of a database's logs up to date. Return True if it has any, or is unchanged."""
        # False during a full scan, which starts with `self.logs` empty.
        are_logs_entered = path in self._database_hosts
        self._database_hosts[path] = host
        self._access_problems.pop(path, None)
        listing = Listing(stamp="", size=0, sessions=[])
        try:
            listing = self._listings.current(path, storage)
        except UnreadableLog as error:
            self._access_problems[path] = unreadable_log_problem(path, error)
        except OSError as error:
            self._report_error(path, error)

        old = self._database_logs.get(path)
        if old and old.listing is listing:
            if not are_logs_entered:
                self.logs.update(old.logs)
            return True
        old_logs = old.logs if old else {}
        logs = _logs_of_listing(path, host, listing, old_logs)
        for name in old_logs.keys() - logs.keys():
            self.logs.pop(name, None)
        self._changed.update({name: log for name, log in logs.items() if self.logs.get(name) is not log})
        self.logs.update(logs)
        self._database_logs[path] = _DatabaseLogs(listing, logs)
        return bool(logs)

    def _report_error(self, path: str, error: OSError) -> None:
        """Report the error as a problem, unless it only means that nothing is at the path."""
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self._access_problems[path] = Problem(path, os_error_reason(error))


def _logs_of_listing(path: str, host: Host, listing: Listing, old_logs: dict[str, LogFile]) -> dict[str, LogFile]:
    """Return a database's logs by name. Those that have not changed are taken from `old_logs`."""
    size = listing.size // max(len(listing.sessions), 1)
    logs = {}
    for session in listing.sessions:
        name = database_log(path, session.id)
        log = old_logs.get(name)
        if not log or log.stamp != session.stamp:
            log = LogFile(name, host, session.stamp, size, session.modified * _NS_PER_MS)
        logs[name] = log
    return logs
