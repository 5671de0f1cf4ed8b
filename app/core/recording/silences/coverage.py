"""Notes where logs were looked for, so that a log that was out of sight can be told from one that did not exist."""

import os
from collections.abc import Iterable
from pathlib import Path

from app.core.hosts.storage import log_file
from app.core.recording.log_places import log_places
from app.core.store.silences.notes import Coverage
from app.core.store.store import Store
from app.core.system.paths import is_within


def present_coverage(store: Store, unread: Iterable[str]) -> Coverage:
    """Return the places in which logs are looked for now. `unread` are the paths that could not be read."""
    home = store.folders.home
    coverage = Coverage(unread=sorted({_portable(path, home) for path in unread}))
    for place in log_places(store.folders, store.settings):
        if store.settings.hosts.get(place.host.host, True) and _is_in_reach(store, place.path):
            coverage.places.setdefault(place.host.host, []).append(_portable(place.path, home))
    return coverage


def covers(coverage: Coverage, home: Path, host: str, log_path: str) -> bool:
    """Whether this log would have been found and read, if it had existed."""
    file = _portable(log_file(log_path), home)
    is_searched = any(is_within(file, place) for place in coverage.places.get(host, ()))
    is_unread = _portable(log_path, home) in coverage.unread or any(is_within(file, path) for path in coverage.unread)
    return is_searched and not is_unread


def _is_in_reach(store: Store, place: str) -> bool:
    """False for a missing place that may be on an unplugged drive. One in the home folder was only never used."""
    if os.path.exists(place):
        return True
    if any(is_within(place, os.path.expanduser(folder)) for folder in store.settings.log_folders):
        return False
    return is_within(os.path.realpath(place), os.path.realpath(store.folders.home))


def _portable(path: str, home: Path) -> str:
    if not is_within(path, str(home)):
        return path
    return str("~" / Path(path).relative_to(home))
