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
    """Return the workspace of the agent with this name, or None for the default name if no agent has taken it."""
    registry = memory.store.registry
    if name == agents.DEFAULT_AGENT and not agents.find_agent(registry, name):
        return None
    return agents.require_agent(registry, name).path


def describe_init(memory: Memory, scope: Scope, agent: str = "", team: bool = False) -> str:
    """Describe what `init` will change. This does not catch up, so nothing is stored if the user then declines."""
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

    old = tree_setup.read_setup(config, memory.folders, memory.store.settings.tree)
    return old, tree_adoption.describe_adoption(memory.store, old)


def adopt(memory: Memory, old: "OldSetup") -> Notes:
    """Take over the setup, and return the notes of all its agents."""
    from app.core.predecessors import tree_adoption  # slow to import, and seldom needed

    store = memory.store
    memory.catch_up(lambda: [store.registry.at(path) for path in old.agents.values()])
    team = tree_adoption.adopt(store, old)
    result = notes.list_notes(store, team)
    result.problems = old.problems + result.problems
    return result
