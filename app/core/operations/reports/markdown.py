"""Writes a report as Markdown, in the user's language, to be pasted into a weekly report."""

import re
from collections import Counter
from collections.abc import Sequence

from app.core.hosts import HOST_LABELS
from app.core.i18n import _, ngettext, pgettext
from app.core.results.reports import UNKNOWN_MODEL, ModelTokens, Report, SessionReport, WorkspaceReport
from app.core.text.markdown_inline import code_or_text, readable_line

# Of a session's files, this many of the most edited are named, and the rest are counted.
NAMED_FILES = 5
_SEPARATOR = " · "
_MINUTES_PER_HOUR = 60


def as_markdown(report: Report) -> str:
    blocks = [f"# {_heading(report)}"]
    if not report.workspaces:
        blocks.append(_("No work is recorded for this time."))
    elif len(report.workspaces) > 1:
        count = len(report.workspaces)
        projects = ngettext("{count} project", "{count} projects", count).format(count=count)
        blocks.append(projects + _SEPARATOR + _totals(report.workspaces))
    name_counts = Counter(workspace.name for workspace in report.workspaces)
    for workspace in report.workspaces:
        name = workspace.name if name_counts[workspace.name] == 1 else _name_with_parent(workspace)
        blocks.append(f"## {readable_line(name)}")
        blocks.append(_totals([workspace]))
        blocks.append("\n".join(_session_item(session, workspace, report) for session in workspace.sessions))
        blocks += _token_blocks(workspace.tokens)
    return "\n\n".join(blocks) + "\n"


def duration_text(minutes: int) -> str:
    """Return a phrase such as "2 h 5 min"."""
    hours, rest = divmod(minutes, _MINUTES_PER_HOUR)
    if not minutes:
        return _("under 1 min")
    if not hours:
        return _("{minutes} min").format(minutes=rest)
    if not rest:
        return _("{hours} h").format(hours=hours)
    return _("{hours} h {minutes} min").format(hours=hours, minutes=rest)


def _heading(report: Report) -> str:
    days = str(report.first_day)
    if report.last_day != report.first_day:
        days += f" – {report.last_day}"
    return _("Work report, {days}").format(days=days)


def _name_with_parent(workspace: WorkspaceReport) -> str:
    """Tell a workspace from its namesakes, without the whole path, which has the person's home folder."""
    folders = re.split(r"[/\\]", workspace.path)
    return f"{workspace.name} ({'/'.join(folders[-2:])})"


def _totals(workspaces: Sequence[WorkspaceReport]) -> str:
    minutes = sum(workspace.active_minutes for workspace in workspaces)
    sessions = [session for workspace in workspaces for session in workspace.sessions]
    commits = sum(len(session.commits) for session in sessions)
    files = sum(len(workspace.edits_by_file) for workspace in workspaces)
    parts = [
        _("{duration} active").format(duration=duration_text(minutes)),
        ngettext("{count} conversation", "{count} conversations", len(sessions)).format(count=len(sessions)),
    ]
    if commits:
        parts.append(ngettext("{count} commit", "{count} commits", commits).format(count=commits))
    if files:
        parts.append(ngettext("{count} file changed", "{count} files changed", files).format(count=files))
    return _SEPARATOR.join(parts)


def _session_item(session: SessionReport, workspace: WorkspaceReport, report: Report) -> str:
    parts = [f"**{readable_line(session.title) or _('Conversation')}**"]
    if report.first_day != report.last_day:
        parts.append(_days_of(session, with_year=report.first_day.year != report.last_day.year))
    parts.append(_host_label(session.host))
    parts.append(duration_text(session.active_minutes))
    # Each detail starts with a label, so that users' text cannot start a block such as a list or a heading.
    details = []
    if session.outcome:
        details.append(_("Outcome: {outcome}").format(outcome=readable_line(session.outcome)))
    for commit in session.commits:
        details.append(
            _("Commit {id}: {subject}").format(id=code_or_text(commit.id), subject=readable_line(commit.subject))
        )
    if session.files:
        details.append(_files_line(session.files, workspace.edits_by_file))
    return "\n  - ".join([f"- {_SEPARATOR.join(parts)}", *details])


def _days_of(session: SessionReport, with_year: bool) -> str:
    skipped_chars = 0 if with_year else len("YYYY-")
    first = session.start.date().isoformat()[skipped_chars:]
    last = session.end.date().isoformat()[skipped_chars:]
    return first if first == last else f"{first} – {last}"


def _files_line(files: list[str], edits_by_file: dict[str, int]) -> str:
    most_edited = sorted(files, key=edits_by_file.__getitem__, reverse=True)[:NAMED_FILES]
    named = pgettext("list", ", ").join(code_or_text(path) for path in most_edited)
    if len(files) <= NAMED_FILES:
        return _("Files: {files}").format(files=named)
    return _("Files: {files} and {count} more").format(files=named, count=len(files) - NAMED_FILES)


def _token_blocks(entries: list[ModelTokens]) -> list[str]:
    """Return a table of the tokens, or only a line if none are known."""
    if all(entry.total is None for entry in entries):
        hosts = sorted({host for entry in entries for host in entry.hosts})
        return [_("Tokens: unknown ({hosts})").format(hosts=_host_labels(hosts))] if entries else []
    headings = [_("Model"), _("Input tokens"), _("Output tokens"), _("Cache read"), _("Cache write")]
    rows = [headings, ["---", "---:", "---:", "---:", "---:"]]
    rows += [_token_row(entry) for entry in entries]
    return ["\n".join(f"| {' | '.join(row)} |" for row in rows)]


def _token_row(entry: ModelTokens) -> list[str]:
    model = _("unknown") if entry.model == UNKNOWN_MODEL else readable_line(entry.model)
    if entry.hosts:
        model = _("{model} ({hosts})").format(model=model, hosts=_host_labels(entry.hosts))
    counts = (entry.input, entry.output, entry.cache_read, entry.cache_write)
    cells = [_("unknown") if count is None else f"{count:,}" for count in counts]
    return [model, *cells]


def _host_labels(hosts: Sequence[str]) -> str:
    return pgettext("list", ", ").join(_host_label(host) for host in hosts)


def _host_label(host: str) -> str:
    """An imported file may name any host."""
    return HOST_LABELS.get(host) or readable_line(host)
