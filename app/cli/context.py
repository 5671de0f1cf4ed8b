"""What every command shares: the memory, common options, and asking before a change."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from app.cli import output
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import EVERYWHERE, Scope
from app.core.operations.memory import Memory

CommandFunction = TypeVar("CommandFunction", bound=Callable[..., Any])
# Runs the window and returns its exit code. Its arguments say whether to start in the tray, and to show the demo.
OpenWindow = Callable[[bool, bool], int]

YES_ANSWERS = ("y", "yes", "ｙ", "是", "好")

workspace_option = click.option(
    "-w", "--workspace", "folder", metavar="DIR", help="The workspace; by default, the one that holds this folder."
)
all_option = click.option("--all", "everywhere", is_flag=True, help="Every workspace.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def days_options(command: CommandFunction) -> CommandFunction:
    """Add `--from` and `--to` to a command."""
    from_option = click.option("--from", "first", metavar="DATE", help="The first day, as YYYY-MM-DD.")
    to_option = click.option("--to", "last", metavar="DATE", help="The last day, as YYYY-MM-DD.")
    return from_option(to_option(command))


class App:
    """What every command is given."""

    def __init__(self, memory: Memory, open_window: OpenWindow) -> None:
        self.memory = memory
        self.open_window = open_window


def scope_of(folder: str | None, everywhere: bool = False) -> Scope:
    """Return the scope that `-w` and `--all` ask for. Without either, it is the current folder's workspace."""
    if everywhere:
        return EVERYWHERE
    return Scope(folder or os.getcwd())


def scope_for_id(folder: str | None, everywhere: bool = False) -> Scope:
    """Return where to look an id up: in all workspaces, unless -w names one."""
    return scope_of(folder, everywhere=everywhere or not folder)


def confirm(changes: str, yes: bool) -> None:
    """Show what will change, and ask unless `yes` is set. Raises `UserError` if the user does not agree."""
    # With --json, standard output must hold nothing but the JSON.
    is_json = click.get_current_context().params.get("as_json", False)
    click.echo(output.printable(changes), err=is_json)
    if yes:
        return
    if not is_interactive():
        raise UserError(_("Nothing was changed. There is no terminal to ask on, so add --yes to go ahead."))
    answer = click.prompt(f"{_('Go ahead?')} [y/N]", default="", prompt_suffix=" ", show_default=False, err=True)
    if answer.strip().lower() not in YES_ANSWERS:
        raise UserError(_("Nothing was changed."))


def is_interactive() -> bool:
    """Whether there is a terminal to ask questions on."""
    return bool(sys.stdin and sys.stdin.isatty())
