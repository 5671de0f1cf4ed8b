"""Before recording starts: what was found, what will be written where, and the one question."""

from PySide6.QtCore import QProcess, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.core.i18n import N_, _
from app.core.recording.consent import found_workspaces, start_recording
from app.core.results import FoundWorkspace
from app.core.system.platform import own_command
from app.models.list_model import ListModel
from app.models.style.painting import RIGHT, draw_text
from app.models.style.theme import BODY, CONTROL, META, PADDING, PAGE, TITLE, theme
from app.models.wording import dotted, host_name, sessions_text, short_path, workspaces_text
from app.views.common.page import Page, Shell
from app.views.widgets.buttons import Button, draw_check
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Divider, Part, boxed, column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import Emblem, EmptyState, Footer, PageHeader


class _FoundList(ListView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() == Qt.Key.Key_Space:
            self.clicked.emit(self.currentIndex())


class _FoundDelegate(RowDelegate[FoundWorkspace]):
    def __init__(self, page: "WelcomePage") -> None:
        super().__init__(page.list, page.model)
        self._page = page

    def height(self, row: FoundWorkspace, width: int) -> int:
        return 56

    def draw(self, painter: QPainter, box: QRect, row: FoundWorkspace, selected: bool) -> None:
        colors = theme()
        is_ticked = row.path not in self._page.skipped
        draw_check(painter, QRect(box.x() + 12, box.y() + 20, 16, 16), is_ticked)
        line = QRect(box.x() + 40, box.y() + 7, box.width() - 52, 22)
        about = dotted(*map(host_name, row.hosts), sessions_text(row.sessions))
        room = line.adjusted(0, 0, -draw_text(painter, line, about, colors.muted, META, align=RIGHT) - 12, 0)
        draw_text(painter, room, row.name, colors.text if is_ticked else colors.muted, TITLE, bold=True)
        where = _("Writes to {folder}").format(folder=short_path(row.folder, self._page.state.folders.home))
        draw_text(painter, line.translated(0, 20), where if is_ticked else _("Left out"), colors.muted, CONTROL)


class WelcomePage(Page):
    keys = (("Space", N_("Tick or untick a workspace")),)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.skipped = set(self.state.settings.skipped)
        self._introduction = self._introduce()
        self._stack = QStackedLayout()
        self._stack.addWidget(EmptyState("magnifying-glass", _("Looking for conversations…")))
        self._stack.addWidget(self._nothing_found())
        self._stack.addWidget(self._question())
        row(self._introduction, Divider(vertical=True), (self._stack, 1), spacing=0, on=self)

    def refresh(self) -> None:
        self.bridge.read(self, found_workspaces, self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._introduction.setFixedWidth(min(self.width() * 2 // 5, 520))
        side = PADDING * 2 if self.width() > 1000 else PADDING
        self._promises.setContentsMargins(side, PADDING, side, PADDING)

    def _introduce(self) -> QWidget:
        def promise(icon: str, title: str, text: str) -> Part:
            words = column(Label(title, BODY, bold=True), Label(text, CONTROL, "muted", wrap=True), spacing=2)
            return row(column(2, IconLabel(icon, "accent", 18), STRETCH, spacing=0), (words, 1), spacing=12)

        aim = _("It keeps what you and your coding agents said, and finds it again.")
        copy = _("Each workspace gets a private folder, with a safety copy in {folder}. Logs are only read.")
        self._promises = column(
            STRETCH,
            Emblem("calendar-check"),
            column(Label(_("Memory Calendar"), PAGE, bold=True), Label(aim, TITLE, "secondary", wrap=True), spacing=6),
            4,
            promise("lock-simple", _("Stays on this computer"), _("No account, no network, no model.")),
            promise("chat-text", _("Conversation text only"), _("Secrets are redacted before anything is written.")),
            promise(
                "folder",
                _("Files that are yours"),
                copy.format(folder=short_path(str(self.state.folders.data), self.state.folders.home)),
            ),
            STRETCH,
            spacing=18,
        )
        return boxed(self._promises)

    def _nothing_found(self) -> QWidget:
        text = _(
            "There are no logs of DSH, Claude Code or Codex here yet. Look around with invented conversations, "
            "or start recording now and each new one is stored. Settings can add other log folders."
        )
        demo = Button(_("Open the demo"), "flask", "primary", self._open_demo)
        start = Button(_("Start recording"), on_click=self._start)
        return EmptyState("tray", _("No conversations found"), text, demo, start)

    def _question(self) -> QWidget:
        self.model = ListModel[FoundWorkspace](self, lambda found: found.path, self._spoken)
        self.list = _FoundList(_("Workspaces"), self.model)
        self.list.setUniformItemSizes(True)
        self.list.setSelectionMode(ListView.SelectionMode.NoSelection)
        self.list.clicked.connect(lambda index: self._tick({self.model.rows[index.row()].path} ^ self.skipped))
        _FoundDelegate(self)
        everything = Button(_("Select all"), kind="link", on_click=lambda: self._tick(self.skipped - self._paths()))
        nothing = Button(_("Select none"), kind="link", on_click=lambda: self._tick(self.skipped | self._paths()))
        self.header = PageHeader("", row(everything, nothing, spacing=0))
        advice = Label(_("Untick any to leave it out. New workspaces are recorded too."), BODY, "muted", wrap=True)
        self.count = Label(size=CONTROL, tone="muted")
        self._start_button = Button(_("Start recording"), "check", "primary", self._start)
        footer = Footer((self.count, 1), Button(_("Open the demo"), on_click=self._open_demo), self._start_button)
        return boxed(column(self.header, row(advice, margins=(PADDING, 0, PADDING, 12)), self.list, footer, spacing=0))

    def _spoken(self, found: FoundWorkspace) -> str:
        return dotted(found.name, _("Left out") if found.path in self.skipped else found.folder)

    def _paths(self) -> set[str]:
        return {found.path for found in self.model.rows}

    def _show(self, found: list[FoundWorkspace]) -> None:
        self.model.update(found)
        self.header.title.setText(_("Found {workspaces}").format(workspaces=workspaces_text(len(found))))
        self._tick(self.skipped)
        self._stack.setCurrentIndex(2 if found else 1)
        if found and self.hasFocus():
            self._start_button.setFocus()

    def _tick(self, skipped: set[str]) -> None:
        self.skipped = skipped
        sessions = sum(found.sessions for found in self.model.rows if found.path not in skipped)
        self.count.setText(_("{sessions} will be stored").format(sessions=sessions_text(sessions)))
        self.list.viewport().update()

    def _start(self) -> None:
        skipped = set(self.skipped)
        self.bridge.write(self, lambda memory: start_recording(memory, skipped), self._offer_agents)

    def _offer_agents(self, _started: object) -> None:
        def show_agents() -> None:
            shell.show_page("settings").list.select("agents")  # type: ignore[attr-defined]

        shell = self.shell
        shell.notify(_("Recording has started. Let your agent recall too?"), _("Connect an agent…"), show_agents)

    def _open_demo(self) -> None:
        """In a process of its own, with folders of its own."""
        demo = QProcess(self)
        demo.setProgram(str(own_command()))
        demo.setArguments(["demo"])
        if demo.startDetached():
            self.shell.notify(_("The demo opens in a window of its own"))
        else:
            self.shell.notify(_("The demo could not be started. Run `memory-calendar demo`."), error=True)
