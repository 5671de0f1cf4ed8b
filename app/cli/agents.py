"""`mcp`, `connect` and `disconnect`. Each imports its part of `app.agent` only when it runs, to keep the start fast."""

import os
import re
import unicodedata
from typing import TYPE_CHECKING

import click

from app.cli import output
from app.cli.context import YES_ANSWERS, App, confirm, is_interactive, json_option, yes_option
from app.core.errors import UserError
from app.core.hosts import CONNECTABLE_HOSTS
from app.core.i18n import _, ngettext
from app.core.operations.host_names import all_hosts
from app.core.operations.memory import Memory
from app.core.operations.recording import (
    choose_place_of_brains,
    describe_place_of_brains,
    describe_risk_in_projects,
    found_workspaces,
    new_hosts,
    path_to_skip,
)
from app.core.operations.workspaces import workspace_path
from app.core.results import FoundWorkspace

if TYPE_CHECKING:
    from app.agent.connect.connections import Plan

# An entry in a typed list, such as "1" and "3" in "1, 3" or "1、3".
_LIST_ENTRY = re.compile(r"[^\s,;、]+")

HOST_CHOICE = click.Choice(list(CONNECTABLE_HOSTS), case_sensitive=False)


@click.command()
@click.option("-w", "--workspace", "folder", metavar="DIR", help="Answer every call from this workspace.")
@click.pass_obj
def mcp(app: App, folder: str | None) -> None:
    """Serve memory to an agent, over MCP on stdio. Without -w it works out who calls."""
    started = app.memory.clock.now()
    if folder:
        folder = _absolute_folder(app.memory, folder)
    from app.agent.mcp.server import serve

    serve(app.memory, folder, started)


def _absolute_folder(memory: Memory, folder: str) -> str:
    """Return the folder's absolute path. A folder that does not exist is refused, unless it is a known workspace."""
    folder = os.path.expanduser(folder)
    if os.path.isdir(folder):
        return os.path.abspath(folder)
    return workspace_path(memory, folder)


