"""`meaning install`, `meaning status` and `meaning remove`."""

import click

from app.cli import output
from app.cli.context import App, confirm, json_option, yes_option
from app.core.i18n import _
from app.core.operations import meaning as operations
from app.core.results import MeaningStatus

BYTES_PER_MEGABYTE = 1_000_000


@click.group()
def meaning() -> None:
    """Search by meaning as well as by words, with a small model on this computer."""


@meaning.command()
@click.option("--from", "folder", metavar="DIR", help="Take the model from this folder instead of downloading it.")
@yes_option
@json_option
@click.pass_obj
def install(app: App, folder: str | None, yes: bool, as_json: bool) -> None:
    """Install the model, and embed what is stored."""
    before = operations.status(app.memory)
    if folder is not None or before.state != "ready":
        confirm(_describe_install(before, folder), yes)
        operations.install(app.memory, folder)
    operations.embed(app.memory)
    _print_status(app, as_json)


@meaning.command()
@json_option
@click.pass_obj
def status(app: App, as_json: bool) -> None:
    """Show whether the model is installed, and how much is embedded."""
    app.memory.catch_up()
    app.memory.start_embedding()
    _print_status(app, as_json)


@meaning.command()
@click.option("-y", "--yes", is_flag=True, hidden=True, expose_value=False)
@json_option
@click.pass_obj
def remove(app: App, as_json: bool) -> None:
    """Delete the model and its vectors. Search goes on by words."""
    operations.remove(app.memory)
    _print_status(app, as_json)


def describe_status(current: MeaningStatus) -> str:
    """One line about search by meaning."""
    if current.state == "absent":
        line = _("Search by meaning is off. `memory-calendar meaning install` turns it on, with a download of {size}.")
        return line.format(size=_megabytes(current.download_bytes))
    if current.state == "damaged":
        return _("Search by meaning is off, because its model is damaged. Run `memory-calendar meaning install`.")
    line = _("Search by meaning is on. Messages, pins and notes embedded: {embedded:,} of {total:,}.")
    line = line.format(embedded=current.embedded, total=current.total)
    return f"{line} {_('The rest is being embedded in the background.')}" if current.running else line


def _print_status(app: App, as_json: bool) -> None:
    current = operations.status(app.memory)
    if as_json:
        output.print_json(current)
    else:
        output.say(describe_status(current))


def _describe_install(current: MeaningStatus, folder: str | None) -> str:
    if folder is None:
        download = _("This downloads the model {model} ({size}) from {source}.")
        source = download.format(model=current.model, size=_megabytes(current.download_bytes), source=current.source)
    else:
        source = _("This takes the model {model} from {source}.").format(model=current.model, source=folder)
    place = _("It takes {size} in {folder}, and runs on this computer. No conversation is sent anywhere.")
    return f"{source}\n{place.format(size=_megabytes(current.installed_bytes), folder=current.folder)}"


def _megabytes(byte_count: int) -> str:
    return f"{round(byte_count / BYTES_PER_MEGABYTE)} MB"


commands = [meaning]
