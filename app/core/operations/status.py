"""Every workspace with its totals, and the problems that need attention."""

from pathlib import Path

from app.core.errors import Problem
from app.core.operations.access import EVERYWHERE
from app.core.operations.memory import Memory
from app.core.results import Status, WorkspaceStatus
from app.core.store.brain import tracked_problem
from app.core.store.catalog.activity import BrainTotals
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system.folders import BRAIN_FOLDER


def status(memory: Memory, known_problems: list[Problem] | None = None) -> Status:
    """The window passes the `known_problems` that its recording process reported, which saves looking for them."""

    def read(_access: object) -> Status:
        workspaces = _workspace_statuses(memory.store)
        problems = all_problems(memory) if known_problems is None else known_problems
        return Status(workspaces, problems, memory.settings.recording)

    return memory.read(EVERYWHERE, read)


def all_problems(memory: Memory) -> list[Problem]:
    """The problems on record, and those that the latest catch-up met. This does not catch up itself."""
    store = memory.store
    workspaces = store.registry.all()
    problems = store.placement.vanished_brains(workspaces) + memory.catch_up_problems()
    for workspace in workspaces:
        if workspace.came_with_git and not workspace.accepted:
            problems.append(tracked_problem(Path(workspace.path, BRAIN_FOLDER)))
    problems += store.catalog.problems.current() + memory.recorder.feed_problems()
    return list(dict.fromkeys(problems))


def _workspace_statuses(store: Store) -> list[WorkspaceStatus]:
    """Most recently active first."""
    totals = store.catalog.activity.totals_by_brain()
    sizes = store.catalog.files.bytes_by_brain()
    empty = BrainTotals()

    def last_active(workspace: Workspace) -> int:
        return totals.get(workspace.id, empty).last_active or 0

    return [
        _workspace_status(store, workspace, totals.get(workspace.id, empty), sizes.get(workspace.id, 0))
        for workspace in sorted(store.registry.all(), key=last_active, reverse=True)
    ]


def _workspace_status(store: Store, workspace: Workspace, totals: BrainTotals, size: int) -> WorkspaceStatus:
    return WorkspaceStatus(
        path=workspace.path,
        name=workspace.name,
        muted=workspace.muted,
        brains=[other.path for other in store.registry.read_by(workspace)],
        sessions=totals.sessions,
        packs=totals.packs,
        messages=totals.messages,
        pins=totals.pins,
        bytes=size,
        folder=str(store.placement.brain(workspace).own.path),
        last_active=None if totals.last_active is None else store.clock.local(totals.last_active),
        offered_links=workspace.offered_links,
    )