@click.command()
@click.argument("host", type=HOST_CHOICE, required=False)
@click.option(
    "--skip", "skips", multiple=True, metavar="DIR", help="Leave this workspace out of recording; repeatable."
)
@yes_option
@json_option
@click.pass_obj
def connect(app: App, host: str | None, skips: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Give a host's agents the memory tools, and start recording. With no host, do so for every one found here."""
    from app.agent.connect.connections import apply, plan

    memory = app.memory
    # By host, why it cannot be connected. With several hosts, that does not stop the others.
    errors: dict[str, UserError] = {}
    plans = [plan(memory.folders, host, connect=True)] if host else _plan_found_hosts(memory, errors)
    is_due = any(planned.changes for planned in plans) or skips or not memory.settings.recording or new_hosts(memory)
    if plans and is_due:
        skipped = _confirm_connecting(memory, plans, skips, yes)
        for planned in plans:
            try:
                apply(memory, planned, skipped)
            except UserError as error:
                errors[planned.host] = error

    connected = [planned for planned in plans if planned.host not in errors]
    if not as_json:
        for planned in connected:
            output.say(_describe_connected(planned))
    elif not host:
        output.print_json({"hosts": [_outcome(planned) for planned in connected]})
    elif connected:
        output.print_json(_outcome(connected[0]))
    if errors:
        raise UserError("\n".join(str(error) for error in errors.values()))


def _plan_found_hosts(memory: Memory, errors: dict[str, UserError]) -> list["Plan"]:
    """Return a plan for each installed host. A host whose config cannot be edited is added to `errors` instead."""
    from app.agent.connect.connections import found_hosts, plan

    hosts = found_hosts(memory.folders)
    if not hosts:
        message = _("No host was found on this computer. To connect one anyway, name it: {hosts}.")
        raise UserError(message.format(hosts=", ".join(CONNECTABLE_HOSTS)))
    plans = []
    for host in hosts:
        try:
            plans.append(plan(memory.folders, host, connect=True))
        except UserError as error:
            errors[host] = error
    return plans


def _confirm_connecting(memory: Memory, plans: list["Plan"], skips: tuple[str, ...], yes: bool) -> set[str]:
    """Show all that will change, and ask. Return the paths of the workspaces to leave out."""
    found = found_workspaces(memory)
    skipped = set(memory.settings.skipped)
    skipped.update(path_to_skip(memory, found, folder) for folder in skips)
    in_projects = not memory.settings.brains_in_data_folder
    if not yes and is_interactive() and not memory.settings.recording:
        offered = [workspace for workspace in found if workspace.path not in skipped]
        skipped |= _ask_which_to_skip(offered)
        in_projects = in_projects or _ask_to_keep_in_projects(memory)
    paragraphs = [planned.description for planned in plans]
    paragraphs.append(_describe_recording(found, skipped))
    if not memory.settings.recording:
        paragraphs.append(describe_place_of_brains(str(memory.folders.data), in_projects=in_projects))
    confirm("\n\n".join(paragraphs), yes)
    choose_place_of_brains(memory, in_projects=in_projects)
    return skipped


def _describe_connected(planned: "Plan") -> str:
    if not planned.changes:
        return planned.description
    message = _("Connected. Restart {host}, then ask it about an earlier conversation.")
    return message.format(host=CONNECTABLE_HOSTS[planned.host].label)


@click.command()
@click.argument("host", type=HOST_CHOICE)
@yes_option
@json_option
@click.pass_obj
def disconnect(app: App, host: str, yes: bool, as_json: bool) -> None:
    """Take the memory tools away from a host. What is stored stays."""
    from app.agent.connect.connections import apply, plan

    planned = plan(app.memory.folders, host, connect=False)
    message = planned.description
    if planned.changes:
        confirm(planned.description, yes)
        apply(app.memory, planned)
        message = _("Disconnected. {host} drops the tools when it restarts.").format(host=CONNECTABLE_HOSTS[host].label)
    if as_json:
        output.print_json(_outcome(planned))
    else:
        output.say(message)


def _outcome(planned: "Plan") -> dict[str, object]:
    return {"host": planned.host, "path": planned.path, "connected": planned.connects, "changed": planned.changes}


def _describe_workspace(workspace: FoundWorkspace) -> str:
    sessions = ngettext("{count:,} session", "{count:,} sessions", workspace.sessions).format(count=workspace.sessions)
    return f"{workspace.path}  ({sessions})"


def _describe_recording(found: list[FoundWorkspace], skipped: set[str]) -> str:
    template = _("Conversations in {hosts} will be recorded on this computer, earlier ones too.")
    lines = [template.format(hosts=all_hosts())]
    recorded = [workspace for workspace in found if workspace.path not in skipped]
    if recorded:
        lines.append(_("These workspaces so far (leave one out with --skip DIR):"))
        lines += [f"  {_describe_workspace(workspace)}" for workspace in recorded]
    if skipped:
        lines.append(_("Left out:"))
        lines += [f"  {path}" for path in sorted(skipped)]
    return "\n".join(lines)


def _ask_which_to_skip(offered: list[FoundWorkspace]) -> set[str]:
    """List the workspaces by number, and return the paths of those that the user leaves out."""
    if not offered:
        return set()
    paths = {str(number): workspace.path for number, workspace in enumerate(offered, 1)}

    def parse_answer(typed: str) -> set[str]:
        # NFKC turns the full-width digits and commas of a Chinese keyboard into plain ones.
        numbers = _LIST_ENTRY.findall(unicodedata.normalize("NFKC", typed))
        if not all(number in paths for number in numbers):
            raise click.UsageError(_("Type numbers from 1 to {count}, such as: 1 3").format(count=len(paths)))
        return {paths[number] for number in numbers}

    for number, workspace in enumerate(offered, 1):
        click.echo(output.printable(f"{number:>4}  {_describe_workspace(workspace)}"), err=True)
    question = _("Numbers of workspaces to leave out of recording (Enter for none)")
    return set(click.prompt(question, default="", show_default=False, value_proc=parse_answer, err=True))


def _ask_to_keep_in_projects(memory: Memory) -> bool:
    """Say where brains are kept, and return whether the user wants them inside the projects instead."""
    place = describe_place_of_brains(str(memory.folders.data), in_projects=False)
    offer = _("You can keep it inside the project instead. {risk}").format(risk=describe_risk_in_projects())
    click.echo(output.printable(f"\n{place}\n{offer}"), err=True)
    question = _("Keep brains inside the projects?")
    answer: str = click.prompt(f"{question} [y/N]", default="", prompt_suffix=" ", show_default=False, err=True)
    return answer.strip().lower() in YES_ANSWERS


commands = [mcp, connect, disconnect]
