"""Carries out a plan. A tombstone is written first; applying it to every file is then the ordinary reconciling."""

from contextlib import suppress

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.forgetting.plans import ForgetPlan
from app.core.operations.memory import Memory
from app.core.store.cache import delete_format_1_cache
from app.core.store.store import Store
from app.core.store.workspaces import Workspace


def forget(memory: Memory, plan: ForgetPlan) -> None:
    """Erase what the plan names, for good. Raises `UserError` if some of it could not be erased yet."""
    store = memory.store
    if not plan.erasures:
        if plan.is_text:
            store.with_cache_repair(lambda: _erase_cache(store))
            memory.catch_up(label=_("Erasing"))
        return
    store.with_cache_repair(lambda: _save_tombstones(store, plan))
    report = memory.catch_up(thorough=True, label=_("Erasing"))
    for erasure in plan.erasures:
        for problem in report.problems:
            if problem.path == erasure.workspace.path:
                raise UserError(_("Not everything is erased yet: {cause}").format(cause=problem.reason))
        _put_back_if_emptied(store, erasure.workspace)


def _erase_cache(store: Store) -> None:
    """Erase the cache, because its files may still hold the text of a pin or a tag that was removed."""
    with store.writing() as transaction:
        transaction.erase_cache()


def _save_tombstones(store: Store, plan: ForgetPlan) -> None:
    with store.writing() as transaction:
        # A disk error in one brain does not stop this. The catch-up writes its tombstone later, or reports the error.
        for erasure in plan.erasures:
            with suppress(OSError):
                transaction.brain(erasure.workspace)  # Raises for a brain in a newer format, before any erasing.
        store.decisions.begin_forgetting({erasure.workspace.id: erasure.tombstone for erasure in plan.erasures})
        for erasure in plan.erasures:
            try:
                transaction.deliver_tombstones(erasure.workspace)
            except OSError:
                transaction.roll_back()
        transaction.erase_cache()
        # The cache of the first file format holds text too. The upgrade deletes it, but on Windows that fails while an
        # old process has it open.
        delete_format_1_cache(store.folders.cache)


def _put_back_if_emptied(store: Store, workspace: Workspace) -> None:
    """Put a vanished brain back if only tombstones are left of it, because there is no loss to report any more."""
    if not store.placement.brain(workspace).vanished:
        return
    if store.catalog.items.has_any(workspace.id, ["pack", "pin"]):
        return
    with store.writing():
        store.placement.put_back(workspace)
