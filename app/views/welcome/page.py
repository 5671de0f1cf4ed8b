"""The Welcome page: it lists the workspaces found in the logs, and asks whether to start recording them."""

from functools import partial

from PySide6.QtCore import QModelIndex, QProcess, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.core.i18n import N_, _
from app.core.operations.host_names import any_host
from app.core.operations.memory import Memory
from app.core.operations.recording import choose_place_of_brains, found_workspaces, start_recording
from app.core.results import FoundWorkspace
from app.core.system.platform import own_command
from app.models.list_model import ListModel
from app.models.style.painting import RIGHT, draw_text
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, META_FONT_PX, PADDING, TITLE_FONT_PX, theme
from app.models.wording import hosts_text, join_with_dots, sessions_text, short_path, workspaces_text
from app.views.common.page import Page, Shell, show_agents
from app.views.common.tasks import run_task
from app.views.welcome.introduction import Introduction
from app.views.widgets.buttons import Button, draw_check
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, boxed, column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import EmptyState, Footer, PageHeader

ROW_HEIGHT = 56


def _agree_to_recording(memory: Memory, skipped: set[str], in_projects: bool) -> None:
    # Where brains are kept is saved before recording starts, so that none is written to the wrong folder.
    choose_place_of_brains(memory, in_projects=in_projects)
    start_recording(memory, skipped)


class _WorkspaceList(ListView):
    """A list in which Space counts as a click on the current row."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() == Qt.Key.Key_Space:
            self.clicked.emit(self.currentIndex())


class _WorkspaceDelegate(RowDelegate[FoundWorkspace]):
    """Paints a workspace's check box, name, hosts and number of sessions, and below them its path."""

    def __init__(self, page: "WelcomePage") -> None:
        super().__init__(page.list, page.model)
        self._page = page

    def height(self, row: FoundWorkspace, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: FoundWorkspace, selected: bool) -> None:
        colors = theme()
        is_ticked = row.path not in self._page.skipped
        draw_check(painter, QRect(box.x() + 12, box.y() + 20, 16, 16), is_ticked)

        line = QRect(box.x() + 40, box.y() + 7, box.width() - 52, 22)
        summary = join_with_dots(hosts_text(row.hosts), sessions_text(row.sessions))
        summary_width = draw_text(painter, line, summary, colors.muted, META_FONT_PX, align=RIGHT)
        name_rect = line.adjusted(0, 0, -summary_width - 12, 0)
        name_color = colors.text if is_ticked else colors.muted
        draw_text(painter, name_rect, row.name, name_color, TITLE_FONT_PX, bold=True)

        draw_text(painter, line.translated(0, 20), self._page.detail(row), colors.muted, CONTROL_FONT_PX)


