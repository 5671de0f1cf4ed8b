"""Runs all of `doctor`'s checks: those of the core, and those of the connections to hosts."""

from app.core.errors import Problem
from app.core.operations.doctor import examine
from app.core.operations.memory import Memory


def examine_everything(memory: Memory, fix: bool = False) -> list[Problem]:
    """Return the problems found or, with `fix`, those that remain after repairing."""
    from app.agent.connect.connections import connection_problems  # the config parsers are slow to import

    return examine(memory, fix) + connection_problems(memory.folders)
