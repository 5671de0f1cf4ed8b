"""`pin`, `pins` and `unpin`."""

import os
import sys

import click

from app.cli import output
from app.cli.context import App, all_option, json_option, scope_of, workspace_option
from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.pins import add_pin, list_pins, remove_pin
from app.core.operations.workspaces import is_known
from app.core.results import PinInfo

# A character takes up to four bytes in UTF-8.
MAX_PIN_BYTES = limits.PIN_CHARS * 4


@click.command()
@click.argument("text")
@click.option("--tag", "tags", multiple=True, metavar="T", help="A tag; give it again for more.")
@workspace_option
@json_option
@click.pass_obj
def pin(app: App, text: str, tags: tuple[str, ...], folder: str | None, as_json: bool) -> None:
    """Keep TEXT word for word. With -, read it from standard input."""
    if text == "-":
        text = _read_pin_from_stdin()
    added = add_pin(app.memory, scope_of(folder), text, tags, is_command=True)
    if as_json:
        output.print_json({"id": added.id})
    else:
        output.say(_("Pinned as {id} in {path}.").format(id=added.id, path=added.brain))


def _read_pin_from_stdin() -> str:
    data = sys.stdin.buffer.read(MAX_PIN_BYTES + 1)
    if len(data) > MAX_PIN_BYTES:
        # The cut may fall inside a character. That does no harm, because the pin is refused for its length.
        return data.decode(errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise UserError(_("Standard input is not UTF-8. Convert it and try again.")) from None


@click.command()
@click.argument("query", nargs=-1)
@workspace_option
@all_option
@json_option
@click.pass_obj
def pins(app: App, query: tuple[str, ...], folder: str | None, everywhere: bool, as_json: bool) -> None:
    """List the pins, newest first, or those that hold QUERY."""
    result = list_pins(app.memory, scope_of(folder, everywhere), " ".join(query))
    if as_json:
        output.print_json(result)
        return
    for info in result.pins:
        _print_pin(info)
    if not result.pins:
        output.say(_("No pins."))


def _print_pin(info: PinInfo) -> None:
    details = [output.format_time(info.time), info.id]
    details += [f"#{tag}" for tag in info.tags]
    if info.origin:
        details.append(output.format_origin(info.origin))
    output.say(info.text)
    output.say(f"  {' · '.join(details)}\n", dim=True)


@click.command()
@click.argument("id")
@workspace_option
@json_option
@click.pass_obj
def unpin(app: App, id: str, folder: str | None, as_json: bool) -> None:
    """Remove a pin of this workspace."""
    # When run outside every workspace, look for the pin in all of them.
    is_outside = not folder and not is_known(app.memory, os.getcwd())
    removed = remove_pin(app.memory, scope_of(folder, everywhere=is_outside), id)
    if as_json:
        output.print_json({"id": removed.id})
    else:
        output.say(_("Removed: {text}").format(text=removed.text))


commands = [pin, pins, unpin]
