"""Checkpoints: making one on request, and listing them. The automatic ones come from the packer."""

from collections.abc import Sequence

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import EVERYWHERE, Access, Requester, Scope
from app.core.operations.memory import Memory
from app.core.recall.cards import checkpoints_of
from app.core.records import Checkpoint
from app.core.results import CheckpointInfo, Checkpoints
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording


def make_checkpoint(memory: Memory, requester: Requester) -> Checkpoints:
    """End the latest pack of the calling session or, for a person, of the workspace's latest session."""
    return memory.change(requester, lambda access: _make_checkpoint(memory.store, access))


def list_checkpoints(memory: Memory, scope: Scope) -> Checkpoints:
    """The checkpoints of the workspace's own brain, oldest first."""
    return memory.read(scope, lambda access: Checkpoints(checkpoints_since(memory.store, access.own_or_all(), 0)))


def recent_checkpoints(memory: Memory, since: int) -> list[CheckpointInfo]:
    """The checkpoints of every workspace from the time `since` on, oldest first."""
    return memory.read(EVERYWHERE, lambda access: checkpoints_since(memory.store, access.own_or_all(), since))


def checkpoints_since(store: Store, workspaces: Sequence[Workspace], since: int) -> list[CheckpointInfo]:
    """The workspaces' checkpoints from `since` on, oldest first. It does not catch up, so fronts must not call it."""
    found = []
    for item in store.catalog.items.with_checkpoints([workspace.id for workspace in workspaces], since):
        item.checkpoints = [checkpoint for checkpoint in item.checkpoints if checkpoint.time >= since]
        found += checkpoints_of(store.registry, store.clock, item)
    return sorted(found, key=lambda checkpoint: checkpoint.time)


def _make_checkpoint(store: Store, access: Access) -> Checkpoints:
    workspace = access.own
    access.check_may_add()
    require_recording(workspace)
    session = access.checkpoint_session()
    if access.is_indexing:  # the latest pack so far may be an old one
        raise UserError(_("Earlier conversations are still being stored. Try again in a minute."))
    with access.writing() as transaction:
        item = transaction.catalog.items.latest_pack(workspace.id, session)
        pack = transaction.load_pack(workspace, item.file) if item else None
        if not item or not pack:
            raise UserError(_("No conversation is stored here yet. Talk to an agent, or run `memory-calendar sync`."))
        checkpoint = Checkpoint(store.clock.now(), "manual")
        pack.checkpoints = sorted({*pack.checkpoints, checkpoint})
        transaction.save_pack(workspace, pack, item.file)
    item.checkpoints = [checkpoint]  # only the new one is reported
    return Checkpoints(checkpoints_of(store.registry, store.clock, item))
