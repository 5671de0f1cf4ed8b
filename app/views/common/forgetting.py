"""The steps of forgetting: find what would be erased, show it, ask for confirmation, and erase it."""

from functools import partial

from app.core.i18n import _
from app.core.operations.access import EVERYWHERE, Scope
from app.core.operations.forgetting import plans
from app.core.operations.forgetting.erasing import forget
from app.core.operations.forgetting.plans import ForgetPlan
from app.models.style.theme import BODY_FONT_PX
from app.models.work.bridge import Job
from app.views.common.forms import line_edit
from app.views.common.page import Page
from app.views.common.tasks import WIDE_DIALOG_WIDTH, Details, open_review_dialog, run_task
from app.views.widgets.buttons import CheckBox
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label


def ask_to_forget(page: Page, planning: Job[ForgetPlan]) -> None:
    """Run the job `planning`, show the plan that it returns, and carry it out if the user agrees."""
    run_task(page, _("Looking for what would go"), planning, partial(_review_plan, page))


def ask_for_text_to_forget(page: Page, path: str) -> None:
    """Ask for a piece of text, then offer to erase it from the workspace at `path` or from all workspaces."""
    hint = Label(_("You will see what holds it before anything is erased."), BODY_FONT_PX, "secondary", wrap=True)
    field = line_edit(_("The text to forget"), placeholder=_("The text to forget"))
    everywhere = CheckBox(_("In every workspace"))

    def find_text() -> None:
        scope = EVERYWHERE if everywhere.isChecked() else Scope(path)
        ask_to_forget(page, partial(plans.plan_text, scope=scope, text=field.text()))

    dialog = Dialog(page, _("Forget a piece of text"), hint, field, everywhere, action=_("Find it"))
    dialog.action_button.setEnabled(False)
    field.textChanged.connect(lambda text: dialog.action_button.setEnabled(bool(text.strip())))
    dialog.accepted.connect(find_text)
    field.setFocus()
    dialog.open()


def _review_plan(page: Page, plan: ForgetPlan) -> None:
    details = Details(plan.describe())
    if not plan.erasures:
        Dialog(page, _("Nothing to forget"), details, width=WIDE_DIALOG_WIDTH).open()
        return

    def erase() -> None:
        run_task(page, _("Erasing"), partial(forget, plan=plan), _("Forgotten."))

    warning = Label(_("No rescan, import or restore brings it back."), BODY_FONT_PX, "secondary", wrap=True)
    open_review_dialog(page, _("Forget for good?"), warning, details, action=_("Forget"), on_yes=erase, danger=True)
