"""What every command shares: the memory, common options, catching up, and asking before a change."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from app.cli import output
from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import SyncReport
from app.core.store.workspaces import Workspace

T = TypeVar("T")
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
    def __init__(self, memory: Memory, open_window: Callable[[bool, bool], int]) -> None:
        self.memory = memory
        self.open_window = open_window
        self.recorder = Recorder(memory)
        self.report = SyncReport()
        """Of the latest catching up."""

    def catch_up(self, scope: Callable[[], Sequence[Workspace]] | None = None, *, thorough: bool = False) -> SyncReport:
        with output.progress_bar(_("Storing")) as progress:
            self.report = self.recorder.catch_up(scope, progress=progress, thorough=thorough)
        return self.report

    def workspace(self, folder: str | None) -> Workspace:
        """The workspace that `-w` or the current folder means, with the brains it reads caught up."""
        memory = self.memory

        def own_and_linked() -> list[Workspace]:
            workspace = memory.workspace(folder or os.getcwd())
            return [workspace, *(w for w in memory.browsable(workspace) if w.id != workspace.id)]

        self.catch_up(own_and_linked)
        return memory.workspace(folder or os.getcwd())

    def answer(self, folder: str | None, everywhere: bool, read: Callable[[Workspace | None], T]) -> T:
        """Catch up, then read from the workspace, or with None from all. A damaged cache is rebuilt on the way."""

        def attempt() -> T:
            while True:
                if everywhere:
                    self.catch_up()
                result = read(None if everywhere else self.workspace(folder))
                # Another process may have emptied the cache meanwhile, to forget something.
                if not self.recorder.is_outdated or self.report.indexing or self.report.problems:
                    return result

        return self.memory.healing(attempt)

    def change(self, folder: str | None, write: Callable[[Workspace], T]) -> T:
        """Catch up, then make a change that does no harm if a damaged cache has it made twice."""
        return self.memory.healing(lambda: write(self.workspace(folder)))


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
