"""The Location group of the brain pane, and the dialogs that move a brain and join two workspaces."""

from functools import partial

from app.core.i18n import _
from app.core.operations import placing
from app.core.operations.access import Scope
from app.core.records import Place
from app.core.results import BrainCondition, WorkspaceStatus
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX
from app.models.wording import short_path
from app.views.common.choosers import open_folder
from app.views.common.forms import Group, Setting, labelled
from app.views.common.page import Page
from app.views.common.picker import WorkspacePicker
from app.views.common.tasks import open_review_dialog, run_task
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import boxed, row


class LocationGroup(Group):
    """Shows where a brain is kept, with buttons that move it and that join another workspace to this one."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._path = ""
        self._folder = ""
        self._other_place: Place = "project"

        self._move_button = Button(on_click=lambda: ask_to_move(page, self._path, self._other_place))
        self._folder_label = Label(size=META_FONT_PX, tone="muted", mono=True)
        folder_row = row(
            (self._folder_label, 1),
            Button(icon="copy", tip=_("Copy path"), on_click=lambda: page.shell.copy(self._folder)),
            Button(icon="folder-open", tip=_("Open folder"), on_click=lambda: open_folder(page, self._folder)),
        )
        self._place_row = Setting(_("Where this brain is kept"), "", self._move_button, below=boxed(folder_row))

        self._join_button = Button(_("Join another workspace…"), on_click=lambda: ask_to_join(page, self._path))
        join_row = Setting(
            _("One project, two workspaces"),
            _("If a moved or copied project has started empty, join its earlier workspace to this one."),
            self._join_button,
        )
        super().__init__(_("Location"), self._place_row, join_row)

    def show_brain(self, brain: WorkspaceStatus, condition: BrainCondition) -> None:
        state = self._page.state
        self._path = brain.path
        self._folder = brain.folder
        self._folder_label.setText(short_path(brain.folder, state.folders.home))
        if condition.in_data_folder:
            self._other_place = "project"
            self._place_row.set_description(_("In the data folder, so it does not travel with the project."))
            caption = _("Move into the project…")
        else:
            self._other_place = "data"
            self._place_row.set_description(_("Inside the project, so a zip, a package or a copy of it can carry it."))
            caption = _("Move to the data folder…")
        self._move_button.setText(caption)
        self._move_button.setAccessibleName(caption)
        self._join_button.setEnabled(len(state.status.workspaces) > 1)


def ask_to_move(page: Page, path: str, place: Place) -> None:
    """Say what moving the brain of the workspace at `path` will change, and move it if the user agrees."""
    title = _("Move this brain to the data folder?") if place == "data" else _("Move this brain into the project?")
    description = placing.describe_move(short_path(path, page.state.folders.home), place)
    confirm(page, title, description, _("Move"), partial(_move, page, path, place))


def ask_to_keep_in_project(page: Page, path: str) -> None:
    """Offer to keep a brain inside its project for good, instead of moving it to the data folder."""
    description = placing.describe_move(short_path(path, page.state.folders.home), "project")
    keep = partial(_move, page, path, "project")
    confirm(page, _("Keep this brain in the project?"), description, _("Keep it there"), keep)


def _move(page: Page, path: str, place: Place) -> None:
    # The task may outlive the page, so its report holds only the shell.
    shell = page.shell

    def report(folder: str) -> None:
        shell.notify(_("The brain is in {folder}.").format(folder=short_path(folder, shell.state.folders.home)))

    run_task(page, _("Moving"), partial(placing.move_brain, scope=Scope(path), place=place), report)


def ask_to_join(page: Page, path: str) -> None:
    """Ask which workspace is to become a part of the one at `path`, then show what that will change."""
    state = page.state
    hint = _("Its memory and its links become part of {workspace}, which then records the sessions of both folders.")
    picker = WorkspacePicker(state, _("The other workspace"), "folder-simple")
    picker.offer([other.path for other in state.status.workspaces if other.path != path], preferred=None)

    def plan() -> None:
        job = partial(placing.plan_join, scope=Scope(path), other_folder=picker.path)
        run_task(page, _("Checking"), job, partial(_review_join, page))

    open_review_dialog(
        page,
        _("Join another workspace"),
        Label(hint.format(workspace=state.name_of(path)), BODY_FONT_PX, "secondary", wrap=True),
        labelled(_("The other workspace"), picker),
        action=_("Next"),
        on_yes=plan,
    )
    picker.setFocus()


def _review_join(page: Page, plan: placing.JoinPlan) -> None:
    join = partial(run_task, page, _("Joining"), partial(placing.join, plan=plan), _("Joined."))
    confirm(page, _("Join these workspaces?"), plan.description, _("Join"), join, danger=True)
