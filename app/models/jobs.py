"""Jobs for a worker process, which must be able to import them without Qt."""

from app.core.checkpoints import make_checkpoint
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import Checkpoints

CATCH_UP_SECONDS = 5


def checkpoint_now(memory: Memory, path: str) -> Checkpoints:
    workspace = memory.registry.at(path)
    Recorder(memory).catch_up(lambda: [workspace], seconds=CATCH_UP_SECONDS)
    return make_checkpoint(memory, workspace)
