"""Works out where to look for each host's logs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from app.core.hosts import HOSTS
from app.core.hosts.base import Host, UnreadableLog, reading_host_file
from app.core.settings import Settings
from app.core.system.folders import Folders


class LogPlace(NamedTuple):
    """A folder under which a host may keep logs, or a single file of them."""

    host: Host
    path: str
    # One entry for each level of subfolders between `path` and the logs: the fixed path that follows the subfolder's
    # name. The pattern "projects/*/chats" gives ("/chats",).
    levels: tuple[str, ...] = ()
    # Set only if several hosts share this folder: those of them that can recognize their own logs by content.
    claimants: tuple[Host, ...] = ()
    is_file: bool = False

    def holds_own_log(self, path: str) -> bool:
        """Return whether a file here is this host's log.

        A file that none of the `claimants` recognizes belongs to the hosts that cannot recognize their logs.
        """
        for host in self.claimants:
            with suppress(UnreadableLog, OSError), reading_host_file(path):
                if host.recognizes_log and host.recognizes_log(path):
                    return host is self.host
        return self.host not in self.claimants


def host_roots(folders: Folders, settings: Settings) -> list[tuple[Host, Path]]:
    """Pair each host with its root folder, and with each added folder that may be laid out like that."""
    own_roots = {host: host.root(folders) for host in HOSTS.values()}
    pairs = list(own_roots.items())
    for folder in settings.log_folders:
        root = Path(folder).expanduser()
        # A folder with the name of one host's root, such as another machine's ".claude", is that host's alone.
        owners = [host for host, own in own_roots.items() if root == own or root.match(host.root_location.default)]
        pairs += [(host, root) for host in owners or own_roots]
    return list(dict.fromkeys(pairs))


def log_places(folders: Folders, settings: Settings) -> list[LogPlace]:
    """Return every folder or file in which some host's logs are looked for."""
    places = []
    for host, root in host_roots(folders, settings):
        places += [_place(host, root, pattern) for pattern in host.log_folders]
    for host in HOSTS.values():
        places += _places_outside_root(host, folders)

    hosts_by_layout: dict[tuple[str, tuple[str, ...]], list[Host]] = {}
    places = list(dict.fromkeys(places))
    for place in places:
        hosts_by_layout.setdefault((place.path, place.levels), []).append(place.host)
    return [_with_claimants(place, hosts_by_layout[place.path, place.levels]) for place in places]


def _places_outside_root(host: Host, folders: Folders) -> Iterator[LogPlace]:
    for other in host.other_logs:
        if other.location.is_in_use(folders):
            for pattern in other.log_folders:
                yield _place(host, other.location.path(folders), pattern)
    if file := host.named_log_file(folders):
        yield LogPlace(host, str(file), is_file=True)


def _place(host: Host, root: Path, pattern: str) -> LogPlace:
    """Turn a pattern of folders under `root`, in which each `*` is one level of subfolders, into a `LogPlace`."""
    start, *rest = pattern.split("*")
    levels = ["".join(os.sep + name for name in part.split("/") if name) for part in rest]
    return LogPlace(host, str(root / start), tuple(levels))


def _with_claimants(place: LogPlace, hosts: list[Host]) -> LogPlace:
    if len(hosts) == 1:
        return place
    return place._replace(claimants=tuple(host for host in hosts if host.recognizes_log))
