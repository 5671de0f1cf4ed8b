"""`sync`, `status`, `checkpoint` and `checkpoints`."""

import signal

import click

from app.cli import output
from app.cli.context import App, all_option, json_option, scope_of, workspace_option
from app.core.i18n import _, ngettext
from app.core.operations import recording
from app.core.operations.checkpoints import list_checkpoints, make_checkpoint
from app.core.operations.memory import no_progress
from app.core.operations.status import status as read_status
from app.core.results import Checkpoints, SyncReport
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
    report = recording.sync(app.memory)
    print_report(report, as_json)
    if not as_json and not recording.has_seen_logs(app.memory):
        output.say(_("No logs of DSH, Claude Code or Codex were found. To look around, run `memory-calendar demo`."))
    if watch:
        _watch(app, report, as_json)


def print_report(report: SyncReport, as_json: bool) -> None:
    if as_json:
        output.print_json(report)
        return
    output.say(_("Stored {what}.").format(what=_amount(report)) if report.messages else _("Nothing new."))
    output.print_problems(report.problems)


def _amount(report: SyncReport) -> str:
    messages = ngettext("{count:,} message", "{count:,} messages", report.messages).format(count=report.messages)
    sessions = ngettext("{count:,} session", "{count:,} sessions", report.sessions).format(count=report.sessions)
    return _("{messages} from {sessions}").format(messages=messages, sessions=sessions)


def _dry_run(app: App, as_json: bool) -> None:
    report = recording.dry_run(app.memory)
    if as_json:
        output.print_json(report)
        return
    if found := [workspace for workspace in recording.found_workspaces(app.memory) if not workspace.skipped]:
        output.table((_("Workspace"), _("Sessions"), _("Written to")), ((w.path, w.sessions, w.folder) for w in found))
    output.say(_("Would store {what}. Nothing was written.").format(what=_amount(report)))
    output.print_problems(report.problems)


def _watch(app: App, first: SyncReport, as_json: bool) -> None:
    from app.core.operations.following import Follower

    app.memory.progress = no_progress  # a bar would flicker between the reports
    follower = Follower(app.memory)
    known = set(first.problems)
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, lambda *_frame: follower.stop())
    if not as_json:
        output.say(_("Watching the logs. Press Ctrl+C to stop."), dim=True)
    for report in follower.reports():
        current = set(report.problems)
        report.problems = [problem for problem in report.problems if problem not in known]
        known = current
        if report.messages or report.problems:
            print_report(report, as_json)
        for made in () if as_json else report.checkpoints:
            output.say(_("Memory checkpoint saved in {path}.").format(path=made.brain))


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
        output.table(
            (_("Workspace"), _("Sessions"), _("Packs"), _("Messages"), _("Pins"), _("Brains"), _("State")),
            (
                (w.path, w.sessions, w.packs, w.messages, w.pins, len(w.brains), _state(w.muted, w.path, w.brains))
                for w in result.workspaces
            ),
        )
    if not result.recording:
        output.say(_("Recording has not been started. Run `memory-calendar sync`, or open the window."))
    elif not result.workspaces:
        output.say(_("Nothing is stored yet."))
    for row in result.workspaces:
        print_offers(row.path, row.offered_links)
    output.print_problems(result.problems)


def print_offers(workspace: str, brains: list[str]) -> None:
    for brain in brains:
        command = shell_line(["memory-calendar", "brain", "link", brain, "-w", workspace])
        output.say(
            _("The old plugin had a link here. To keep it: {command} (or `unlink` to decline)").format(command=command)
        )


def _state(muted: bool, path: str, brains: list[str]) -> str:
    if muted:
        return _("muted")
    return _("recording") if path in brains else _("reading only") if brains else _("inactive")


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
    reasons = {"compaction": _("context compacted"), "manual": _("on request")}
    if as_json:
        output.print_json(result)
    elif result.checkpoints:
        output.table(
            (_("Time"), _("Reason"), _("Pack"), _("Session")),
            (
                (output.when(c.time), reasons.get(c.reason, f"{c.reason}%"), c.package_id, c.session_id)
                for c in result.checkpoints
            ),
        )
    else:
        output.say(_("No checkpoints yet."))


commands = [sync, status, checkpoint, checkpoints]
