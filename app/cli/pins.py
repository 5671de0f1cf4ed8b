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


@click.command()
@click.argument("text")
@click.option("--tag", "tags", multiple=True, metavar="T", help="A tag; give it again for more.")
@workspace_option
@json_option
@click.pass_obj
def pin(app: App, text: str, tags: tuple[str, ...], folder: str | None, as_json: bool) -> None:
    """Keep TEXT word for word. With -, read it from standard input."""
    if text == "-":
        data = sys.stdin.buffer.read(limits.PIN_CHARS * 4 + 1)
        try:
            # Past the limit, the cut may fall inside a character; the pin is refused for its length anyway.
            text = data.decode(errors="replace" if len(data) > limits.PIN_CHARS * 4 else "strict")
        except UnicodeDecodeError:
            raise UserError(_("Standard input is not UTF-8. Convert it and try again.")) from None
    added = add_pin(app.memory, scope_of(folder), text, tags)
    if as_json:
        output.print_json({"id": added.id})
    else:
        output.say(_("Pinned as {id} in {path}.").format(id=added.id, path=added.brain))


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
        output.say(info.text)
        output.say(f"  {' · '.join([output.when(info.time), info.id, *(f'#{tag}' for tag in info.tags)])}\n", dim=True)
    if not result.pins:
        output.say(_("No pins."))


@click.command()
@click.argument("id")
@workspace_option
@json_option
@click.pass_obj
def unpin(app: App, id: str, folder: str | None, as_json: bool) -> None:
    """Remove a pin of this workspace."""
    # Outside every workspace, the id says which one is meant.
    is_outside = not folder and not is_known(app.memory, os.getcwd())
    removed = remove_pin(app.memory, scope_of(folder, everywhere=is_outside), id)
    if as_json:
        output.print_json({"id": removed.id})
    else:
        output.say(_("Removed: {text}").format(text=removed.text))


commands = [pin, pins, unpin]
