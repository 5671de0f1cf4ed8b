"""Reads a brain that came with a project and that the person has accepted. This module is a `Feed` of the recorder.

The workspace's own brain stays in the data folder, so nothing is written into the project.
"""

from typing import TYPE_CHECKING, Final

from app.core.store.brain_files import is_record
from app.core.store.placement import project_brain
from app.core.store.store import Store
from app.core.store.survey import ForgottenElsewhere
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

FEED_NAME: Final = "accepted"


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    """Return the workspaces whose accepted brains have changed since they were last read."""
    return [
        workspace
        for workspace in workspaces
        if workspace.accepted
        and workspace.in_data_folder
        and stamp(store, workspace) != store.catalog.state.feed_stamp(FEED_NAME, workspace.id)
    ]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    """Merge the accepted brain's files into the workspace's own."""
    from app.core.store.reconcile import Reconciler  # slow to import, and `stale` does not need it

    files_stamp = stamp(store, workspace)
    source = project_brain(workspace.path)
    own_folder = transaction.brain(workspace).folder
    reconciler = Reconciler(transaction, workspace)
    for name in filter(is_record, source.names()):
        data = source.read(name)
        if data is not None and data != own_folder.read(name):
            reconciler.settle(name, data)
    if reconciler.met_tombstone:
        # The cache may still hold what a new tombstone erases, so it must be rebuilt.
        raise ForgottenElsewhere
    transaction.catalog.state.put_feed_stamp(FEED_NAME, workspace.id, files_stamp)


def location(_store: Store, workspace: Workspace) -> str:
    return str(project_brain(workspace.path).path)


def stamp(_store: Store, workspace: Workspace) -> str:
    """Return a text that changes when a file of the brain is added or replaced. It is empty if there is no brain."""
    folders = project_brain(workspace.path).folders()
    return " ".join(sorted(f"{name}:{status.st_mtime_ns}" for name, status in folders))
