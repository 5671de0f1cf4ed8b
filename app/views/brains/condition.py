"""The facts about a brain that the window's status does not hold."""

from typing import NamedTuple

from app.core.memory import Memory


class Condition(NamedTuple):
    """These are read only for the brain that is shown."""

    path: str
    raw_archive: bool
    # Its folder was removed, and only its safety copy is left.
    vanished: bool
    # Git tracks it, and the user has not accepted it yet.
    awaits_trust: bool


def read_condition(memory: Memory, path: str) -> Condition:
    """Return the condition of the brain of the workspace at `path`. This is a job for the bridge."""
    workspace = memory.registry.at(path)
    awaits_trust = not workspace.accepted and memory.placement.is_tracked(workspace)
    return Condition(
        path=path,
        raw_archive=workspace.raw_archive,
        vanished=memory.brain(workspace).vanished,
        awaits_trust=awaits_trust,
    )
