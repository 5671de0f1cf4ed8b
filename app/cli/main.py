"""The `memory-calendar` command. A subcommand's module is imported only when it is used."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from importlib import import_module
from inspect import cleandoc

import click

from app import __version__
from app.cli.context import App, OpenWindow
from app.cli.output import printable, progress_bar
from app.core import i18n
from app.core.clock import Clock
from app.core.errors import UserError, describe, is_text
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.operations.status import take_move_notice
from app.core.system import log, platform

# The names of the commands, by the module of `app.cli` that has them in its `commands` list.
COMMANDS = {
    "recording": ("sync", "status", "checkpoint", "checkpoints"),
    "recall": ("search", "timeline", "read", "expand"),
    "report": ("report",),
    "sessions": ("sessions", "rename", "star", "unstar"),
    "pins": ("pin", "pins", "unpin"),
    "access": ("mute", "unmute", "brain"),
    "tree": ("tree",),
    "issues": ("issue",),
    "meaning": ("meaning",),
    "transfer": ("export", "import", "backup", "restore"),
    "maintenance": ("forget", "redact", "doctor", "config"),
    "agents": ("mcp", "connect", "disconnect"),
}
# What a shell reports for a program that Ctrl+C has ended.
INTERRUPTED_EXIT_CODE = 130


class _LazyGroup(click.Group):
    """A group that imports a command's module only when the command is needed, which keeps the start fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names: list[str] = []
        for module_names in COMMANDS.values():
            names += module_names
        return names + list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in COMMANDS.items():
            if cmd_name in names:
                return _translated(_import_command(module, cmd_name))
        return self.commands.get(cmd_name)


def _import_command(module: str, name: str) -> click.Command:
    commands: list[click.Command] = import_module(f"app.cli.{module}").commands
    return next(command for command in commands if command.name == name)


def _translated(command: click.Command) -> click.Command:
    """Return the command with its help in the user's language, which is not yet known when commands are defined."""
    if i18n.language() == "en":
        return command
    command = copy(command)
    paragraphs = cleandoc(command.help or "").split("\n\n")
    command.help = "\n\n".join(_(paragraph) for paragraph in paragraphs if paragraph)
    # Left to itself, click shortens the help at spaces, which Chinese lacks.
    command.short_help = command.help.partition("\n")[0]
    command.params = [copy(parameter) for parameter in command.params]
    for option in command.params:
        if isinstance(option, click.Option) and option.help:
            option.help = _(option.help)
    if isinstance(command, click.Group):
        command.commands = {name: _translated(subcommand) for name, subcommand in command.commands.items()}
    return command


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--tray", is_flag=True, help="Start in the system tray.")
@click.version_option(__version__, prog_name="memory-calendar")
@click.pass_context
def cli(context: click.Context, tray: bool) -> None:
    """Memory Calendar keeps what you and your coding agents said, and finds it again.

    With no command, it opens the window.
    """
    if context.invoked_subcommand is None:
        _open_window(context, tray=tray, demo=False)


@cli.result_callback()
@click.pass_context
def _tell_of_moved_brains(context: click.Context, result: object, tray: bool) -> object:
    """After any command but `mcp`, say which brains were moved to another folder by an upgrade of this program."""
    app: App = context.obj
    if context.invoked_subcommand != "mcp":
        with suppress(UserError, OSError):  # The command itself has succeeded.
            if notice := take_move_notice(app.memory):
                click.echo(printable(notice), err=True)
    return result


@cli.command()
@click.pass_context
def demo(context: click.Context) -> None:
    """Open the window on invented conversations."""
    _open_window(context, tray=False, demo=True)


def _open_window(context: click.Context, tray: bool, demo: bool) -> None:
    if not platform.has_display():
        raise UserError(_("There is no display for the window. Use the command line: `memory-calendar --help`."))
    app: App = context.obj
    context.exit(app.open_window(tray, demo))


def run(arguments: Sequence[str], open_window: OpenWindow, clock: Clock | None = None) -> int:
    """Run a command line and return its exit code. A failure is reported in one line on standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A GBK console cannot show an emoji.
    try:
        with Memory(clock=clock, progress=progress_bar) as memory:
            return _run_command(App(memory, open_window), arguments)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED_EXIT_CODE
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Discard the rest, so that the last flush does not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        log.failure("The command failed", error)
        if os.environ.get("MEMORY_CALENDAR_DEBUG"):
            raise
        message = " ".join(describe(error).splitlines())
        click.echo(printable(message), err=True)
        return 1


def _run_command(app: App, arguments: Sequence[str]) -> int:
    log.start(app.memory.folders.log_file, "command")
    i18n.use_language("auto")
    with suppress(UserError):  # The command reports damaged settings when it needs them.
        i18n.use_language(app.memory.settings.language)
    if not all(is_text(argument) for argument in arguments):
        raise UserError(_("An argument is not valid text in this terminal's encoding. Type it again."))
    code = _translated(cli).main(
        args=list(arguments),
        prog_name="memory-calendar",
        standalone_mode=False,
        obj=app,
        windows_expand_args=False,
    )
    return code if isinstance(code, int) else 0
