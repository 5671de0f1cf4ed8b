"""Opting a workspace in and out, and agents: workspaces with a name."""

import os
from collections.abc import Sequence

from app.core import access
from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.core.tree import places, stamps

DEFAULT_AGENT = "default"
NAME_CHARS = 64


def agents(memory: Memory) -> list[Workspace]:
    return [workspace for workspace in memory.registry.all() if workspace.tree and workspace.agent]


def named(memory: Memory, name: str) -> Workspace | None:
    return next((agent for agent in agents(memory) if agent.agent.casefold() == name.strip().casefold()), None)


def require_named(memory: Memory, name: str) -> Workspace:
    if not (agent := named(memory, name)):
        known = ", ".join(agent.agent for agent in agents(memory)) or "-"
        raise UserError(
            _("No agent is named {name!r} (known: {known}). Name one with `tree init --agent`.").format(
                name=name[:NAME_CHARS], known=known
            )
        )
    return agent


def team_of(memory: Memory, workspace: Workspace) -> list[Workspace]:
    """The workspace, then the agents that are linked with it both ways."""
    mates = (a for a in agents(memory) if a.id in workspace.links and workspace.id in a.links and not a.muted)
    return [workspace, *mates]


def describe_init(memory: Memory, workspace: Workspace, agent: str = "", team: bool = False) -> str:
    """What `init` will change, for the person to confirm. Raises what it would."""
    name = _name(memory, workspace, agent, team)
    threshold = memory.settings.tree.threshold
    lines = [
        _("MEMORY.md and memory/*.md in {path} become notes that you and your agents can search.").format(
            path=workspace.path
        ),
        _("New notes are added to MEMORY.md. A note that fades below {threshold} moves to memory/archive/.").format(
            threshold=threshold
        ),
        *describe_symlinks(memory, workspace),
    ]
    if name:
        lines.append(_("Its agent name will be {name}.").format(name=name))
    if team and (others := [other.agent for other in agents(memory) if other.id != workspace.id]):
        lines.append(describe_team([name, *others]))
    return "\n".join(lines)


def describe_team(names: Sequence[str]) -> str:
    return _("These agents will read each other's whole memory, conversations included: {names}.").format(
        names=", ".join(names)
    )


def describe_symlinks(memory: Memory, workspace: Workspace) -> list[str]:
    folder = places.UsersFolder(memory, workspace)
    lines = []
    for name in places.note_files(workspace.path):
        try:
            if (target := folder.target(name)) != folder.root / name:
                lines.append(_("{name} is a symlink: {target} is read and changed.").format(name=name, target=target))
        except UserError as refusal:
            lines.append(str(refusal))
    return lines


def init(memory: Memory, workspace: Workspace, agent: str = "", team: bool = False) -> Workspace:
    """Opt in. No note file is changed."""
    from app.core.tree.scanning import scan

    name = _name(memory, workspace, agent, team)
    workspace = memory.registered(workspace)
    with memory.writing() as transaction:
        with memory.registry.edit(workspace) as edited:
            edited.tree = True
            edited.agent = name
        for other in agents(memory) if team else ():
            link_both_ways(memory, edited, other)
        scan(memory, transaction, memory.registered(workspace))
    return memory.registered(workspace)


def link_both_ways(memory: Memory, first: Workspace, second: Workspace) -> None:
    if first.id != second.id:
        access.set_link(memory, first, second, True)
        access.set_link(memory, second, first, True)


def stop(memory: Memory, workspace: Workspace) -> None:
    """Opt out. Files, links and the log stay, so `init` goes on from there."""
    from app.core.tree.scanning import announce, drop

    places.require_tree(workspace)
    with memory.writing() as transaction:
        with memory.registry.edit(workspace) as edited:
            edited.tree = False
        drop(transaction, workspace, transaction.catalog.items("brain = ? AND kind = 'note'", workspace.id))
        stamps.mark_stale(memory, workspace)
        announce(transaction, workspace)


def check_name(memory: Memory, workspace: Workspace, name: str) -> None:
    if len(name) > NAME_CHARS or not name.isprintable():
        raise UserError(_("An agent's name is one line of at most {limit} characters.").format(limit=NAME_CHARS))
    if name and (other := named(memory, name)) and other.path != workspace.path:
        raise UserError(
            _("{path} is already the agent {name!r}. Choose another name.").format(path=other.path, name=name)
        )


def _name(memory: Memory, workspace: Workspace, agent: str, team: bool) -> str:
    if not os.path.isdir(workspace.path):
        raise UserError(_("{path} is missing. Put the folder back first.").format(path=workspace.path))
    name = agent.strip() or workspace.agent or (workspace.name if team else "")
    check_name(memory, workspace, name)
    return name
