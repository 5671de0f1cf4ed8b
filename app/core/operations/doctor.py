"""Checks brains, the cache and the logs, and repairs what it can."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.core.errors import Problem, UserError, describe
from app.core.hosts import HOST_LABELS
from app.core.i18n import _
from app.core.operations.meaning import checkup as meaning_checkup
from app.core.operations.memory import Memory
from app.core.operations.status import all_problems
from app.core.store.brain import Brain
from app.core.store.brain_files import is_record, is_sound
from app.core.store.index import DamagedIndex
from app.core.store.reconcile import Reconciler
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import log
from app.core.system.json_file import DamagedSettings


def examine(memory: Memory, fix: bool = False) -> list[Problem]:
    """The problems there are or, with `fix`, those that remain. Reads every file of every brain."""
    problems = _examine(memory, fix)
    log.info("Examined", fix=fix, problems=len(problems))
    return problems


def _examine(memory: Memory, fix: bool) -> list[Problem]:
    try:
        return memory.maintain(lambda: _fix(memory) if fix else _check(memory), _("Checking"))
    except DamagedSettings as error:
        return [Problem(error.path, str(error))]
    except UserError as error:
        return [Problem(str(memory.folders.config), str(error))]


def _check(memory: Memory) -> list[Problem]:
    store = memory.store
    remedy = _("Run `memory-calendar doctor --fix`.")
    problems: list[Problem] = []
    for workspace in store.registry.all():
        with _reporting_disk_errors(store, workspace, problems):
            for path in _damaged_files(store.placement.brain(workspace)):
                problems.append(Problem(path, _("The file is damaged."), remedy))
    if not store.cache.is_intact():
        problems.append(Problem(str(store.cache.folder), _("The search index is damaged."), remedy))
    else:
        problems += meaning_checkup.problems(store)
    return list(dict.fromkeys(problems + all_problems(memory))) + _unknown_record_problems(store)


def _fix(memory: Memory) -> list[Problem]:
    store = memory.store
    problems: list[Problem] = []
    for workspace in store.registry.all():
        with _reporting_disk_errors(store, workspace, problems):
            _repair_brain(store, workspace)
    if not store.cache.is_intact():
        raise DamagedIndex  # `maintain` answers this by starting again on a new cache
    memory.catch_up(thorough=True, label=_("Checking"))
    with store.writing() as transaction:
        transaction.catalog.problems.remove_lasting()
    meaning_checkup.repair(store)
    problems += meaning_checkup.problems(store)
    return list(dict.fromkeys(problems + all_problems(memory))) + _unknown_record_problems(store)


@contextmanager
def _reporting_disk_errors(store: Store, workspace: Workspace, problems: list[Problem]) -> Iterator[None]:
    """Add an `OSError` in the block to `problems`, so that the other brains are still examined."""
    try:
        yield
    except OSError as error:
        if store.is_cache_failure(error):
            raise
        problems.append(Problem(workspace.path, describe(error)))


def _unknown_record_problems(store: Store) -> list[Problem]:
    """A problem for each type of log record that holds text and that this version does not read."""
    reason = _("{host} writes records of the type {type!r}. They hold text, and this version does not read them.")
    remedy = _("Update Memory Calendar, or report it. A later version reads the logs that remain again.")
    return [
        Problem(record.log, reason.format(host=HOST_LABELS[record.host], type=record.type), remedy)
        for record in store.catalog.state.unknown_records()
    ]


def _damaged_files(brain: Brain) -> dict[str, str]:
    """Map the full path of each damaged file to its name in the brain.

    Every file is read, because damage may leave a file's size and time unchanged.
    """
    damaged = {}
    for place in brain.places:
        for name in filter(is_record, place.names()):
            data = place.read(name)
            if data is not None and not is_sound(name, data):
                damaged[str(place.path / name)] = name
    return damaged


def _repair_brain(store: Store, workspace: Workspace) -> None:
    """Put back a brain that has vanished, and replace damaged files with their sound copies."""
    placement = store.placement
    damaged = _damaged_files(placement.brain(workspace))
    if not damaged and not placement.brain(workspace).vanished:
        return
    with store.writing() as transaction:
        if placement.brain(workspace).vanished:
            workspace = placement.put_back(workspace)
        reconciler = Reconciler(transaction, workspace)
        for name in dict.fromkeys(damaged.values()):
            reconciler.settle(name)
