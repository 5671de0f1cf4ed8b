"""Import, export, forget, backup and doctor as jobs for a worker process, which imports them without Qt.

Workspaces go by their paths, with None for all. A job takes `progress` even if it has none to report.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from app.core import access
from app.core.control import backup, doctor, export, forget, importing, options
from app.core.errors import Problem
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import Progress, SyncReport
from app.core.store.workspaces import Workspace

Report = Callable[[Progress], None]


def import_file(memory: Memory, path: str, file: Path, progress: Report) -> SyncReport:
    return importing.import_export(memory, memory.registry.at(path), file, progress)


def export_to(memory: Memory, path: str | None, out: Path, markdown: bool, progress: Report) -> None:
    export.write_export(memory, _caught_up(memory, path, progress), out, markdown)


def plan_text(memory: Memory, path: str | None, text: str, progress: Report) -> forget.ForgetPlan:
    return forget.plan_text(memory, _caught_up(memory, path, progress), text)


def plan_session(memory: Memory, path: str, session: str, progress: Report) -> forget.ForgetPlan:
    return forget.plan_session(memory, _caught_up(memory, path, progress), session)


def plan_everything(memory: Memory, path: str, progress: Report) -> forget.ForgetPlan:
    return forget.plan_everything(memory, *_caught_up(memory, path, progress))


def back_up(memory: Memory, file: Path, progress: Report) -> None:
    _caught_up(memory, None, progress)
    backup.backup(memory, file, progress)


def plan_restore(memory: Memory, file: Path, moved: dict[str, str], progress: Report) -> backup.RestorePlan:
    return backup.plan_restore(memory, file, moved)


def recover(memory: Memory, path: str, progress: Report) -> None:
    backup.recover(memory, memory.registry.at(path))


def accept(memory: Memory, path: str, progress: Report) -> None:
    access.accept_brain(memory, memory.registry.at(path))
    _caught_up(memory, path, progress)


def examine(memory: Memory, fix: bool, progress: Report) -> list[Problem]:
    from app.agent.connect.connections import connection_problems  # its parsers would slow the showing of every page

    return doctor.examine(memory, fix, progress) + connection_problems(memory.folders)


def set_option(memory: Memory, key: str, value: Any, path: str = "", progress: Report | None = None) -> None:
    options.set_option(memory, memory.registry.at(path), key, value)


def edit_option(memory: Memory, key: str, text: str, remove: bool = False) -> None:
    """As if typed after `config`."""
    set_option(memory, key, options.parse_option(memory, memory.registry.at(""), key, text, remove))


def _caught_up(memory: Memory, path: str | None, progress: Report) -> list[Workspace]:
    Recorder(memory).catch_up(progress=progress, thorough=True)
    return memory.registry.all() if path is None else [memory.registry.at(path)]
