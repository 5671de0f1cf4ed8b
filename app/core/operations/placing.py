"""Where brains are kept: accepting one that came with a project, moving one, and joining two."""

from typing import Literal

from msgspec import Struct

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.brains import silence_like
from app.core.operations.memory import Memory
from app.core.operations.transfer.merging import absorb_workspace
from app.core.records import Place
from app.core.results import BrainCondition
from app.core.store.placement import can_hold_brain, project_brain
from app.core.store.store import Store
from app.core.store.workspaces import Workspace


class JoinPlan(Struct):
    """Two workspaces that are to become one."""

    kept_id: str
    absorbed_id: str
    # The text for the person to confirm.
    description: str


def brain_condition(memory: Memory, scope: Scope) -> BrainCondition:
    placement = memory.store.placement

    def read(access: Access) -> BrainCondition:
        workspace = access.own
        return BrainCondition(
            path=workspace.path,
            keeps_raw_archive=workspace.raw_archive,
            has_vanished=placement.brain(workspace).vanished,
            awaits_trust=workspace.move != "waiting" and placement.awaits_trust(workspace),
            awaits_move=workspace.move == "waiting",
            in_data_folder=workspace.in_data_folder,
        )

    return memory.read(scope, read)


def describe_accepting(path: str) -> str:
    """What `accept_brain` will change, for the person to confirm."""
    return _("Agents in {path} will recall whatever the brain in that folder holds.").format(path=path)


def accept_brain(memory: Memory, scope: Scope) -> None:
    """Trust the brain in the workspace's folder, which git tracks or which came with a copy, and read it."""
    store = memory.store

    def accept(access: Access) -> None:
        with access.writing() as transaction:
            with store.registry.edit(store.placement.ensure_registered(access.own)) as workspace:
                workspace.accepted = True
                if not store.placement.belongs_in_data_folder(workspace):
                    workspace.move = workspace.move or "unless-shared"
            transaction.catalog.files.retry_unread(workspace.id)
            transaction.catalog.problems.remove(str(project_brain(workspace.path).path))

    memory.change(scope, accept)
    scope.catch_up(memory)


def workspace_to_move(memory: Memory, scope: Scope) -> Workspace:
    """The scope's workspace. If its brain has a move pending, this does not catch up, which could start the move."""
    workspace = scope.access(memory).own
    return workspace if workspace.move else memory.access(scope).own


def describe_move(path: str, place: Place) -> str:
    """What `move_brain` will change, for the person to confirm."""
    if place == "data":
        text = _("The brain of {path} will move to the data folder. Git and sync tools will see its files deleted.")
    else:
        text = _("The brain of {path} will be kept inside it. A zip, a package or a copy of that folder can carry it.")
    return text.format(path=path)


def move_brain(memory: Memory, scope: Scope, place: Place) -> str:
    """Keep one workspace's brain in this place, whatever the setting for all brains says. Returns its folder."""
    store = memory.store
    workspace = store.placement.ensure_registered(workspace_to_move(memory, scope))
    if place == "project":
        _check_may_hold_brain(store, workspace)
    _move(memory, [workspace], place)
    return str(store.placement.brain(store.registry.refreshed(workspace)).own.path)


def move_all_brains(memory: Memory) -> None:
    """Move every brain to where the setting for all brains says."""
    _move(memory, memory.store.registry.all(), chosen_place="")


def _move(memory: Memory, workspaces: list[Workspace], chosen_place: Place | Literal[""]) -> None:
    """Move brains, as the person agreed. An empty `chosen_place` means where the setting for all brains says."""
    store = memory.store
    ids = {workspace.id for workspace in workspaces}
    waiting_ids = [workspace.id for workspace in workspaces if workspace.move == "waiting"]
    with store.registry.file.edit() as listing:
        for workspace in listing.workspaces:
            if workspace.id in ids:
                workspace.chosen_place = chosen_place
                workspace.move = "agreed"
                workspace.move_untold = False
    if waiting_ids:
        with store.writing() as transaction:
            for workspace_id in waiting_ids:
                # New redaction rules were not applied to a brain while its move waited for the person's answer.
                transaction.catalog.logs.reread_brain(workspace_id)
    finish_moves(memory, workspaces)


def finish_moves(memory: Memory, workspaces: list[Workspace]) -> None:
    """Carry out the moves that are due. Raises `UserError` if one fails; it is tried again at each catch-up."""
    registry = memory.store.registry
    report = memory.catch_up(
        lambda: [registry.refreshed(workspace) for workspace in workspaces], thorough=True, label=_("Moving")
    )
    reasons = {problem.path: problem.reason for problem in report.problems}
    for workspace in map(registry.refreshed, workspaces):
        if workspace.move and workspace.path in reasons:
            message = _("Nothing is lost, but the move is not finished: {cause}")
            raise UserError(message.format(cause=reasons[workspace.path]))


def plan_join(memory: Memory, scope: Scope, other_folder: str) -> JoinPlan:
    """Plan to make the workspace in `other_folder` a part of the scope's."""
    placement = memory.store.placement
    memory.catch_up(thorough=True)
    kept = scope.access(memory).own
    absorbed = placement.find_workspace(other_folder)
    if not absorbed.is_registered:
        raise UserError(_("Nothing is stored for {path}, so there is nothing to join.").format(path=absorbed.path))
    if absorbed.id == kept.id:
        raise UserError(_("Both folders are the workspace {path} already.").format(path=kept.path))
    template = _("All memory of {absorbed} will become part of {kept}, with its links. This cannot be undone.")
    description = template.format(absorbed=absorbed.path, kept=kept.path)
    if not absorbed.in_data_folder:
        description += " " + _("Its brain will leave that project, and git and sync tools will see the files deleted.")
    if kept.records and not absorbed.records:
        description += " " + _("It is muted, so the joined workspace will be muted too.")
    return JoinPlan(placement.ensure_registered(kept).id, absorbed.id, description)


def join(memory: Memory, plan: JoinPlan) -> None:
    """Make two workspaces one. Sessions in either folder are recorded in it from now on."""
    store = memory.store
    kept = store.registry.owner(plan.kept_id)
    absorbed = store.registry.owner(plan.absorbed_id)
    # If one is muted, the other's silence begins now, so that its earlier talk is noted as such.
    silence_like(memory, kept, absorbed)
    silence_like(memory, absorbed, kept)
    absorbed = store.registry.refreshed(absorbed)
    # In the data folder its brain is found by id, so the catch-up can merge it into the kept workspace's brain.
    _move(memory, [absorbed], chosen_place="data")
    with store.writing() as transaction:
        transaction.catalog.state.set_erasing(True)  # The cache lists items under the id that is about to go.
        transaction.commit()
        store.locator.left_out.carry_over(absorbed, store.registry.owner(plan.kept_id).path)
        with store.registry.file.edit() as listing:
            absorb_workspace(listing, kept_id=plan.kept_id, absorbed_id=plan.absorbed_id)
        transaction.erase_cache()
    memory.catch_up(label=_("Moving"))
    finish_moves(memory, [store.registry.owner(plan.kept_id)])


def _check_may_hold_brain(store: Store, workspace: Workspace) -> None:
    if not can_hold_brain(workspace.path):
        raise UserError(_("{path} is missing or read-only, so it cannot hold a brain.").format(path=workspace.path))
    if workspace.in_data_folder and store.placement.awaits_trust(workspace):
        message = _("{path} holds another brain. Delete that, or run `memory-calendar brain accept` first.")
        raise UserError(message.format(path=workspace.path))
