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

F = TypeVar("F", bound=Callable[..., Any])

workspace_option = click.option(
    "-w", "--workspace", "folder", metavar="DIR", help="The workspace; by default, the one that holds this folder."
)
all_option = click.option("--all", "everywhere", is_flag=True, help="Every workspace.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def days_options(command: F) -> F:
    command = click.option("--to", "last", metavar="DATE", help="The last day, as YYYY-MM-DD.")(command)
    return click.option("--from", "first", metavar="DATE", help="The first day, as YYYY-MM-DD.")(command)


class App:
    """What every command is given."""

    def __init__(self, memory: Memory, open_window: Callable[[bool, bool], int]) -> None:
        self.memory = memory
        self.open_window = open_window


def scope_of(folder: str | None, everywhere: bool = False) -> Scope:
    """What `-w` and `--all` mean. Without either, it is the workspace that holds the current folder."""
    return EVERYWHERE if everywhere else Scope(folder or os.getcwd())


def confirm(changes: str, yes: bool) -> None:
    """Show what will change and ask. Returns only on a yes."""
    is_json = click.get_current_context().params.get("as_json", False)
    click.echo(output.printable(changes), err=is_json)
    if yes:
        return
    if not is_interactive():
        raise UserError(_("Nothing was changed. There is no terminal to ask on, so add --yes to go ahead."))
    answer = click.prompt(f"{_('Go ahead?')} [y/N]", "", prompt_suffix=" ", show_default=False, err=True)
    if answer.strip().lower() not in ("y", "yes", "ｙ", "是", "好"):
        raise UserError(_("Nothing was changed."))


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())
