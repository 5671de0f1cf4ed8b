"""`mute`, `unmute` and `brain`."""

from collections.abc import Callable

import click

from app.cli import output
from app.cli.context import App, confirm, json_option, workspace_option, yes_option
from app.cli.recording import print_offers
from app.core import access
from app.core.i18n import _
from app.core.status import status
from app.core.store.workspaces import Workspace


@click.command()
@workspace_option
@json_option
@click.pass_obj
def mute(app: App, folder: str | None, as_json: bool) -> None:
    """Stop recording and searching a workspace. Nothing is deleted."""
    _set_muted(app, folder, True, as_json)


@click.command()
@workspace_option
@json_option
@click.pass_obj
def unmute(app: App, folder: str | None, as_json: bool) -> None:
    """Record and search a workspace again. What was said meanwhile stays out."""
    _set_muted(app, folder, False, as_json)


def _set_muted(app: App, folder: str | None, muted: bool, as_json: bool) -> None:
    workspace = app.workspace(folder)
    access.set_muted(app.memory, workspace, muted)
    if as_json:
        output.print_json({"path": workspace.path, "muted": muted})
    else:
        output.say((_("Muted {path}.") if muted else _("Unmuted {path}.")).format(path=workspace.path))


def _link_options(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument("other", metavar="DIR")(workspace_option(yes_option(json_option(click.pass_obj(command)))))


@click.group()
def brain() -> None:
    """Choose which brains a workspace reads."""


@brain.command("list")
@workspace_option
@json_option
@click.pass_obj
def list_brains(app: App, folder: str | None, as_json: bool) -> None:
    """List the brains that the workspace reads."""
    _print_brains(app, app.workspace(folder), as_json)


@brain.command()
@_link_options
def link(app: App, other: str, folder: str | None, yes: bool, as_json: bool) -> None:
    """Let the workspace read DIR's brain."""
    _set_link(app, folder, other, True, yes, as_json)


@brain.command()
@_link_options
def unlink(app: App, other: str, folder: str | None, yes: bool, as_json: bool) -> None:
    """Stop the workspace reading DIR's brain. Unlinked from its own, it records nothing."""
    _set_link(app, folder, other, False, yes, as_json)


@brain.command()
@click.argument("new", metavar="DIR")
@click.option("--link-all", is_flag=True, help="Let every known workspace read it.")
@yes_option
@click.pass_obj
def create(app: App, new: str, link_all: bool, yes: bool) -> None:
    """Make a brain in any folder, such as one for lessons that all projects share."""
    if link_all:
        app.catch_up(list)
        confirm(access.describe_sharing(new), yes)
    created = access.create_brain(app.memory, new)
    if link_all:
        access.link_everywhere(app.memory, created)
    output.say(_("{path} has a brain now.").format(path=created.path))


@brain.command()
@workspace_option
@yes_option
@click.pass_obj
def accept(app: App, folder: str | None, yes: bool) -> None:
    """Trust a brain that came with a git repository."""
    workspace = app.workspace(folder)
    confirm(access.describe_accepting(workspace.path), yes)
    access.accept_brain(app.memory, workspace)
    app.workspace(folder)
    output.say(_("Accepted."))


def _set_link(app: App, folder: str | None, other: str, linked: bool, yes: bool, as_json: bool) -> None:
    workspace = app.workspace(folder)
    target = app.memory.registry.at(other) if other in workspace.offered_links else app.memory.workspace(other)
    confirm(access.describe_link(workspace, target, linked), yes)
    access.set_link(app.memory, workspace, target, linked)
    _print_brains(app, app.workspace(folder), as_json)


def _print_brains(app: App, workspace: Workspace, as_json: bool) -> None:
    packs = {row.path: row.packs for row in status(app.memory, []).workspaces}
    brains = app.memory.registry.read_by(workspace)
    if as_json:
        rows = [
            {"path": w.path, "own": w.id == workspace.id, "muted": w.muted, "packs": packs.get(w.path, 0)}
            for w in brains
        ]
        output.print_json({"brains": rows, "offeredLinks": workspace.offered_links})
        return
    print_offers(workspace.path, workspace.offered_links)
    if brains:
        output.table(
            (_("Brain"), _("Packs"), _("Link")),
            (
                (
                    w.path,
                    packs.get(w.path, 0),
                    _("muted") if w.muted else _("own") if w.id == workspace.id else _("read-only"),
                )
                for w in brains
            ),
        )
    else:
        output.say(_("This workspace is linked to no brain. Link one with `memory-calendar brain link DIR`."))


commands = [mute, unmute, brain]
