"""Jobs for a worker process, which must be able to import them without Qt."""

from collections.abc import Callable

from app.core.checkpoints import make_checkpoint
from app.core.control import forget
from app.core.demo import build_demo
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import Checkpoints, Progress
from app.core.status import status

CATCH_UP_SECONDS = 5


def checkpoint_now(memory: Memory, path: str) -> Checkpoints:
    workspace = memory.registry.at(path)
    Recorder(memory).catch_up(lambda: [workspace], seconds=CATCH_UP_SECONDS)
    return make_checkpoint(memory, workspace)


def fill_demo(memory: Memory) -> str:
    """Returns the workspace to start in."""
    build_demo(memory.folders.home)
    return max(status(memory).workspaces, key=lambda workspace: workspace.packs).path


def plan_pack(memory: Memory, path: str, id: str, progress: Callable[[Progress], None]) -> forget.ForgetPlan:
    Recorder(memory).catch_up(progress=progress)
    return forget.plan_pack(memory, [memory.registry.at(path)], id)
