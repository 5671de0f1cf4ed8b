"""The dialogs that create, rename, share, accept and forget a brain."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.core.i18n import _
from app.core.operations import brains, placing
from app.core.operations.access import Scope
from app.core.operations.forgetting import plans
from app.core.operations.memory import Memory
from app.core.operations.settings import set_option
from app.core.system.folders import folder_name
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX
from app.models.work.bridge import Job
from app.views.common.choosers import choose_folder
from app.views.common.forgetting import ask_to_forget
from app.views.common.forms import FormDialog, labelled, line_edit
from app.views.common.page import Page
from app.views.common.tasks import run_task
from app.views.widgets.buttons import Button, CheckBox
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part, row


def ask_to_share(page: Page, path: str) -> None:
    """Offer to link the brain at `path` to every workspace."""

    def share() -> None:
        page.bridge.write(page, lambda memory: brains.link_everywhere(memory, Scope(path)))

    confirm(page, _("Link to every workspace?"), brains.describe_sharing(path), _("Link"), share)


def ask_to_accept(page: Page, path: str) -> None:
    """Ask whether to trust a brain that came with git or with a copy of the folder."""

    def accept() -> None:
        run_task(page, _("Reading the brain"), partial(placing.accept_brain, scope=Scope(path)), _("Accepted."))

    confirm(page, _("Trust this brain?"), placing.describe_accepting(path), _("Accept"), accept)


def ask_to_forget_everything(page: Page, path: str) -> None:
    """Offer to erase all that the brain at `path` holds."""
    ask_to_forget(page, partial(plans.plan_everything, scope=Scope(path)))


def _create_brain(memory: Memory, folder: Path, link_everywhere: bool) -> str:
    path = brains.create_brain(memory, folder)
    if link_everywhere:
        brains.link_everywhere(memory, Scope(path))
    return path


class NewBrainDialog(FormDialog):
    """Creates a brain for any folder, and calls `on_created` with its path."""

    def __init__(self, page: Page, on_created: Callable[[str], object]) -> None:
        self._on_created = on_created
        self._home = page.state.folders.home
        hint = _(
            "Any folder can be a workspace with a brain, such as one for lessons that all your projects should know."
        )
        self._folder_field = line_edit(_("Folder"), text=str(self._home / _("Shared lessons")))
        browse_button = Button(_("Choose…"), on_click=self._browse)
        self._link_everywhere = CheckBox(_("Link it to every workspace"), checked=True)
        self._outcome = Label("", CONTROL_FONT_PX, "muted", wrap=True)
        body: list[Part] = [
            Label(hint, BODY_FONT_PX, "secondary", wrap=True),
            labelled(_("Folder"), row((self._folder_field, 1), browse_button)),
            self._link_everywhere,
            self._outcome,
        ]
        super().__init__(page, _("New brain"), *body, action=_("Create"), width=520)

        self._folder_field.textChanged.connect(self._show_outcome)
        self._link_everywhere.toggled.connect(self._show_outcome)
        self._show_outcome()
        self._folder_field.setFocus()

    def accept(self) -> None:
        if self.page.state.demo and not self._folder().is_relative_to(self._home):
            self.show_error(_("The demo stays inside {path}. Choose a folder there.").format(path=self._home))
        else:
            super().accept()

    def job(self) -> Job[str]:
        return partial(_create_brain, folder=self._folder(), link_everywhere=self._link_everywhere.isChecked())

    def succeeded(self, result: str) -> None:
        self._on_created(result)

    def _folder(self) -> Path:
        """Return the folder that was typed. A relative path starts from the home folder."""
        typed = os.path.expanduser(self._folder_field.text().strip())
        return Path(os.path.normpath(self._home / typed))

    def _browse(self) -> None:
        choose_folder(self, _("New brain"), self._home, self._set_folder)

    def _set_folder(self, folder: Path) -> None:
        self._folder_field.setText(str(folder))

    def _show_outcome(self) -> None:
        if self._link_everywhere.isChecked():
            outcome = brains.describe_sharing(str(self._folder()))
        else:
            outcome = _("No other workspace reads it until you link it.")
        self._outcome.setText(outcome)
        self.action_button.setEnabled(bool(self._folder_field.text().strip()))
        self.fit_height()


class RenameDialog(FormDialog):
    """Changes the name under which the workspace at `path` and its brain are shown."""

    def __init__(self, page: Page, path: str) -> None:
        self._path = path
        default_name = folder_name(path)
        self._name_field = line_edit(_("Name"), placeholder=default_name, text=page.state.name_of(path))
        hint = Label(_("Only the name shown changes. The folder keeps its own."), BODY_FONT_PX, "secondary", wrap=True)
        super().__init__(page, _("Rename"), hint, self._name_field, action=_("Rename"))
        self._name_field.selectAll()
        self._name_field.setFocus()

    def job(self) -> Job[None]:
        return partial(set_option, scope=Scope(self._path), key="name", value=self._name_field.text())
