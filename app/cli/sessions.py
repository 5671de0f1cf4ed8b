"""`sessions`, `rename`, `star` and `unstar`."""

import click

from app.cli import output
from app.cli.context import App, all_option, json_option, scope_for_id, scope_of, workspace_option
from app.core.i18n import _
from app.core.operations import browsing
from app.core.operations import sessions as labels
from app.core.results import LabelledSession, Sessions


@click.command()
@click.option("--starred", is_flag=True, help="Only the starred ones.")
@workspace_option
@all_option
@json_option
@click.pass_obj
def sessions(app: App, starred: bool, folder: str | None, everywhere: bool, as_json: bool) -> None:
    """List the sessions, newest first."""
    cards = browsing.sessions(app.memory, scope_of(folder, everywhere))
    if starred:
        cards = [card for card in cards if card.starred]
    if as_json:
        output.print_json(Sessions(cards))
        return
    for card in cards:
        output.say(output.with_star(card.title, card.starred), bold=True)
        details = [output.format_time(card.end), output.abbreviate_home(card.brain), card.host, card.id]
        output.say(f"  {' · '.join(details)}\n", dim=True)
    if not cards:
        output.say(_("No starred sessions.") if starred else _("No sessions."))


@click.command()
@click.argument("session")
@click.argument("title", nargs=-1)
@click.option("--reset", is_flag=True, help="Go back to the session's own title.")
@workspace_option
@json_option
@click.pass_obj
def rename(app: App, session: str, title: tuple[str, ...], reset: bool, folder: str | None, as_json: bool) -> None:
    """Give a session a title. SESSION is its id, or that of one of its packs."""
    if bool(title) == reset:
        raise click.UsageError(_("Give either a title or --reset."))
    if reset:
        result = labels.reset_title(app.memory, scope_for_id(folder), session)
    else:
        result = labels.rename(app.memory, scope_for_id(folder), session, " ".join(title))
    _print_result(result, _("Its title is: {title}"), as_json)


@click.command()
@click.argument("session")
@workspace_option
@json_option
@click.pass_obj
def star(app: App, session: str, folder: str | None, as_json: bool) -> None:
    """Star a session. SESSION is its id, or that of one of its packs."""
    result = labels.set_star(app.memory, scope_for_id(folder), session, starred=True)
    _print_result(result, _("Starred: {title}"), as_json)


@click.command()
@click.argument("session")
@workspace_option
@json_option
@click.pass_obj
def unstar(app: App, session: str, folder: str | None, as_json: bool) -> None:
    """Take a session's star away."""
    result = labels.set_star(app.memory, scope_for_id(folder), session, starred=False)
    _print_result(result, _("Not starred: {title}"), as_json)


def _print_result(result: LabelledSession, template: str, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    else:
        output.say(template.format(title=result.title))


commands = [sessions, rename, star, unstar]
