"""The Brains page: a list of all brains at the left, and the selected one at the right."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from app.core.i18n import N_, _
from app.core.operations.access import Scope
from app.core.operations.placing import brain_condition
from app.core.results import BrainCondition
from app.models.style.theme import CONTROL_FONT_PX, PADDING
from app.models.wording import brains_text, join_with_dots, size_text
from app.models.workspace_moves import Moves
from app.views.brains.brain_list import BrainList, BrainRow, brain_rows
from app.views.brains.brain_pane import BrainPane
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

MIN_SIDEBAR_WIDTH = 280
MAX_SIDEBAR_WIDTH = 400


class BrainsPage(Page):
    """Lets the user find a brain, link it to the current workspace, and manage it."""

    keys = (
        ("Ctrl+N", N_("New brain")),
        ("/", N_("Find a brain")),
        ("↑, ↓", N_("Choose a brain")),
        ("Space", N_("Link it to this workspace, or unlink it")),
        ("F2", N_("Rename")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        # The path of a brain to select as soon as it is in the list. A new brain appears only with the next status.
        self._pending_selection = self.state.scope.path
        self._sidebar = self._build_sidebar()
        self.pane = BrainPane(self)
        self._empty_state = EmptyState("brain")
        row(self._sidebar, Divider(vertical=True), (self.pane, 1), (self._empty_state, 1), spacing=0, on=self)
        self.pane.hide()
        self.setFocusProxy(self.list)
        self._connect_signals()
        self._add_shortcuts()

    def show_brain(self, path: str) -> None:
        """Clear the filter, and select the brain at `path`."""
        self._pending_selection = path
        self._filter_field.set_text_quietly("")
        self.invalidate()

    def refresh(self) -> None:
        words = self._filter_field.text().split()
        self.list.brains.update(brain_rows(self.state, words))
        self._update_selection()
        self._show_counts()
        self._load_selected()

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = max(self.width() // 3, MIN_SIDEBAR_WIDTH)
        self._sidebar.setFixedWidth(min(width, MAX_SIDEBAR_WIDTH))

    def _build_sidebar(self) -> QWidget:
        new_button = Button(_("New brain"), "plus", kind="primary", on_click=self._create_brain)
        header = PageHeader(_("Brains"), new_button)
        self._filter_field = SearchField(_("Find a brain"), "/")
        self._linked_count = Label(size=CONTROL_FONT_PX, tone="muted", wrap=True)
        above_list = column(self._filter_field, self._linked_count, spacing=12, margins=(PADDING, 0, PADDING, 8))
        self.list = BrainList(self)
        self._totals = Label(size=CONTROL_FONT_PX, tone="muted")
        footer = Footer((self._totals, 1))
        return boxed(column(header, above_list, (self.list, 1), footer, spacing=0))

    def _connect_signals(self) -> None:
        self._filter_field.typing_paused.connect(self.invalidate)
        self._filter_field.down_pressed.connect(self._focus_list)
        self._filter_field.returnPressed.connect(self._focus_list)
        self.list.current_changed.connect(self._load_selected)
        self.list.menu_requested.connect(self._show_menu)
        self.list.opened.connect(lambda _row: self.focusNextChild())
        self.state.scope_changed.connect(self._show_current_workspace)
        self.state.workspaces_moved.connect(self._follow_moves)
        self.state.status_changed.connect(self.invalidate)

    def _add_shortcuts(self) -> None:
        def add(widget: QWidget, keys: str, action: Callable[[], object]) -> None:
            QShortcut(QKeySequence(keys), widget, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

        add(self, "Ctrl+N", self._create_brain)
        add(self, "/", self._filter_field.setFocus)
        add(self, "F2", self._rename_selected)
        add(self.list, "Space", self._toggle_link)

    def _focus_list(self) -> None:
        self.list.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_current_workspace(self) -> None:
        if self.state.scope.path:
            self.show_brain(self.state.scope.path)

    def _follow_moves(self, moves: Moves) -> None:
        selected = self.list.current()
        if selected and selected.brain.path in moves:
            self._pending_selection = moves[selected.brain.path]

    def _update_selection(self) -> None:
        """Select the pending brain if it is in the list, and otherwise the first row if nothing is selected."""
        if self._pending_selection and self.list.select(self._pending_selection):
            self._pending_selection = None
        elif not self.list.current():
            self.list.setCurrentIndex(self.list.brains.index(0))

    def _show_counts(self) -> None:
        """Show how many brains there are, and how many of them the current workspace reads."""
        brains = self.state.status.workspaces
        total_bytes = sum(brain.bytes for brain in brains)
        self._totals.setText(join_with_dots(brains_text(len(brains)), size_text(total_bytes)))

        workspace = self.state.current
        self._linked_count.setVisible(workspace is not None)
        if workspace:
            linked = brains_text(len(workspace.brains))
            self._linked_count.setText(_("{workspace} reads {brains}").format(workspace=workspace.name, brains=linked))

    def _load_selected(self) -> None:
        if selected := self.list.current():
            self.bridge.read(self, partial(brain_condition, scope=Scope(selected.brain.path)), self._show_pane)
        else:
            self.bridge.cancel(self)
            self._show_empty_state()

    def _show_pane(self, condition: BrainCondition) -> None:
        if brain := self.state.workspace_at(condition.path):
            self.pane.show_brain(brain, condition)
            self._empty_state.hide()
            self.pane.show()

    def _show_empty_state(self) -> None:
        if self.state.status.workspaces:
            hint = _("Try a part of its name or its path.")
            self._empty_state.show_message("magnifying-glass", _("No brain matches"), hint)
        else:
            hint = _("Each workspace gets one with its first conversation. You can also make one for any folder.")
            self._empty_state.show_message("brain", _("No brains yet"), hint)
        self.pane.hide()
        self._empty_state.show()

    def _show_menu(self, brain_row: BrainRow, position: QPoint) -> None:
        brain = brain_row.brain
        menu = Menu(self)
        menu.add(_("Make current"), partial(self.state.choose_workspace, brain.path), "crosshair-simple")
        menu.add(_("Copy path"), partial(self.shell.copy, brain.folder), "copy")
        menu.add(_("Open folder"), partial(open_folder, self, brain.folder), "folder-open")
        menu.add(_("Rename"), self._rename_selected, "pencil-simple")
        menu.addSeparator()
        if brain_row.is_linked:
            menu.add(_("Unlink…"), self._toggle_link, "link-simple-break")
        else:
            menu.add(_("Link…"), self._toggle_link, "link-simple")
        menu.popup(position)

    def _toggle_link(self) -> None:
        """Offer to link or unlink the selected brain. With no current workspace, ask which one to link it to."""
        selected = self.list.current()
        if not selected:
            return
        if self.state.scope.path:
            ask_to_link(self, self.state.scope.path, selected.brain.path, linked=not selected.is_linked)
        else:
            LinkDialog(self, brain=selected.brain.path).open()

    def _rename_selected(self) -> None:
        if selected := self.list.current():
            RenameDialog(self, selected.brain.path).open()

    def _create_brain(self) -> None:
        NewBrainDialog(self, on_created=self.show_brain).open()
