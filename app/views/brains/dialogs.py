"""Making, sharing, naming and accepting a brain."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.core import access
from app.core.i18n import _
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.models import care_jobs
from app.models.style.theme import BODY, CONTROL
from app.models.work.bridge import Job
from app.views.common.choosers import choose_folder
from app.views.common.forms import FormDialog, fit_height, labelled, line_edit
from app.views.common.page import Page
from app.views.common.tasks import run_task
from app.views.widgets.buttons import Button, CheckBox
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import row


def ask_to_share(page: Page, path: str) -> None:
    share = partial(page.bridge.write, page, lambda memory: access.link_everywhere(memory, memory.registry.at(path)))
    confirm(page, _("Link to every workspace?"), access.describe_sharing(path), _("Link"), share)


def ask_to_accept(page: Page, path: str) -> None:
    run = partial(run_task, page, _("Reading the brain"), partial(care_jobs.accept, path=path), _("Accepted."))
    confirm(page, _("Trust this brain?"), access.describe_accepting(path), _("Accept"), run)


def _create(memory: Memory, folder: Path, is_shared: bool) -> Workspace:
    brain = access.create_brain(memory, folder)
    if is_shared:
        access.link_everywhere(memory, brain)
    return brain


class NewBrainDialog(FormDialog):
    def __init__(self, page: Page, on_made: Callable[[str], object]) -> None:
        self._on_made = on_made
        self._home = page.state.folders.home
        self.folder = line_edit(_("Folder"), text=str(self._home / _("Shared lessons")))
        self.everywhere = CheckBox(_("Link it to every workspace"), True)
        self._outcome = Label("", CONTROL, "muted", wrap=True)
        browse = Button(
            _("Choose…"), on_click=lambda: choose_folder(self, _("New brain"), self._home, self._take_folder)
        )
        hint = _("A brain can live in any folder, such as one for lessons that all your projects should know.")
        body = Label(hint, BODY, "secondary", wrap=True), labelled(_("Folder"), row((self.folder, 1), browse))
        super().__init__(page, _("New brain"), *body, self.everywhere, self._outcome, action=_("Create"), width=520)
        self.folder.textChanged.connect(self._show_outcome)
        self.everywhere.toggled.connect(self._show_outcome)
        self._show_outcome()
        self.folder.setFocus()

    def accept(self) -> None:
        if self.page.state.demo and not self._path().is_relative_to(self._home):
            self.refuse(_("The demo stays inside {path}. Choose a folder there.").format(path=self._home))
        else:
            super().accept()

    def job(self) -> Job[Workspace]:
        return partial(_create, folder=self._path(), is_shared=self.everywhere.isChecked())

    def succeeded(self, result: Workspace) -> None:
        self._on_made(result.path)

    def _path(self) -> Path:
        """A bare name is a folder in the home folder."""
        return Path(os.path.normpath(self._home / os.path.expanduser(self.folder.text().strip())))

    def _take_folder(self, folder: Path) -> None:
        self.folder.setText(str(folder))

    def _show_outcome(self) -> None:
        alone = _("No other workspace reads it until you link it.")
        self._outcome.setText(access.describe_sharing(str(self._path())) if self.everywhere.isChecked() else alone)
        self.action_button.setEnabled(bool(self.folder.text().strip()))
        fit_height(self)


class RenameDialog(FormDialog):
    def __init__(self, page: Page, path: str) -> None:
        self._path = path
        self.name = line_edit(_("Name"), Workspace("", path).name, page.state.name_of(path))
        hint = Label(_("Only the name shown changes. The folder keeps its own."), BODY, "secondary", wrap=True)
        super().__init__(page, _("Rename"), hint, self.name, action=_("Rename"))
        self.name.selectAll()
        self.name.setFocus()

    def job(self) -> Job[None]:
        return partial(care_jobs.set_option, key="name", value=self.name.text(), path=self._path)
