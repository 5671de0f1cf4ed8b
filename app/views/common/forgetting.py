"""Erasing for good: find what would go, show it, ask, erase."""

from collections.abc import Callable
from functools import partial

from app.core.control.forget import ForgetPlan, forget
from app.core.i18n import _
from app.models import care_jobs
from app.models.style.theme import BODY
from app.views.common.forms import line_edit
from app.views.common.page import Page
from app.views.common.tasks import WIDE_DIALOG, Details, review, run_task
from app.views.widgets.buttons import CheckBox
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label


def ask_to_forget(page: Page, planning: Callable[..., ForgetPlan]) -> None:
    def ask(plan: ForgetPlan) -> None:
        details = Details(plan.describe())
        if not plan.erasures:
            Dialog(page, _("Nothing to forget"), details, width=WIDE_DIALOG).open()
            return
        erase = partial(run_task, page, _("Erasing"), partial(forget, plan=plan), _("Forgotten."))
        warning = Label(_("No rescan, import or restore brings it back."), BODY, "secondary", wrap=True)
        review(page, _("Forget for good?"), warning, details, action=_("Forget"), on_yes=erase, danger=True)

    run_task(page, _("Looking for what would go"), planning, ask)


def ask_for_text_to_forget(page: Page, path: str) -> None:
    def look() -> None:
        scope = None if everywhere.isChecked() else path
        ask_to_forget(page, partial(care_jobs.plan_text, path=scope, text=field.text()))

    field = line_edit(_("The text to forget"), _("The text to forget"))
    everywhere = CheckBox(_("In every workspace"))
    hint = Label(_("You will see what holds it before anything is erased."), BODY, "secondary", wrap=True)
    dialog = Dialog(page, _("Forget a piece of text"), hint, field, everywhere, action=_("Find it"))
    dialog.action_button.setEnabled(False)
    field.textChanged.connect(lambda text: dialog.action_button.setEnabled(bool(text.strip())))
    dialog.accepted.connect(look)
    field.setFocus()
    dialog.open()
