"""`sync`, `status`, `checkpoint` and `checkpoints`."""

import signal

import click

from app.cli import output
from app.cli.context import App, all_option, json_option, scope_of, workspace_option
from app.core.i18n import _, ngettext
from app.core.operations import recording
from app.core.operations.checkpoints import list_checkpoints, make_checkpoint
from app.core.operations.host_names import any_host
from app.core.operations.memory import no_progress
from app.core.operations.status import status as read_status
from app.core.results import CheckpointInfo, Checkpoints, SyncReport, WorkspaceStatus
from app.core.system.platform import shell_line


@click.command()
@click.option("--watch", is_flag=True, help="Go on storing each new message until interrupted.")
@click.option("--dry-run", is_flag=True, help="Only say what would be stored, and where.")
@json_option
@click.pass_obj
def sync(app: App, watch: bool, dry_run: bool, as_json: bool) -> None:
    """Store what is new in every log."""
    if dry_run and watch:
        raise click.UsageError(_("--dry-run and --watch cannot be combined."))
    if dry_run:
        _dry_run(app, as_json)
        return
    is_first_run = not app.memory.settings.recording
    report = recording.sync(app.memory)
    print_report(report, as_json)
    if is_first_run and report.messages and not as_json:
        in_projects = not app.memory.settings.brains_in_data_folder
        output.say(recording.describe_place_of_brains(str(app.memory.folders.data), in_projects=in_projects), dim=True)
    if not as_json and not recording.has_seen_logs(app.memory):
        template = _("No logs of {hosts} were found. To look around, run `memory-calendar demo`.")
        output.say(template.format(hosts=any_host()))
    if watch:
        _watch(app, report, as_json)


def print_report(report: SyncReport, as_json: bool) -> None:
    if as_json:
        output.print_json(report)
        return
    if report.messages:
        output.say(_("Stored {what}.").format(what=_describe_amount(report)))
    elif report.filled_in:
        output.say(_("Added missing commands, checkpoints, titles or stars to stored conversations."))
    else:
        output.say(_("Nothing new."))
    output.print_problems(report.problems)


def _describe_amount(report: SyncReport) -> str:
    """Return a phrase such as "12 messages from 3 sessions"."""
    messages = ngettext("{count:,} message", "{count:,} messages", report.messages).format(count=report.messages)
    sessions = ngettext("{count:,} session", "{count:,} sessions", report.sessions).format(count=report.sessions)
    return _("{messages} from {sessions}").format(messages=messages, sessions=sessions)


def _dry_run(app: App, as_json: bool) -> None:
    report = recording.dry_run(app.memory)
    if as_json:
        output.print_json(report)
        return
    found = recording.found_workspaces(app.memory)
    rows = [(workspace.path, workspace.sessions, workspace.folder) for workspace in found if not workspace.skipped]
    if rows:
        output.print_table((_("Workspace"), _("Sessions"), _("Written to")), rows)
    output.say(_("Would store {what}. Nothing was written.").format(what=_describe_amount(report)))
    output.print_problems(report.problems)


def _watch(app: App, first_report: SyncReport, as_json: bool) -> None:
    """Store and report each new message until a signal stops it. A lasting problem is reported only once."""
    from app.core.operations.following import Follower  # Watching files is slow to import.

    app.memory.progress = no_progress  # A bar would flicker between the reports.
    follower = Follower(app.memory)
    previous_problems = set(first_report.problems)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda _number, _frame: follower.stop())
    if not as_json:
        output.say(_("Watching the logs. Press Ctrl+C to stop."), dim=True)
    for report in follower.reports():
        current_problems = set(report.problems)
        report.problems = [problem for problem in report.problems if problem not in previous_problems]
        previous_problems = current_problems
        if report.messages or report.problems:
            print_report(report, as_json)
        if not as_json:
            for info in report.checkpoints:
                output.say(_("Memory checkpoint saved in {path}.").format(path=info.brain))


@click.command()
@json_option
@click.pass_obj
def status(app: App, as_json: bool) -> None:
    """Show every workspace, and any problems."""
    result = read_status(app.memory)
    if as_json:
        output.print_json(result)
        return
    if result.workspaces:
        headings = (_("Workspace"), _("Sessions"), _("Packs"), _("Messages"), _("Pins"), _("Brains"), _("State"))
        output.print_table(headings, [_status_row(workspace) for workspace in result.workspaces])
    if not result.recording:
        output.say(_("Recording has not been started. Run `memory-calendar sync`, or open the window."))
    elif not result.workspaces:
        output.say(_("Nothing is stored yet."))
    for workspace in result.workspaces:
        print_offered_links(workspace.path, workspace.offered_links)
    output.print_problems(result.problems)


def _status_row(workspace: WorkspaceStatus) -> list[object]:
    return [
        workspace.path,
        workspace.sessions,
        workspace.packs,
        workspace.messages,
        workspace.pins,
        len(workspace.brains),
        _state_label(workspace),
    ]


def _state_label(workspace: WorkspaceStatus) -> str:
    if workspace.muted:
        return _("muted")
    if workspace.path in workspace.brains:
        return _("recording")
    if workspace.brains:
        return _("reading only")
    return _("inactive")


def print_offered_links(workspace: str, brains: list[str]) -> None:
    """Print the command that keeps each link which the workspace had in the old DSH plugin."""
    template = _("The old plugin had a link here. To keep it: {command} (or `unlink` to decline)")
    for brain in brains:
        command = shell_line(["memory-calendar", "brain", "link", brain, "-w", workspace])
        output.say(template.format(command=command))


@click.command()
@workspace_option
@json_option
@click.pass_obj
def checkpoint(app: App, folder: str | None, as_json: bool) -> None:
    """Make a checkpoint now, in the workspace's latest session."""
    _print_checkpoints(make_checkpoint(app.memory, scope_of(folder)), as_json)


@click.command()
@workspace_option
@all_option
@json_option
@click.pass_obj
def checkpoints(app: App, folder: str | None, everywhere: bool, as_json: bool) -> None:
    """List the checkpoints, oldest first."""
    listed = list_checkpoints(app.memory, scope_of(folder, everywhere))
    _print_checkpoints(listed, as_json)


def _print_checkpoints(result: Checkpoints, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    elif result.checkpoints:
        rows = [
            (output.format_time(info.time), _reason_label(info), info.package_id, info.session_id)
            for info in result.checkpoints
        ]
        output.print_table((_("Time"), _("Reason"), _("Pack"), _("Session")), rows)
    else:
        output.say(_("No checkpoints yet."))


def _reason_label(info: CheckpointInfo) -> str:
    if info.reason == "compaction":
        return _("context compacted")
    if info.reason == "manual":
        return _("on request")
    # Any other reason is how full the agent's context was, as a percentage.
    return f"{info.reason}%"


commands = [sync, status, checkpoint, checkpoints]
