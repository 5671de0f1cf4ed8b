"""`export`, `import`, `backup` and `restore`."""

import sys
from pathlib import Path

import click

from app.cli import output
from app.cli.context import App, all_option, confirm, json_option, scope_of, workspace_option, yes_option
from app.cli.recording import print_report
from app.core.i18n import _
from app.core.operations.transfer import backup as backups
from app.core.operations.transfer import export as exports
from app.core.operations.transfer import restore as restoring
from app.core.operations.transfer.importing import import_export

# The operations report a file that cannot be read, so click does not check it.
PATH_TYPE = click.Path(path_type=Path, readable=False)


@click.command()
@workspace_option
@all_option
@click.option("--format", "kind", type=click.Choice(["jsonl", "markdown"]), default="jsonl", help="The format.")
@click.option("--out", type=PATH_TYPE, help="The file, or for Markdown the folder; by default, standard output.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.pass_obj
def export(app: App, folder: str | None, everywhere: bool, kind: str, out: Path | None) -> None:
    """Write out everything stored, in order."""
    memory = app.memory
    scope = scope_of(folder, everywhere)
    if out:
        exports.export_to(memory, scope, out.expanduser(), markdown=kind == "markdown")
        output.say(_("Exported to {path}.").format(path=out))
    elif kind == "markdown":
        exports.stream_markdown(memory, scope, output.say)
    else:
        exports.stream_json_lines(memory, scope, _write_json_lines)
        sys.stdout.buffer.flush()
    output.print_problems(memory.report.problems, err=True)


def _write_json_lines(lines: bytes) -> None:
    sys.stdout.buffer.write(output.escape_c1_controls(lines))


@click.command("import")
@click.argument("path", type=PATH_TYPE)
@workspace_option
@json_option
@click.pass_obj
def import_(app: App, path: Path, folder: str | None, as_json: bool) -> None:
    """Store a ChatGPT, Claude.ai or DeepSeek export (zip, folder or JSON), or one of ours, in the workspace."""
    report = import_export(app.memory, scope_of(folder), path.expanduser())
    print_report(report, as_json)


@click.command()
@click.argument("file", type=PATH_TYPE)
@json_option
@click.pass_obj
def backup(app: App, file: Path, as_json: bool) -> None:
    """Save all brains and settings as one zip."""
    count = backups.backup(app.memory, file.expanduser())
    if as_json:
        output.print_json({"file": str(file), "brains": count})
    else:
        output.say(_("Backed up to {path}.").format(path=file))


@click.command()
@click.argument("file", type=PATH_TYPE, required=False)
@workspace_option
@click.option("--map", "moves", nargs=2, multiple=True, metavar="OLD NEW", help="A folder of the backup is now NEW.")
@yes_option
@json_option
@click.pass_obj
def restore(
    app: App, file: Path | None, folder: str | None, moves: tuple[tuple[str, str], ...], yes: bool, as_json: bool
) -> None:
    """Merge a backup in. With no FILE, restore the workspace from its safety copy."""
    if file:
        plan = restoring.plan_restore(app.memory, file.expanduser(), dict(moves))
        confirm(plan.description, yes)
        restoring.restore(app.memory, plan)
        restored = [target.path for target in plan.targets]
    else:
        scope = scope_of(folder)
        confirm(restoring.describe_recovery(app.memory, scope), yes)
        restored = [restoring.recover(app.memory, scope)]
    if as_json:
        output.print_json({"restored": restored})
    else:
        output.say(_("Restored."))


commands = [export, import_, backup, restore]
