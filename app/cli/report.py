"""`report`."""

import click

from app.cli import output
from app.cli.context import App, all_option, days_options, json_option, scope_of, workspace_option
from app.core.clock import parse_days
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations import reports
from app.core.operations.reports.markdown import as_markdown
from app.core.operations.reports.periods import parse_period
from app.core.operations.workspaces import known_paths


@click.command()
@click.argument("period", nargs=-1)
@workspace_option
@all_option
@days_options
@json_option
@click.pass_obj
def report(
    app: App,
    period: tuple[str, ...],
    folder: str | None,
    everywhere: bool,
    first: str | None,
    last: str | None,
    as_json: bool,
) -> None:
    """Tell what was done, as Markdown.

    PERIOD is a day, a week or a month: today, yesterday, week, last week, month, last month, 2026-05 or a date.
    By default, it is the last seven days.
    """
    if period and (first or last):
        raise UserError(_("Give either a period, or --from and --to."))
    days = parse_period(" ".join(period), app.memory.clock.today()) if period else parse_days(first, last)
    result = reports.report(app.memory, scope_of(folder, everywhere), days)
    if as_json:
        output.print_json(result)
        return
    output.say(as_markdown(result).rstrip("\n"))
    # Remarks go to standard error, so that the report alone can be sent to a file or the clipboard.
    if not result.workspaces and not app.memory.settings.recording:
        click.echo(
            _("Recording has not been started.") + " " + _("Run `memory-calendar sync`, or open the window."), err=True
        )
    elif not result.workspaces and not everywhere and known_paths(app.memory):
        click.echo(_("This covers one workspace. Add --all for every workspace."), err=True)
    if result.indexing:
        click.echo(_("More is still being stored."), err=True)
    output.print_problems(result.problems, err=True)


commands = [report]
