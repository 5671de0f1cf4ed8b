"""Starting to record, storing everything at once, and noticing renamed folders while recording."""

import os
from collections.abc import Iterable, Mapping

from app.core.hosts import HOSTS
from app.core.i18n import _
from app.core.operations.access import EVERYWHERE
from app.core.operations.brains import note_newly_visible_logs
from app.core.operations.memory import Memory
from app.core.operations.status import all_problems
from app.core.recording.log_places import log_places
from app.core.recording.scanner import LogScanner
from app.core.results import FoundWorkspace, SyncReport
from app.core.store.workspaces import typed_path
from app.core.system import log


def found_workspaces(memory: Memory) -> list[FoundWorkspace]:
    """The workspaces that the hosts' logs name, busiest first. Writes nothing."""
    from app.core.recording import consent  # slow to import, and `sync` does not need it

    return consent.found_workspaces(memory.store)


def dry_run(memory: Memory) -> SyncReport:
    """What `sync` would store. Writes nothing."""
    from app.core.recording import consent

    return consent.dry_run(memory.store)


def path_to_skip(memory: Memory, found: Iterable[FoundWorkspace], folder: str) -> str:
    """The path of the workspace that a typed folder means. A folder that was `found` in the logs need not exist."""
    found_paths = {workspace.path for workspace in found}
    for path in (folder, typed_path(folder)):
        if path in found_paths:
            return path
    return memory.store.placement.find_workspace(folder).path


def describe_place_of_brains(data_folder: str, *, in_projects: bool) -> str:
    """Where conversations will be written, for the person who agrees to recording."""
    if in_projects:
        return _("Each workspace's memory, its brain, is kept inside the project, in .memory-calendar.")
    template = _("Each workspace's memory, its brain, is kept in {folder}, outside the project.")
    return template.format(folder=data_folder)


def describe_risk_in_projects() -> str:
    """What the person risks by keeping brains inside their projects."""
    return _("A zip, a package or a copy of a project can then carry your conversations to other people.")


def choose_place_of_brains(memory: Memory, *, in_projects: bool) -> None:
    """Apply the choice of the first run. The brains that exist already, as after a pin, move too."""
    from app.core.operations.settings import set_option  # slow to import, and `sync` does not need it

    if in_projects == memory.settings.brains_in_data_folder:
        set_option(memory, EVERYWHERE, "brains-in-data-folder", not in_projects)


def start_recording(memory: Memory, skipped: Iterable[str] | None = None) -> None:
    """Note the person's consent, also for each host that is new to them. `skipped` replaces the left-out workspaces."""
    has_new_hosts = not memory.settings.hosts.keys() >= HOSTS.keys()
    if memory.settings.recording and skipped is None and not has_new_hosts:
        return
    locator = memory.store.locator
    locator.tracker.check_all()  # `skipped` has the paths that the folders have now.
    with locator.left_out.editing() as settings:
        settings.recording = True
        settings.hosts = dict.fromkeys(HOSTS, True) | settings.hosts
        if skipped is not None:
            settings.skipped = sorted(set(skipped))
    locator.tracker.check_left_out()
    if has_new_hosts:
        note_newly_visible_logs(memory)


def new_hosts(memory: Memory) -> list[str]:
    """The ids of the hosts that have logs here, and that came with an update after recording was started."""
    settings = memory.settings
    if not settings.recording:
        return []
    places = [place for place in log_places(memory.folders, settings) if place.host.host not in settings.hosts]
    found_ids = {log.source.host for log in LogScanner().scan(places)}
    return [host_id for host_id in HOSTS if host_id in found_ids]


def set_hosts_recorded(memory: Memory, answers: Mapping[str, bool]) -> None:
    """Note, by id, whether each of these hosts is to be recorded."""
    with memory.store.settings_file.edit() as settings:
        settings.hosts |= answers
    note_newly_visible_logs(memory)


def sync(memory: Memory) -> SyncReport:
    """Start recording if need be, and store what is new in every log. The report has every known problem.

    Raises `OSError` if the disk has failed under every brain, as when the one that holds them all is full.
    """
    start_recording(memory)
    report = memory.catch_up(thorough=True)
    disk_errors = memory.recorder.disk_errors
    if disk_errors and len(disk_errors) == len(memory.store.registry.all()):
        raise disk_errors[0]
    report.problems = all_problems(memory)
    log.info("Synced", sessions=report.sessions, messages=report.messages, problems=len(report.problems))
    return report


def has_seen_logs(memory: Memory) -> bool:
    """Whether the latest catch-up found any host's log."""
    return bool(memory.recorder.backlog.scanner.logs)


class RenameFinder:
    """Finds the new names of workspaces' folders for a long-running process, before any log names them."""

    def __init__(self, memory: Memory) -> None:
        self._store = memory.store
        self._missing_paths: set[str] = set()

    def look(self) -> None:
        """Search for renamed folders, but only if one went missing since the last call. A deleted one stays missing."""
        workspaces = self._store.registry.all()
        missing_paths = {workspace.path for workspace in workspaces if not os.path.isdir(workspace.path)}
        if missing_paths - self._missing_paths:
            self._store.locator.tracker.check_all()
        self._missing_paths = missing_paths
