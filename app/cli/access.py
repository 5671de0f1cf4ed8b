"""`mute`, `unmute` and `brain`."""

import click

from app.cli import output
from app.cli.context import App, confirm, json_option, scope_of, workspace_option, yes_option
from app.cli.recording import print_offered_links
from app.core.i18n import _
from app.core.operations import brains, placing
from app.core.operations.access import Scope
from app.core.records import Place
from app.core.results import LinkedBrain, LinkedBrains

other_brain_argument = click.argument("other", metavar="DIR")


@click.command()
@workspace_option
@json_option
@click.pass_obj
def mute(app: App, folder: str | None, as_json: bool) -> None:
    """Stop recording and searching a workspace. Nothing is deleted."""
    _set_muted(app, folder, muted=True, as_json=as_json)


@click.command()
@workspace_option
@json_option
@click.pass_obj
def unmute(app: App, folder: str | None, as_json: bool) -> None:
    """Record and search a workspace again. What was said meanwhile stays out."""
    _set_muted(app, folder, muted=False, as_json=as_json)


def _set_muted(app: App, folder: str | None, *, muted: bool, as_json: bool) -> None:
    path = brains.set_muted(app.memory, scope_of(folder), muted)
    if as_json:
        output.print_json({"path": path, "muted": muted})
    elif muted:
        output.say(_("Muted {path}.").format(path=path))
    else:
        output.say(_("Unmuted {path}.").format(path=path))


@click.group()
def brain() -> None:
    """Choose which brains a workspace reads."""


@brain.command("list")
@workspace_option
@json_option
@click.pass_obj
def list_brains(app: App, folder: str | None, as_json: bool) -> None:
    """List the brains that the workspace reads."""
    _print_brains(brains.list_brains(app.memory, scope_of(folder)), as_json)


@brain.command()
@other_brain_argument
@workspace_option
@yes_option
@json_option
@click.pass_obj
def link(app: App, other: str, folder: str | None, yes: bool, as_json: bool) -> None:
    """Let the workspace read DIR's brain."""
    _set_link(app, folder, other, linked=True, yes=yes, as_json=as_json)


@brain.command()
@other_brain_argument
@workspace_option
@yes_option
@json_option
@click.pass_obj
def unlink(app: App, other: str, folder: str | None, yes: bool, as_json: bool) -> None:
    """Stop the workspace reading DIR's brain. Unlinked from its own, it records nothing."""
    _set_link(app, folder, other, linked=False, yes=yes, as_json=as_json)


@brain.command()
@click.argument("new", metavar="DIR")
@click.option("--link-all", is_flag=True, help="Let every known workspace read it.")
@yes_option
@click.pass_obj
def create(app: App, new: str, link_all: bool, yes: bool) -> None:
    """Give any folder a brain, such as one for lessons that all projects share."""
    if link_all:
        app.memory.notice_workspaces()
        confirm(brains.describe_sharing(new), yes)
    created = brains.create_brain(app.memory, new)
    if link_all:
        brains.link_everywhere(app.memory, Scope(created))
    output.say(_("{path} has a brain now.").format(path=created))


@brain.command()
@workspace_option
@yes_option
@click.pass_obj
def accept(app: App, folder: str | None, yes: bool) -> None:
    """Trust a brain that came with git, a sync tool or a copy of the folder."""
    scope = scope_of(folder)
    path = brains.list_brains(app.memory, scope).path
    confirm(placing.describe_accepting(path), yes)
    placing.accept_brain(app.memory, scope)
    output.say(_("Accepted."))


@brain.command()
@click.argument("place", type=click.Choice(["data", "project"]))
@workspace_option
@yes_option
@click.pass_obj
def move(app: App, place: Place, folder: str | None, yes: bool) -> None:
    """Keep the workspace's brain in the data folder, or inside the project."""
    scope = scope_of(folder)
    path = placing.workspace_to_move(app.memory, scope).path
    confirm(placing.describe_move(path, place), yes)
    new_folder = placing.move_brain(app.memory, scope, place)
    output.say(_("The brain is in {folder}.").format(folder=new_folder))


@brain.command()
@other_brain_argument
@workspace_option
@yes_option
@click.pass_obj
def join(app: App, other: str, folder: str | None, yes: bool) -> None:
    """Make DIR's memory a part of the workspace's, as for a project that was not recognised after a move."""
    plan = placing.plan_join(app.memory, scope_of(folder), other)
    confirm(plan.description, yes)
    placing.join(app.memory, plan)
    output.say(_("Joined."))


def _set_link(app: App, folder: str | None, other: str, *, linked: bool, yes: bool, as_json: bool) -> None:
    scope = scope_of(folder)
    workspace, target = brains.link_ends(app.memory, scope, other)
    confirm(brains.describe_link(workspace, target, linked), yes)
    brains.set_link(app.memory, scope, other, linked)
    _print_brains(brains.list_brains(app.memory, scope), as_json)


def _print_brains(result: LinkedBrains, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    print_offered_links(result.path, result.offered_links)
    if result.brains:
        rows = [(linked.path, linked.packs, _link_label(linked)) for linked in result.brains]
        output.print_table((_("Brain"), _("Packs"), _("Link")), rows)
    else:
        output.say(_("This workspace is linked to no brain. Link one with `memory-calendar brain link DIR`."))


def _link_label(linked: LinkedBrain) -> str:
    if linked.muted:
        return _("muted")
    if linked.own:
        return _("own")
    return _("read-only")


commands = [mute, unmute, brain]
