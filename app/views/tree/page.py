"""The Tree page: a drawing with a leaf for each note, beside the list of notes or of issues."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from app.core.i18n import N_, _, ngettext
from app.core.operations.memory import Memory
from app.graph.tree.canvas import TreeCanvas, layout_of
from app.graph.tree.layout import TreeLayout
from app.models.notes import Tree, load_tree, notes_text
from app.models.style.painting import text_width
from app.models.style.theme import CONTROL_FONT_PX, PANEL_FONT_PX
from app.models.wording import join_with_dots
from app.views.common.page import Page, Shell
from app.views.common.problems import problems_dialog
from app.views.tree.dialogs import NewNoteDialog
from app.views.tree.empty_state import NoTree
from app.views.tree.issues import IssuesPane
from app.views.tree.note_widgets import Legend
from app.views.tree.notes_pane import NotesPane
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import Divider, boxed, column, row
from app.views.widgets.panels import EmptyState, Footer, PageHeader

# The page polls, because no signal tells it when an agent's search or a new day has changed a confidence.
POLL_INTERVAL_MS = 2000
MIN_SIDE_PANE_WIDTH = 396


class _LoadedTree(NamedTuple):
    """A tree with the layout of its drawing. Both are computed off the GUI thread."""

    tree: Tree
    layout: TreeLayout


class TreePage(Page):
    """Shows the current workspace's tree, or offers to start or choose one."""

    keys = (
        ("↑, ↓, ←, →", N_("Move between notes or leaves")),
        ("Enter", N_("Read the note")),
        ("Ctrl+N", N_("New note")),
        ("F2", N_("Edit note")),
        ("Ctrl+Y", N_("Confirm that it is still true")),
        ("Ctrl+R", N_("Restore from the archive")),
        ("Ctrl+I", N_("Show or hide the issues")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tree: Tree | None = None
        # The id of a new note, which is selected once it has been loaded.
        self._note_to_select = ""
        self._is_loading = False
        self._last_failure = ""
        # The possible subtitles, longest first. The header shows the first that fits.
        self._subtitles: list[str] = []

        self._tree_view = boxed(row((self._build_drawing_pane(), 3), (self._build_side_pane(), 2), spacing=0))
        self._no_tree = NoTree(self)
        self._stack = QStackedLayout(self)
        # The page is blank until the first load has finished.
        self._stack.addWidget(QWidget())
        self._stack.addWidget(self._no_tree)
        self._stack.addWidget(self._tree_view)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._connect_signals()
        self._add_shortcuts()

        poll_timer = QTimer(self, interval=POLL_INTERVAL_MS)
        poll_timer.timeout.connect(self._poll)
        poll_timer.start()

    def refresh(self) -> None:
        path = self.state.scope.path
        known_version = self.tree.version if self.tree else None
        self._is_loading = True
        self.bridge.read(self, partial(_load, path=path, known_version=known_version), self._on_loaded, self._on_failed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Choose the subtitle again when its label, the only object watched, is resized."""
        if event.type() == QEvent.Type.Resize:
            self._fit_subtitle()
        return False

    def _build_header(self) -> PageHeader:
        self._problems_button = Button(
            icon="warning", kind="ghost", on_click=self._show_problems, tip=_("Problems in the notes")
        )
        self._issues_button = Button(_("Issues"), on_click=self._update_panes)
        self._issues_button.setCheckable(True)
        self._new_note_button = Button(_("New note"), icon="plus", on_click=self._new_note)
        header = PageHeader(_("Memory tree"), self._problems_button, self._issues_button, self._new_note_button)
        header.subtitle.installEventFilter(self)
        header.subtitle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        return header

    def _build_drawing_pane(self) -> QWidget:
        self._header = self._build_header()
        self.canvas = TreeCanvas()
        hint = _("Add one here, write a “## [P1] Title” section in MEMORY.md, or let an agent note what it learns.")
        self._first_note_button = Button(
            _("Write the first note"), icon="plus", kind="primary", on_click=self._new_note
        )
        self._no_notes = EmptyState("leaf", _("No notes yet"), hint, self._first_note_button)
        self._legend = Legend()
        self._footer = Footer((self._legend, 1))
        return boxed(column(self._header, (self.canvas, 1), (self._no_notes, 1), self._footer, spacing=0))

    def _build_side_pane(self) -> QWidget:
        self.notes = NotesPane(self.shell)
        self.issues = IssuesPane(self.bridge)
        self._side_header = PageHeader("", self.notes.filter, size=PANEL_FONT_PX)
        panes = column(self._side_header, (self.notes, 1), (self.issues, 1), spacing=0)
        self._side_pane = boxed(row(Divider(vertical=True), panes, spacing=0))
        self._side_pane.setMinimumWidth(MIN_SIDE_PANE_WIDTH)
        return self._side_pane

    def _connect_signals(self) -> None:
        self.canvas.chosen.connect(self._select_note)
        self.canvas.opened.connect(self.notes.read)
        self.canvas.menu_requested.connect(self._show_note_menu)
        self.notes.current_changed.connect(self.canvas.set_current)
        self.issues.note_requested.connect(self._select_note)

    def _add_shortcuts(self) -> None:
        actions: dict[str, Callable[[], object]] = {
            "Ctrl+N": self._new_note,
            "F2": self.notes.edit,
            "Ctrl+Y": self.notes.confirm,
            "Ctrl+R": self.notes.restore,
            "Ctrl+I": self._issues_button.click,
        }
        for keys, action in actions.items():
            shortcut = QShortcut(QKeySequence(keys), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(action)

    def _poll(self) -> None:
        if self.isVisible() and not self._is_loading:
            self.refresh()

    def _on_failed(self, reason: str) -> None:
        # Polling goes on, so that the page recovers. A failure that lasts is reported once.
        self._is_loading = False
        if reason != self._last_failure:
            self._last_failure = reason
            self.bridge.failed.emit(reason)

    def _on_loaded(self, loaded: _LoadedTree | None) -> None:
        self._is_loading = False
        self._last_failure = ""
        if loaded:
            self.tree = loaded.tree
            if loaded.tree.opted_in:
                self._show_tree(loaded.tree, loaded.layout)
            else:
                self._show_no_tree(loaded.tree)
        if self.tree and any(note.id == self._note_to_select for note in self.tree.notes):
            self._select_note(self._note_to_select)
            self._note_to_select = ""

    def _show_no_tree(self, tree: Tree) -> None:
        self._no_tree.explain(tree)
        self.set_summary("")
        self._switch_view(self._no_tree, self._no_tree.offered_button)

    def _show_tree(self, tree: Tree, layout: TreeLayout) -> None:
        self.canvas.show_tree(tree, layout)
        self._legend.show_tree(tree)
        self.notes.show_tree(tree)
        self.issues.show_tree(tree)
        self._show_header(tree)
        self.set_summary(_summary_text(tree))
        self._first_note_button.setEnabled(tree.writable)
        self._update_panes()

    def _show_header(self, tree: Tree) -> None:
        note_count = notes_text(len(tree.notes))
        self._subtitles = [join_with_dots(note_count, _("a leaf for each")), note_count] if tree.notes else []
        self._fit_subtitle()
        caption = _("Issues")
        open_issues = sum(1 for issue in tree.issues if issue.status != "closed")
        self._issues_button.setText(f"{caption} {open_issues}" if open_issues else caption)
        self._issues_button.updateGeometry()
        self._problems_button.setVisible(bool(tree.problems))
        self._new_note_button.setEnabled(tree.writable)

    def _fit_subtitle(self) -> None:
        label = self._header.subtitle
        fitting = [text for text in self._subtitles if text_width(text, CONTROL_FONT_PX) <= label.width()]
        label.setText(fitting[0] if fitting else "")

    def _update_panes(self) -> None:
        """Show the drawing if there are notes, and beside it the notes or the issues."""
        if not self.tree or not self.tree.opted_in:
            return
        has_notes = bool(self.tree.notes)
        shows_issues = self._issues_button.isChecked()
        # This is asked first, because hiding the focused widget may move the focus out of the page.
        had_focus = self._contains_focus()

        self._side_header.title.setText(_("Issues") if shows_issues else _("Notes"))
        self.canvas.setVisible(has_notes)
        self._footer.setVisible(has_notes)
        self._no_notes.setVisible(not has_notes)
        self.issues.setVisible(shows_issues)
        self.notes.setVisible(not shows_issues)
        self.notes.filter.setVisible(not shows_issues)
        self._side_pane.setVisible(has_notes or shows_issues)

        main_widget: QWidget
        if shows_issues:
            main_widget = self.issues
        elif has_notes:
            main_widget = self.notes.list
        else:
            main_widget = self._first_note_button
        self._switch_view(self._tree_view, main_widget, had_focus)

    def _contains_focus(self) -> bool:
        focused = self.window().focusWidget()
        if not focused:
            return False
        return focused is self or self.isAncestorOf(focused)

    def _switch_view(self, view: QWidget, main_widget: QWidget | None, had_focus: bool = False) -> None:
        """Show a view. If the focus was in the page and the main widget has changed, the focus moves to it."""
        moves_focus = (had_focus or self._contains_focus()) and main_widget is not self.focusProxy()
        self._stack.setCurrentWidget(view)
        self.setFocusProxy(main_widget)
        if moves_focus:
            self.setFocus()

    def _select_note(self, note_id: str) -> None:
        self._issues_button.setChecked(False)
        self._update_panes()
        self.notes.select(note_id)

    def _show_note_menu(self, note_id: str, position: QPoint) -> None:
        self._select_note(note_id)
        self.notes.show_menu(position)

    def _show_problems(self) -> None:
        problems_dialog(self, self.tree.problems if self.tree else []).open()

    def _new_note(self) -> None:
        if not self.tree or not self.tree.path or not self.tree.writable:
            return
        dialog = NewNoteDialog(self, self.bridge, self.tree.path)

        def select_when_loaded() -> None:
            self._note_to_select = dialog.saved_note_id

        dialog.accepted.connect(select_when_loaded)
        dialog.open()


def _load(memory: Memory, path: str | None, known_version: object) -> _LoadedTree | None:
    """Load and lay out a tree. Return None if it has not changed since `known_version`."""
    tree = load_tree(memory, path, known_version)
    if tree is None:
        return None
    return _LoadedTree(tree, layout_of(tree))


def _summary_text(tree: Tree) -> str:
    """Return how many notes are due for the archive or, if none is, how many notes there are."""
    due = sum(1 for note in tree.notes if tree.is_due(note))
    if not due:
        return notes_text(len(tree.notes))
    template = ngettext(
        "{count} note will be archived within 7 days", "{count} notes will be archived within 7 days", due
    )
    return template.format(count=due)
