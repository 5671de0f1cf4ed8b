"""Opts a workspace into the memory tree and out of it.

In the tree, an "agent" is a workspace that has a tree and a name. Its "team" is the agents linked with it both ways.
"""

import os
from collections.abc import Sequence

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store import access
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace
from app.core.tree import places, stamps

DEFAULT_AGENT = "default"
MAX_NAME_CHARS = 64


def all_agents(registry: Registry) -> list[Workspace]:
    return [workspace for workspace in registry.all() if workspace.tree and workspace.agent]


def find_agent(registry: Registry, name: str) -> Workspace | None:
    """Return the agent with this name, ignoring case."""
    folded_name = name.strip().casefold()
    for workspace in all_agents(registry):
        if workspace.agent.casefold() == folded_name:
            return workspace
    return None


def require_agent(registry: Registry, name: str) -> Workspace:
    """Like `find_agent`, but raise an error that lists the known names if there is no such agent."""
    if agent := find_agent(registry, name):
        return agent
    known_names = ", ".join(workspace.agent for workspace in all_agents(registry))
    message = _("No agent is named {name!r} (known: {known}). Name one with `tree init --agent`.")
    raise UserError(message.format(name=name[:MAX_NAME_CHARS], known=known_names or "-"))


def team_of(registry: Registry, workspace: Workspace) -> list[Workspace]:
    """Return the workspace, followed by the agents that are linked with it both ways and are not muted."""
    team = [workspace]
    for other in all_agents(registry):
        is_linked_both_ways = other.id in workspace.links and workspace.id in other.links
        if is_linked_both_ways and not other.muted:
            team.append(other)
    return team


def describe_init(store: Store, workspace: Workspace, agent: str = "", team: bool = False) -> str:
    """Describe what `init` will change, for the user to confirm. Raises the same errors as `init`."""
    name = _choose_name(store.registry, workspace, agent, team)
    about_notes = _(
        "MEMORY.md and the Markdown under memory/ in {path} become notes that you and your agents can search."
    )
    about_archive = _("New notes are added to MEMORY.md. A note that fades below {threshold} moves to memory/archive/.")
    lines = [
        about_notes.format(path=workspace.path),
        about_archive.format(threshold=store.settings.tree.threshold),
        *_describe_symlinks(store, workspace),
    ]
    if name:
        lines.append(_("Its agent name will be {name}.").format(name=name))
    if team:
        other_names = [other.agent for other in all_agents(store.registry) if other.id != workspace.id]
        if other_names:
            lines.append(describe_team([name, *other_names]))
    return "\n".join(lines)


def describe_team(names: Sequence[str]) -> str:
    """Return the warning that is shown before these agents are linked with each other."""
    message = _("These agents will read each other's whole memory, conversations included: {names}.")
    return message.format(names=", ".join(names))


def _describe_symlinks(store: Store, workspace: Workspace) -> list[str]:
    """Return a line for each note file that is a symlink, saying where it leads or why it is refused."""
    folder = places.WorkspaceFolder(store, workspace)
    lines = []
    for name in places.note_files(workspace.path):
        try:
            target = folder.resolve(name)
        except UserError as refusal:
            lines.append(str(refusal))
            continue
        if target != folder.root / name:
            lines.append(_("{name} is a symlink: {target} is read and changed.").format(name=name, target=target))
    return lines


def init(store: Store, workspace: Workspace, agent: str = "", team: bool = False) -> Workspace:
    """Opt the workspace in, without changing any note file. With `team`, link it both ways with every other agent."""
    from app.core.tree import indexing  # slow to import, and looking up an agent does not need it

    name = _choose_name(store.registry, workspace, agent, team)
    workspace = store.placement.ensure_registered(workspace)
    with store.writing() as transaction:
        with store.registry.edit(workspace) as edited:
            edited.tree = True
            edited.agent = name
        if team:
            for other in all_agents(store.registry):
                link_both_ways(store, edited, other)
        indexing.index_notes(store, transaction, store.placement.ensure_registered(workspace))
    return store.placement.ensure_registered(workspace)


def link_both_ways(store: Store, first: Workspace, second: Workspace) -> None:
    if first.id != second.id:
        access.add_link(store.registry, first, second, now=store.clock.now())
        access.add_link(store.registry, second, first, now=store.clock.now())


def stop(store: Store, workspace: Workspace) -> None:
    """Opt the workspace out. Its files, links and event logs stay, so a later `init` continues from them."""
    from app.core.tree import indexing  # slow to import, and looking up an agent does not need it

    places.require_tree(workspace)
    with store.writing() as transaction:
        with store.registry.edit(workspace) as edited:
            edited.tree = False
        indexing.remove_notes(transaction, workspace, transaction.catalog.items.notes([workspace.id]))
        transaction.catalog.problems.remove_in_note_files(workspace.id)
        stamps.mark_stale(store, workspace)
        indexing.announce_change(transaction, workspace)


def check_name(registry: Registry, workspace: Workspace, name: str) -> None:
    """Raise an error unless the workspace may take this agent name. An empty name is always allowed."""
    if len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise UserError(_("An agent's name is one line of at most {limit} characters.").format(limit=MAX_NAME_CHARS))
    if not name:
        return
    other = find_agent(registry, name)
    if other and other.path != workspace.path:
        message = _("{path} is already the agent {name!r}. Choose another name.")
        raise UserError(message.format(path=other.path, name=name))


def _choose_name(registry: Registry, workspace: Workspace, requested_name: str, team: bool) -> str:
    """Return the agent name that `init` gives the workspace. Only a member of a team must have one."""
    if not os.path.isdir(workspace.path):
        raise UserError(_("{path} is missing. Put the folder back first.").format(path=workspace.path))
    name = requested_name.strip() or workspace.agent
    if team and not name:
        name = workspace.name
    check_name(registry, workspace, name)
    return name
