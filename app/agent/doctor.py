"""The whole of `doctor`: the core's checks, and those of the hosts' connections."""

from app.core.errors import Problem
from app.core.operations.doctor import examine
from app.core.operations.memory import Memory


def examine_everything(memory: Memory, fix: bool = False) -> list[Problem]:
    """The problems there are or, with `fix`, those that remain."""
    from app.agent.connect.connections import connection_problems  # its parsers are slow to import

    return examine(memory, fix) + connection_problems(memory.folders)
