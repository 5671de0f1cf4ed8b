"""Opting a workspace in and out, and agents: workspaces with a name."""

import os
from collections.abc import Sequence

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store import access
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace
from app.core.tree import places, stamps

DEFAULT_AGENT = "default"
NAME_CHARS = 64


def agents(registry: Registry) -> list[Workspace]:
    return [workspace for workspace in registry.all() if workspace.tree and workspace.agent]


def named(registry: Registry, name: str) -> Workspace | None:
    return next((agent for agent in agents(registry) if agent.agent.casefold() == name.strip().casefold()), None)


def require_named(registry: Registry, name: str) -> Workspace:
    if not (agent := named(registry, name)):
        known = ", ".join(agent.agent for agent in agents(registry)) or "-"
        raise UserError(
            _("No agent is named {name!r} (known: {known}). Name one with `tree init --agent`.").format(
                name=name[:NAME_CHARS], known=known
            )
        )
    return agent


def team_of(registry: Registry, workspace: Workspace) -> list[Workspace]:
    """The workspace, then the agents that are linked with it both ways."""
    mates = (a for a in agents(registry) if a.id in workspace.links and workspace.id in a.links and not a.muted)
    return [workspace, *mates]


def describe_init(store: Store, workspace: Workspace, agent: str = "", team: bool = False) -> str:
    """What `init` will change, for the person to confirm. Raises what it would."""
    name = _name(store, workspace, agent, team)
    threshold = store.settings.tree.threshold
    lines = [
        _("MEMORY.md and memory/*.md in {path} become notes that you and your agents can search.").format(
            path=workspace.path
        ),
        _("New notes are added to MEMORY.md. A note that fades below {threshold} moves to memory/archive/.").format(
            threshold=threshold
        ),
        *describe_symlinks(store, workspace),
    ]
    if name:
        lines.append(_("Its agent name will be {name}.").format(name=name))
    if team and (others := [other.agent for other in agents(store.registry) if other.id != workspace.id]):
        lines.append(describe_team([name, *others]))
    return "\n".join(lines)


def describe_team(names: Sequence[str]) -> str:
    return _("These agents will read each other's whole memory, conversations included: {names}.").format(
        names=", ".join(names)
    )


def describe_symlinks(store: Store, workspace: Workspace) -> list[str]:
    folder = places.UsersFolder(store, workspace)
    lines = []
    for name in places.note_files(workspace.path):
        try:
            if (target := folder.target(name)) != folder.root / name:
                lines.append(_("{name} is a symlink: {target} is read and changed.").format(name=name, target=target))
        except UserError as refusal:
            lines.append(str(refusal))
    return lines


def init(store: Store, workspace: Workspace, agent: str = "", team: bool = False) -> Workspace:
    """Opt in. No note file is changed."""
    from app.core.tree.scanning import scan

    name = _name(store, workspace, agent, team)
    workspace = store.placement.registered(workspace)
    with store.writing() as transaction:
        with store.registry.edit(workspace) as edited:
            edited.tree = True
            edited.agent = name
        for other in agents(store.registry) if team else ():
            link_both_ways(store, edited, other)
        scan(store, transaction, store.placement.registered(workspace))
    return store.placement.registered(workspace)


def link_both_ways(store: Store, first: Workspace, second: Workspace) -> None:
    if first.id != second.id:
        access.set_link(store.registry, first, second, linked=True, now=store.clock.now())
        access.set_link(store.registry, second, first, linked=True, now=store.clock.now())


def stop(store: Store, workspace: Workspace) -> None:
    """Opt out. Files, links and the log stay, so `init` goes on from there."""
    from app.core.tree.scanning import announce, drop

    places.require_tree(workspace)
    with store.writing() as transaction:
        with store.registry.edit(workspace) as edited:
            edited.tree = False
        drop(transaction, workspace, transaction.catalog.items.notes([workspace.id]))
        stamps.mark_stale(store, workspace)
        announce(transaction, workspace)


def check_name(registry: Registry, workspace: Workspace, name: str) -> None:
    if len(name) > NAME_CHARS or not name.isprintable():
        raise UserError(_("An agent's name is one line of at most {limit} characters.").format(limit=NAME_CHARS))
    if name and (other := named(registry, name)) and other.path != workspace.path:
        raise UserError(
            _("{path} is already the agent {name!r}. Choose another name.").format(path=other.path, name=name)
        )


def _name(store: Store, workspace: Workspace, agent: str, team: bool) -> str:
    if not os.path.isdir(workspace.path):
        raise UserError(_("{path} is missing. Put the folder back first.").format(path=workspace.path))
    name = agent.strip() or workspace.agent or (workspace.name if team else "")
    check_name(store.registry, workspace, name)
    return name