class WelcomePage(Page):
    """An introduction at the left. At the right are the workspaces to tick, or a message while there are none."""

    keys = (("Space", N_("Tick or untick a workspace")),)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        # The paths of the unticked workspaces.
        self.skipped = set(self.state.settings.skipped)
        self._introduction = Introduction(self.state)
        self._empty_pane = self._build_empty_pane()
        self._workspaces_pane = self._build_workspaces_pane()

        self._stack = QStackedLayout()
        self._stack.addWidget(EmptyState("magnifying-glass", _("Looking for conversations…")))
        self._stack.addWidget(self._empty_pane)
        self._stack.addWidget(self._workspaces_pane)
        row(self._introduction, Divider(vertical=True), (self._stack, 1), spacing=0, on=self)
        # Whether the settings kept brains inside the projects when they were last copied to the check box.
        self._saved_in_projects = False

    def refresh(self) -> None:
        # The check box is set only when the saved setting has changed, so that a refresh keeps the user's choice.
        in_projects = not self.state.settings.brains_in_data_folder
        if in_projects != self._saved_in_projects:
            self._saved_in_projects = in_projects
            self._introduction.in_projects.setChecked(in_projects)
        self.bridge.read(self, found_workspaces, self._show_workspaces)

    def detail(self, workspace: FoundWorkspace) -> str:
        """Return the second line of a workspace's row."""
        left_out = _("Left out") if workspace.path in self.skipped else ""
        return join_with_dots(left_out, short_path(workspace.path, self.state.folders.home))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._introduction.fit_to_page(self.size())

    def _build_empty_pane(self) -> QWidget:
        text = _(
            "There are no logs of {hosts} here yet. Look around with invented conversations, "
            "or start recording now and each new one is stored. Settings can add other log folders."
        ).format(hosts=any_host())
        demo_button = Button(_("Open the demo"), "flask", kind="primary", on_click=self._open_demo)
        start_button = Button(_("Start recording"), on_click=self._start_recording)
        return EmptyState("tray", _("No conversations found"), text, demo_button, start_button)

    def _build_workspaces_pane(self) -> QWidget:
        tick_all = Button(_("Select all"), kind="link", on_click=self._tick_all)
        untick_all = Button(_("Select none"), kind="link", on_click=self._untick_all)
        self._header = PageHeader("", row(tick_all, untick_all, spacing=0))
        hint = Label(
            _("Untick any to leave it out. New workspaces are recorded too."), BODY_FONT_PX, "muted", wrap=True
        )
        hint_row = row(hint, margins=(PADDING, 0, PADDING, 12))

        self.model = ListModel[FoundWorkspace](self, lambda workspace: workspace.path, self._accessible_text)
        self.list = _WorkspaceList(_("Workspaces"), self.model)
        self.list.setUniformItemSizes(True)
        self.list.setSelectionMode(ListView.SelectionMode.NoSelection)
        self.list.clicked.connect(self._toggle_row)
        _WorkspaceDelegate(self)

        self.session_count = Label(size=CONTROL_FONT_PX, tone="muted")
        demo_button = Button(_("Open the demo"), on_click=self._open_demo)
        self._start_button = Button(_("Start recording"), "check", kind="primary", on_click=self._start_recording)
        footer = Footer((self.session_count, 1), demo_button, self._start_button)
        return boxed(column(self._header, hint_row, self.list, footer, spacing=0))

    def _accessible_text(self, workspace: FoundWorkspace) -> str:
        return join_with_dots(workspace.name, self.detail(workspace))

    def _show_workspaces(self, workspaces: list[FoundWorkspace]) -> None:
        self.model.update(workspaces)
        self._header.title.setText(_("Found {workspaces}").format(workspaces=workspaces_text(len(workspaces))))
        self._show_ticks()
        self._stack.setCurrentWidget(self._workspaces_pane if workspaces else self._empty_pane)
        if workspaces and self.hasFocus():
            self._start_button.setFocus()

    def _toggle_row(self, index: QModelIndex) -> None:
        path = self.model.rows[index.row()].path
        if path in self.skipped:
            self.skipped.remove(path)
        else:
            self.skipped.add(path)
        self._show_ticks()

    def _tick_all(self) -> None:
        self.skipped -= self._listed_paths()
        self._show_ticks()

    def _untick_all(self) -> None:
        self.skipped |= self._listed_paths()
        self._show_ticks()

    def _listed_paths(self) -> set[str]:
        return {workspace.path for workspace in self.model.rows}

    def _show_ticks(self) -> None:
        """Repaint the check boxes, and count the sessions in the ticked workspaces."""
        sessions = sum(workspace.sessions for workspace in self.model.rows if workspace.path not in self.skipped)
        self.session_count.setText(_("{sessions} will be stored").format(sessions=sessions_text(sessions)))
        self.list.viewport().update()

    def _start_recording(self) -> None:
        if self._introduction.with_model.isChecked():
            self.state.meaning.download()
        in_projects = self._introduction.in_projects.isChecked()
        # The job runs off the GUI thread, so it gets a copy of `skipped`.
        job = partial(_agree_to_recording, skipped=set(self.skipped), in_projects=in_projects)
        if in_projects == self._saved_in_projects:
            self.bridge.write(self, job, self._offer_to_connect_agent)
        else:  # Brains that exist already are moved, which is heavy work.
            run_task(self, _("Start recording"), job, self._offer_to_connect_agent)

    def _offer_to_connect_agent(self, _result: object) -> None:
        # The notice may outlive this page, so its action holds only the shell.
        connect = partial(show_agents, self.shell)
        self.shell.notify(_("Recording has started. Let your agent recall too?"), _("Connect an agent…"), connect)

    def _open_demo(self) -> None:
        """Start the demo as a separate process, which uses folders of its own."""
        process = QProcess(self)
        process.setProgram(str(own_command()))
        process.setArguments(["demo"])
        if process.startDetached():
            self.shell.notify(_("The demo opens in a window of its own"))
        else:
            self.shell.notify(_("The demo could not be started. Run `memory-calendar demo`."), error=True)
