"""`forget`, `doctor` and `config`."""

import os

import click

from app.cli import output
from app.cli.context import App, all_option, confirm, json_option, workspace_option, yes_option
from app.core.control import forget as forgetting
from app.core.control import options
from app.core.control.doctor import examine
from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.results import as_json as to_json


@click.command()
@click.option("--session", metavar="ID", help="A whole session.")
@click.option("--pack", metavar="ID", help="One pack, or one pin.")
@click.option("--text", metavar="STRING", help="This string, wherever it stands.")
@click.option("--everything", is_flag=True, help="All of the workspace's memory.")
@workspace_option
@all_option
@yes_option
@json_option
@click.pass_obj
def forget(
    app: App,
    session: str | None,
    pack: str | None,
    text: str | None,
    everything: bool,
    folder: str | None,
    everywhere: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase for good. No rescan, import or restore brings it back."""
    if [session, pack, text, everything or None].count(None) != 3:
        raise click.UsageError(_("Give exactly one of --session, --pack, --text and --everything."))
    if everything and everywhere:
        raise click.UsageError(_("--everything takes one workspace at a time."))
    app.catch_up(thorough=True)
    memory = app.memory
    workspace = memory.workspace(folder or os.getcwd())
    is_confined = not everywhere and (folder or (text is not None and workspace.id))
    scope = [workspace] if is_confined else [workspace, *(w for w in memory.registry.all() if w.id != workspace.id)]
    if session is not None:
        plan = forgetting.plan_session(memory, scope, session)
    elif pack is not None:
        plan = forgetting.plan_pack(memory, scope, pack)
    elif text is not None:
        plan = forgetting.plan_text(memory, scope, text)
    else:
        plan = forgetting.plan_everything(memory, workspace)
    confirm(plan.describe(), yes or not plan.erasures)
    with output.progress_bar(_("Erasing")) as progress:
        forgetting.forget(memory, plan, progress)
    if as_json:
        counts = {name: sum(getattr(erasure, name) for erasure in plan.erasures) for name in ("messages", "pins")}
        output.print_json(counts | {"untouched": plan.untouched})
    elif plan.erasures:
        output.say(_("Forgotten."))


@click.command()
@click.option("--fix", is_flag=True, help="Repair what can be, from logs and safety copies.")
@json_option
@click.pass_obj
def doctor(app: App, fix: bool, as_json: bool) -> None:
    """Check brains, index, logs and host connections."""
    from app.agent.connect.connections import connection_problems

    try:
        with output.progress_bar(_("Checking")) as progress:
            problems = examine(app.memory, fix, progress)
    except UserError as error:
        problems = [Problem(getattr(error, "path", str(app.memory.folders.config)), str(error))]
    problems += connection_problems(app.memory.folders)
    if as_json:
        output.print_json({"problems": problems})
    else:
        output.print_problems(problems)
        if not problems:
            output.say(_("All is well."))
    if problems:
        raise UserError(_("Problems found: {count}. Each is listed with its remedy.").format(count=len(problems)))


@click.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--remove", is_flag=True, help="Take VALUE out of a list, instead of adding it.")
@workspace_option
@json_option
@click.pass_obj
def config(app: App, key: str | None, value: str | None, remove: bool, folder: str | None, as_json: bool) -> None:
    """Show the settings, or change one."""
    memory = app.memory
    # Only a workspace's own settings need the logs. An exclusion must be in place before any is read.
    workspace = app.workspace(folder) if key in ("name", "raw-archive") else memory.workspace(folder or os.getcwd())
    if key and value is not None:
        options.set_option(memory, workspace, key, options.parse_option(memory, workspace, key, value, remove))
        workspace = memory.workspace(workspace.path)
    shown = {key: options.option(memory, workspace, key)} if key else options.options(memory, workspace)
    texts = {name: value if isinstance(value, str) else to_json(value) for name, value in shown.items()}
    if as_json:
        output.print_json(shown)
    elif key:
        output.say(texts[key])
    else:
        output.table((_("Setting"), _("Value")), texts.items())


commands = [forget, doctor, config]
