"""`issue`: open questions whose answers become notes."""

import click

from app.cli import output
from app.cli.context import App
from app.cli.tree import tree_options, tree_scope
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.tree import issues
from app.core.results.tree import status_names


@click.group()
def issue() -> None:
    """Issues. Closing one turns what was learned into a note."""


@issue.command()
@click.argument("title")
@click.option("--body", default="", metavar="TEXT", help="More about it.")
@tree_options
@click.pass_obj
def create(app: App, title: str, body: str, folder: str | None, agent: str | None, as_json: bool) -> None:
    """Open an issue."""
    created = issues.create_issue(app.memory, tree_scope(app, folder, agent), title, body)
    if as_json:
        output.print_json({"id": created.id})
    else:
        output.say(_("Opened issue {id}.").format(id=created.id))


@issue.command("list")
@tree_options
@click.pass_obj
def list_issues(app: App, folder: str | None, agent: str | None, as_json: bool) -> None:
    """List the issues of the workspace and its team."""
    result = issues.list_issues(app.memory, tree_scope(app, folder, agent))
    if as_json:
        output.print_json(result)
        return
    if result.issues:
        names = status_names()
        rows = [(info.id, names[info.status], info.title) for info in result.issues]
        output.print_table(("#", _("Status"), _("Title")), rows)
    else:
        output.say(_("No issues."))
    output.print_problems(result.problems)


@issue.command()
@click.argument("number", type=int)
@click.option("--learnings", metavar="TEXT", help="What was learned. It becomes a note.")
@click.option("--skip-learnings", is_flag=True, help="Close it without a note.")
@tree_options
@click.pass_obj
def close(
    app: App,
    number: int,
    learnings: str | None,
    skip_learnings: bool,
    folder: str | None,
    agent: str | None,
    as_json: bool,
) -> None:
    """Close an issue, with what was learned."""
    choices = [learnings is not None, skip_learnings]
    if choices.count(True) != 1:
        raise UserError(_("Say what was learned with --learnings TEXT, or else give --skip-learnings."))
    closed = issues.close_issue(app.memory, tree_scope(app, folder, agent), number, learnings)
    if as_json:
        output.print_json(closed)
    elif closed.note:
        output.say(_("Closed issue {id}. The learnings are in {note}.").format(id=closed.id, note=closed.note))
    else:
        output.say(_("Closed issue {id}.").format(id=closed.id))


commands = [issue]
