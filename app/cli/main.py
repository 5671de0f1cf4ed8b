"""The `memory-calendar` command. A subcommand's module is imported only when it is used."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from importlib import import_module
from inspect import cleandoc

import click

from app import __version__
from app.cli.context import App
from app.cli.output import printable, progress_bar
from app.core import i18n
from app.core.errors import UserError, describe, is_text
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.system import log, platform

COMMANDS = {
    "recording": ("sync", "status", "checkpoint", "checkpoints"),
    "recall": ("search", "timeline", "read", "expand"),
    "pins": ("pin", "pins", "unpin"),
    "access": ("mute", "unmute", "brain"),
    "tree": ("tree",),
    "issues": ("issue",),
    "transfer": ("export", "import", "backup", "restore"),
    "maintenance": ("forget", "doctor", "config"),
    "agents": ("mcp", "connect", "disconnect"),
}
"""By module. Each module has a `commands` list."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*(name for names in COMMANDS.values() for name in names), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in COMMANDS.items():
            if cmd_name in names:
                commands: list[click.Command] = import_module(f"app.cli.{module}").commands
                return _translated(next(command for command in commands if command.name == cmd_name))
        return self.commands.get(cmd_name)


def _translated(command: click.Command) -> click.Command:
    """Help is written where commands are defined, before the language is known."""
    if i18n.language() == "en":
        return command
    command = copy(command)
    command.help = "\n\n".join(_(text) for text in cleandoc(command.help or "").split("\n\n") if text)
    command.short_help = command.help.partition("\n")[0]  # click shortens at spaces, which Chinese lacks
    command.params = [copy(parameter) for parameter in command.params]
    for option in command.params:
        if isinstance(option, click.Option) and option.help:
            option.help = _(option.help)
    if isinstance(command, click.Group):
        command.commands = {name: _translated(inner) for name, inner in command.commands.items()}
    return command


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--tray", is_flag=True, help="Start in the system tray.")
@click.version_option(__version__, prog_name="memory-calendar")
@click.pass_context
def cli(context: click.Context, tray: bool) -> None:
    """Memory Calendar keeps what you and your coding agents said, and finds it again.

    With no command, it opens the window.
    """
    if context.invoked_subcommand is None:
        _window(context, tray=tray, demo=False)


@cli.command()
@click.pass_context
def demo(context: click.Context) -> None:
    """Open the window on invented conversations."""
    _window(context, tray=False, demo=True)


def _window(context: click.Context, tray: bool, demo: bool) -> None:
    if not platform.has_display():
        raise UserError(_("There is no display for the window. Use the command line: `memory-calendar --help`."))
    context.exit(context.obj.open_window(tray, demo))


def run(arguments: Sequence[str], open_window: Callable[[bool, bool], int]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a GBK console cannot show an emoji
    try:
        with Memory(progress=progress_bar) as memory:
            log.start(memory.folders.log_file, "command")
            i18n.use_language("auto")
            with suppress(UserError):  # the command reports damaged settings when it needs them
                i18n.use_language(memory.settings.language)
            if not all(map(is_text, arguments)):
                raise UserError(_("An argument is not valid text in this terminal's encoding. Type it again."))
            app = App(memory, open_window)
            code = _translated(cli).main(
                list(arguments), "memory-calendar", standalone_mode=False, obj=app, windows_expand_args=False
            )
            return code if isinstance(code, int) else 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has all it wants
        return 0
    except Exception as error:
        log.failure("The command failed", error)
        if os.environ.get("MEMORY_CALENDAR_DEBUG"):
            raise
        click.echo(printable(" ".join(describe(error).splitlines())), err=True)
        return 1
