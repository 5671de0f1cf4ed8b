"""Checks brains, the cache and the logs, and repairs what it can."""

from collections.abc import Callable

from app.core.errors import Problem
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.results import Progress
from app.core.status import problems
from app.core.store.brain import is_record, is_sound
from app.core.store.index import DamagedIndex
from app.core.store.reconcile import Reconciler
from app.core.store.workspaces import Workspace


def examine(memory: Memory, fix: bool = False, progress: Callable[[Progress], None] | None = None) -> list[Problem]:
    """The problems there are, or with `fix` those that remain. Reads every file of every brain."""
    return memory.healing(lambda: _examine(memory, fix, progress))


def _examine(memory: Memory, fix: bool, progress: Callable[[Progress], None] | None) -> list[Problem]:
    recorder = Recorder(memory)
    found = []
    report = recorder.catch_up(progress=progress, thorough=True)
    remedy = _("Run `memory-calendar doctor --fix`.")
    for workspace in memory.registry.all():
        damaged = _damaged_files(memory, workspace)
        if fix:
            _repair(memory, workspace, damaged)
        else:
            found += [Problem(path, _("The file is damaged."), remedy) for _name, path in damaged]
    if not _is_cache_sound(memory):
        if fix:
            raise DamagedIndex  # has it made anew
        found.append(Problem(str(memory.cache.folder), _("The search index is damaged."), remedy))
    if fix:
        report = recorder.catch_up(progress=progress, thorough=True)
        with memory.writing() as transaction:
            transaction.catalog.rows("DELETE FROM problems WHERE lasting")
    return found + problems(memory, recorder, report)


def _damaged_files(memory: Memory, workspace: Workspace) -> list[tuple[str, str]]:
    """Names and paths. Damage that leaves a file's size and time alone is only found by reading it."""
    return [
        (name, str(place.path / name))
        for place in memory.brain(workspace).places
        for name in filter(is_record, place.names())
        if (data := place.read(name)) is not None and not is_sound(name, data)
    ]


def _repair(memory: Memory, workspace: Workspace, damaged: list[tuple[str, str]]) -> None:
    if damaged or memory.brain(workspace).vanished:
        with memory.writing() as transaction:
            if memory.brain(workspace).vanished:
                workspace = memory.placement.put_back(workspace)
            settler = Reconciler(transaction, workspace)
            for name in dict(damaged):
                settler.settle(name)


def _is_cache_sound(memory: Memory) -> bool:
    if memory.catalog.rows("PRAGMA quick_check") != [("ok",)]:
        return False
    return memory.cache.index.is_intact()
