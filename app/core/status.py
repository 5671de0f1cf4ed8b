"""Every workspace, and what needs attention."""

import os
from collections.abc import Sequence
from pathlib import Path

from app.core.errors import Problem
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import Status, SyncReport, WorkspaceStatus
from app.core.store.brain import tracked_problem
from app.core.store.workspaces import BRAIN_FOLDER, Workspace
from app.core.system.platform import shell_line

TOTALS = """
SELECT brain, count(DISTINCT host || '/' || session) FILTER (WHERE kind = 'pack'),
    count(*) FILTER (WHERE kind = 'pack'), sum(messages),
    count(*) FILTER (WHERE kind = 'pin'), max(end) FILTER (WHERE kind = 'pack')
FROM items GROUP BY brain
"""


def status(memory: Memory, known_problems: list[Problem] | None = None) -> Status:
    """Most recently active first."""
    totals = {row[0]: row[1:] for row in memory.catalog.rows(TOTALS)}
    sizes = dict(memory.catalog.rows("SELECT brain, sum(CAST(stamp AS INTEGER)) FROM files GROUP BY brain"))
    rows = []
    for workspace in sorted(memory.registry.all(), key=lambda w: -(totals.get(w.id, [0])[-1] or 0)):
        sessions, packs, messages, pins, last = totals.get(workspace.id, (0, 0, 0, 0, None))
        brains = [other.path for other in memory.registry.read_by(workspace)]
        rows.append(
            WorkspaceStatus(
                *(workspace.path, workspace.name, workspace.muted, brains, sessions, packs, messages, pins),
                bytes=sizes.get(workspace.id, 0),
                folder=str(memory.brain(workspace).own.path),
                last_active=None if last is None else memory.clock.local(last),
                offered_links=workspace.offered_links,
            )
        )
    return Status(rows, problems(memory) if known_problems is None else known_problems, memory.settings.recording)


def problems(memory: Memory, recorder: Recorder | None = None, report: SyncReport | None = None) -> list[Problem]:
    """All that is known, with what the latest catching up met."""
    met = (report.problems if report else []) + (recorder.backlog.scanner.problems if recorder else [])
    workspaces = memory.registry.all()
    met += [tracked_problem(Path(w.path, BRAIN_FOLDER)) for w in workspaces if w.came_with_git and not w.accepted]
    return list(dict.fromkeys([*vanished_brains(memory, workspaces), *met, *memory.catalog.problems()]))


def vanished_brains(memory: Memory, workspaces: Sequence[Workspace]) -> list[Problem]:
    found = []
    for workspace in workspaces:
        if (brain := memory.brain(workspace)).vanished:
            restore = shell_line(["memory-calendar", "restore", "-w", workspace.path])
            remedy = _("Put it back with `{restore}`, or erase it with `forget --everything`.").format(restore=restore)
            gone = _("The brain has vanished") if os.path.isdir(workspace.path) else _("The workspace has vanished")
            reason = _("{what}; its safety copy is used meanwhile.").format(what=gone)
            found.append(Problem(str(brain.own.path), reason, remedy))
    return found
