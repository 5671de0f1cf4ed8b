"""Opting a workspace into the memory tree and out of it, and finding an agent by its name."""

from pathlib import Path
from typing import TYPE_CHECKING

from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.results.tree import Notes
from app.core.tree import agents, notes

if TYPE_CHECKING:
    from app.core.predecessors.tree_setup import OldSetup


def agent_path(memory: Memory, name: str) -> str | None:
    """The workspace of the agent with this name. None for the default name, unless some agent has taken it."""
    registry = memory.store.registry
    if name == agents.DEFAULT_AGENT and not agents.named(registry, name):
        return None
    return agents.require_named(registry, name).path


def describe_init(memory: Memory, scope: Scope, agent: str = "", team: bool = False) -> str:
    """What `init` will change, for the person to confirm. It does not catch up, so a refusal leaves nothing stored."""
    return agents.describe_init(memory.store, scope.access(memory).own, agent, team)


def init(memory: Memory, scope: Scope, agent: str = "", team: bool = False) -> Notes:
    """Opt the workspace in, and return its notes. With `team`, link it both ways with every other agent."""

    def change(access: Access) -> Notes:
        workspace = agents.init(memory.store, access.own, agent, team)
        return notes.list_notes(memory.store, [workspace])

    return memory.change(scope, change)


def stop(memory: Memory, scope: Scope) -> None:
    """Opt the workspace out. Its files and history stay."""
    memory.change(scope, lambda access: agents.stop(memory.store, access.own))


def plan_adoption(memory: Memory, config: Path) -> tuple["OldSetup", str]:
    """Read a Memory-Like-A-Tree setup. Returns it, with what `adopt` will change for the person to confirm."""
    from app.core.predecessors import tree_adoption, tree_setup  # slow to import, and seldom needed

    old = tree_setup.OldSetup(memory.store, config)
    return old, tree_adoption.describe_adoption(memory.store, old)


def adopt(memory: Memory, old: "OldSetup") -> Notes:
    """Take over the setup, and return the notes of all its agents."""
    from app.core.predecessors import tree_adoption

    store = memory.store
    memory.catch_up(lambda: [store.registry.at(path) for path in old.agents.values()])
    result = notes.list_notes(store, tree_adoption.adopt(store, old))
    result.problems = old.problems + result.problems
    return result
