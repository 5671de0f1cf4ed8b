"""Checkpoints: making one on request, and listing them. The automatic ones come from the packer."""

from collections.abc import Sequence

from app.core.access import require_recording
from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recall.cards import checkpoints_of
from app.core.records import Checkpoint
from app.core.results import CheckpointInfo, Checkpoints
from app.core.store.workspaces import Workspace


def make_checkpoint(memory: Memory, workspace: Workspace, session: str | None = None) -> Checkpoints:
    """End the latest pack of `session`, or of the workspace's latest session. Catch up first."""
    require_recording(workspace)
    with memory.writing() as transaction:
        condition = "brain = ? AND kind = 'pack' AND session = coalesce(?, session) ORDER BY end DESC, number DESC"
        latest = transaction.catalog.items(f"{condition} LIMIT 1", workspace.id, session)
        if not latest or not (pack := transaction.load_pack(workspace, latest[0].file)):
            raise UserError(_("No conversation is stored here yet. Talk to an agent, or run `memory-calendar sync`."))
        made = Checkpoint(memory.clock.now(), "manual")
        pack.checkpoints = sorted({*pack.checkpoints, made})
        transaction.save_pack(workspace, pack, latest[0].file)
    latest[0].checkpoints = [made]
    return Checkpoints(checkpoints_of(memory, latest[0]))


def list_checkpoints(memory: Memory, workspaces: Sequence[Workspace]) -> Checkpoints:
    """Oldest first."""
    return Checkpoints(_checkpoints(memory, workspaces, 0))


def since(memory: Memory, time: int) -> list[CheckpointInfo]:
    return _checkpoints(memory, memory.registry.all(), time)


def _checkpoints(memory: Memory, workspaces: Sequence[Workspace], since: int) -> list[CheckpointInfo]:
    items = memory.catalog.items(
        "checkpoints != '[]' AND brain IN (SELECT value FROM json_each(?))"
        " AND json_extract(checkpoints, '$[#-1].time') >= ? ORDER BY start",
        *([workspace.id for workspace in workspaces], since),
    )
    found = [
        info for item in items for info in checkpoints_of(memory, item) if info.time.timestamp() * 1000 >= since - 1
    ]
    return sorted(found, key=lambda info: info.time)
