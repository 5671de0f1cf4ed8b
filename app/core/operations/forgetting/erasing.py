"""Carries out a plan. A tombstone is written first; applying it to every file is then the ordinary reconciling."""

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.forgetting.plans import ForgetPlan
from app.core.operations.memory import Memory
from app.core.store.store import Store


def forget(memory: Memory, plan: ForgetPlan) -> None:
    store = memory.store
    if not plan.erasures:
        return
    store.with_cache_repair(lambda: _save_tombstones(store, plan))
    report = memory.catch_up(thorough=True, label=_("Erasing"))
    for erasure in plan.erasures:
        if failures := [problem.reason for problem in report.problems if problem.path == erasure.workspace.path]:
            raise UserError(_("Not everything is erased yet: {cause}").format(cause=failures[0]))
        if store.placement.brain(erasure.workspace).vanished and not store.catalog.items.has_any(
            erasure.workspace.id, ["pack", "pin"]
        ):
            with store.writing():  # only tombstones are left, and there is no loss to report any more
                store.placement.put_back(erasure.workspace)


def _save_tombstones(store: Store, plan: ForgetPlan) -> None:
    with store.writing() as transaction:
        for erasure in plan.erasures:  # a brain that refuses does so before anything is forgotten
            transaction.brain(erasure.workspace)
        for erasure in plan.erasures:
            transaction.save_tombstone(erasure.workspace, erasure.tombstone)
        transaction.erase_cache()
