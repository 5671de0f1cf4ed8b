"""`forget`, `redact`, `doctor` and `config`."""

from contextlib import suppress

import click

from app.agent.doctor import examine_everything
from app.cli import output
from app.cli.context import App, all_option, confirm, json_option, scope_of, workspace_option, yes_option
from app.cli.meaning import describe_status
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations import meaning, settings
from app.core.operations.forgetting import erasing, old_secrets, plans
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
    choices = [session is not None, pack is not None, text is not None, everything]
    if choices.count(True) != 1:
        raise click.UsageError(_("Give exactly one of --session, --pack, --text and --everything."))
    if everything and everywhere:
        raise click.UsageError(_("--everything takes one workspace at a time."))
    memory = app.memory
    scope = scope_of(folder, everywhere)
    # Without -w, what is to be forgotten may also be looked for in other workspaces.
    anywhere = not folder
    if session is not None:
        plan = plans.plan_session(memory, scope, session, anywhere=anywhere)
    elif pack is not None:
        plan = plans.plan_pack(memory, scope_of(folder), pack, anywhere=anywhere or everywhere)
    elif text is not None:
        plan = plans.plan_text(memory, scope, text, anywhere=anywhere)
    else:
        plan = plans.plan_everything(memory, scope)
    confirm(plan.describe(), yes=yes or not plan.erasures)
    erasing.forget(memory, plan)
    if as_json:
        messages = sum(erasure.messages for erasure in plan.erasures)
        pins = sum(erasure.pins for erasure in plan.erasures)
        output.print_json({"messages": messages, "pins": pins, "untouched": plan.untouched})
    elif plan.erasures:
        output.say(_("Forgotten."))


@click.command()
@click.option("--keep", is_flag=True, help="Leave them as they are, and stop asking.")
@yes_option
@json_option
@click.pass_obj
def redact(app: App, keep: bool, yes: bool, as_json: bool) -> None:
    """Take newly recognised secrets out of stored conversations."""
    found = old_secrets.list_old_secrets(app.memory)
    if found.secrets:
        confirm(old_secrets.describe(found, keep=keep), yes)
        old_secrets.settle_old_secrets(app.memory, keep=keep)
    if as_json:
        output.print_json(found)
    elif not found.secrets:
        output.say(_("Nothing stored holds a secret that the rules recognise."))
    else:
        output.say(_("Kept.") if keep else _("Redacted."))


@click.command()
@click.option("--fix", is_flag=True, help="Repair what can be, from logs and safety copies.")
@json_option
@click.pass_obj
def doctor(app: App, fix: bool, as_json: bool) -> None:
    """Check brains, index, logs and host connections."""
    log_file = app.memory.folders.log_file
    problems = examine_everything(app.memory, fix)
    if as_json:
        output.print_json({"problems": problems, "log": str(log_file)})
    else:
        output.print_problems(problems)
        if not problems:
            output.say(_("All is well."))
        with suppress(UserError, OSError):  # Whatever keeps it from being read is among the problems.
            output.say(describe_status(meaning.status(app.memory)), dim=True)
        output.say(_("Log for bug reports: {path}").format(path=log_file), dim=True)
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
    scope = scope_of(folder)
    if key and value is not None:
        settings.edit_option(memory, scope, key, value, remove)
    values = {key: settings.option(memory, scope, key)} if key else settings.options(memory, scope)
    if as_json:
        output.print_json(values)
    elif key:
        output.say(_setting_text(values[key]))
    else:
        rows = [(name, _setting_text(current)) for name, current in values.items()]
        output.print_table((_("Setting"), _("Value")), rows)


def _setting_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


commands = [forget, redact, doctor, config]
