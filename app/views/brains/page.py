"""Every brain, with those that the current workspace reads first."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut

from app.core.i18n import N_, _
from app.models.style.theme import CONTROL, PADDING
from app.models.wording import brains_text, dotted, size_text
from app.views.brains.brain_list import BrainList, BrainRow, brain_rows
from app.views.brains.brain_pane import BrainPane, Condition, condition_of
from app.views.brains.dialogs import NewBrainDialog, RenameDialog
from app.views.common.choosers import open_folder
from app.views.common.linking import LinkDialog, ask_to_link
from app.views.common.page import Page, Shell
from app.views.widgets.buttons import Button
from app.views.widgets.fields import SearchField
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, boxed, column, row
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState, Footer, PageHeader


class BrainsPage(Page):
    keys = (
        ("Ctrl+N", N_("New brain")),
        ("/", N_("Find a brain")),
        ("↑, ↓", N_("Choose a brain")),
        ("Space", N_("Link it to this workspace, or unlink it")),
        ("F2", N_("Rename")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._wanted = self.state.scope.path
        header = PageHeader(_("Brains"), Button(_("New brain"), "plus", "primary", self._create))
        self.field = SearchField(_("Find a brain"), "/")
        self.list = BrainList(self)
        self._reading = Label(size=CONTROL, tone="muted", wrap=True)
        self._totals = Label(size=CONTROL, tone="muted")
        above = column(self.field, self._reading, spacing=12, margins=(PADDING, 0, PADDING, 8))
        self._left = boxed(column(header, above, (self.list, 1), Footer((self._totals, 1)), spacing=0))
        self.pane = BrainPane(self)
        self.empty = EmptyState("brain")
        row(self._left, Divider(vertical=True), (self.pane, 1), (self.empty, 1), spacing=0, on=self)
        self.pane.hide()
        self.setFocusProxy(self.list)
        self._connect()

    def show_brain(self, path: str) -> None:
        self._wanted = path
        self.field.set_text_quietly("")
        self.invalidate()

    def refresh(self) -> None:
        state = self.state
        rows = brain_rows(self.state, self.field.text().split())
        self.list.brains.update(rows)
        if self._wanted and self.list.select(self._wanted):
            self._wanted = None
        elif not self.list.current():
            self.list.setCurrentIndex(self.list.brains.index(0))
        everyone = state.status.workspaces
        self._totals.setText(dotted(brains_text(len(everyone)), size_text(sum(brain.bytes for brain in everyone))))
        self._reading.setVisible(bool(state.current))
        if current := state.current:
            text = _("{workspace} reads {brains}")
            self._reading.setText(text.format(workspace=current.name, brains=brains_text(len(current.brains))))
        self._load_current()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._left.setFixedWidth(min(max(self.width() // 3, 280), 400))

    def _connect(self) -> None:
        self.field.paused.connect(self.invalidate)
        for signal in (self.field.went_down, self.field.returnPressed):
            signal.connect(lambda: self.list.setFocus(Qt.FocusReason.TabFocusReason))
        self.list.current_changed.connect(self._load_current)
        self.list.menu_wanted.connect(self._show_menu)
        self.list.opened.connect(lambda _row: self.focusNextChild())
        self.state.scope_changed.connect(self._follow_scope)
        self.state.status_changed.connect(self.invalidate)
        for owner, keys, action in (
            (self, "Ctrl+N", self._create),
            (self, "/", self.field.setFocus),
            (self, "F2", self._rename),
            (self.list, "Space", self._toggle_link),
        ):
            QShortcut(QKeySequence(keys), owner, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def _follow_scope(self) -> None:
        if self.state.scope.path:
            self.show_brain(self.state.scope.path)

    def _load_current(self) -> None:
        if chosen := self.list.current():
            self.bridge.read(self, partial(condition_of, path=chosen.brain.path), self._show_current)
            return
        self.bridge.cancel(self)
        if self.state.status.workspaces:
            self.empty.show_message("magnifying-glass", _("No brain matches"), _("Try a part of its name or its path."))
        else:
            text = _("Each workspace gets one with its first conversation. You can also make one in any folder.")
            self.empty.show_message("brain", _("No brains yet"), text)
        self.pane.hide()
        self.empty.show()

    def _show_current(self, condition: Condition) -> None:
        if brain := self.state.workspace_at(condition.path):
            self.pane.show_brain(brain, condition)
            self.empty.hide()
            self.pane.show()

    def _show_menu(self, chosen: BrainRow, place: QPoint) -> None:
        menu = Menu(self)
        brain = chosen.brain
        menu.add(_("Make current"), partial(self.state.choose_workspace, brain.path), "crosshair-simple")
        menu.add(_("Copy path"), partial(self.shell.copy, brain.folder), "copy")
        menu.add(_("Open folder"), partial(open_folder, self, brain.folder), "folder-open")
        menu.add(_("Rename"), self._rename, "pencil-simple")
        menu.addSeparator()
        text, icon = (_("Unlink…"), "link-simple-break") if chosen.tie else (_("Link…"), "link-simple")
        menu.add(text, self._toggle_link, icon)
        menu.popup(place)

    def _toggle_link(self) -> None:
        if (chosen := self.list.current()) and self.state.scope.path:
            ask_to_link(self, self.state.scope.path, chosen.brain.path, not chosen.tie)
        elif chosen:
            LinkDialog(self, None, chosen.brain.path).open()

    def _rename(self) -> None:
        if chosen := self.list.current():
            RenameDialog(self, chosen.brain.path).open()

    def _create(self) -> None:
        NewBrainDialog(self, self.show_brain).open()
