"""The Tree page: a leaf per note, beside the list of notes or of issues."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from app.core.i18n import N_, _, ngettext
from app.core.memory import Memory
from app.core.tree import agents
from app.graph.tree.canvas import TreeCanvas, layout_of
from app.graph.tree.layout import TreeLayout
from app.models.notes import Tree, load_tree, notes_text
from app.models.style.painting import text_width
from app.models.style.theme import CONTROL, PANEL
from app.models.wording import dotted
from app.views.common.page import Page, Shell
from app.views.common.problems import problems_dialog
from app.views.common.switcher import WorkspacePopup
from app.views.tree.dialogs import NewNoteDialog
from app.views.tree.issues import IssuesPane
from app.views.tree.note_widgets import Legend
from app.views.tree.notes_pane import NotesPane
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.layouts import Divider, boxed, column, row
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState, Footer, PageHeader

GLANCE_MS = 2000
"""Agents' hits and midnight change confidences without any news of it."""
SIDE_WIDTH = 396


class TreePage(Page):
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
        self._wanted = ""
        """A note to select once it has been loaded."""
        self._is_loading = False
        self._subtitles = list[str]()
        self._views = QStackedLayout(self)
        self._loading, self._grown = QWidget(), self._build_tree()
        self._start = Button(_("Start a tree…"), "leaf", "primary", self._offer_init)
        self._choose = Button(_("Choose a tree"), "caret-down", "primary", self._offer_trees)
        self._pick = Button(_("Choose a workspace"), "caret-down", "primary", self._offer_workspaces)
        self._empty = EmptyState("tree", "", "", self._start, self._choose, self._pick)
        for view in (self._loading, self._empty, self._grown):
            self._views.addWidget(view)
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
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        glances = QTimer(self, interval=GLANCE_MS)
        glances.timeout.connect(self._glance)
        glances.start()

    def _build_tree(self) -> QWidget:
        self._problems = Button(
            icon="warning", kind="ghost", on_click=self._show_problems, tip=_("Problems in the notes")
        )
        self._issues_button = Button(_("Issues"), on_click=self._arrange)
        self._issues_button.setCheckable(True)
        self._new = Button(_("New note"), "plus", on_click=self._new_note)
        self._header = PageHeader(_("Memory tree"), self._problems, self._issues_button, self._new)
        self._header.subtitle.installEventFilter(self)
        self._header.subtitle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.canvas = TreeCanvas()
        self._legend = Legend()
        hint = _("Add one here, write a “## [P1] Title” section in MEMORY.md, or let an agent note what it learns.")
        self._first = Button(_("Write the first note"), "plus", "primary", self._new_note)
        self._bare = EmptyState("leaf", _("No notes yet"), hint, self._first)
        self._footer = Footer((self._legend, 1))
        left = boxed(column(self._header, (self.canvas, 1), (self._bare, 1), self._footer, spacing=0))
        self.notes = NotesPane(self.shell)
        self.issues = IssuesPane(self.bridge)
        self._side_header = PageHeader("", self.notes.filter, size=PANEL)
        panes = column(self._side_header, (self.notes, 1), (self.issues, 1), spacing=0)
        self._side = boxed(row(Divider(vertical=True), panes, spacing=0))
        self._side.setMinimumWidth(SIDE_WIDTH)
        self.canvas.chosen.connect(self._select)
        self.canvas.opened.connect(self.notes.read)
        self.canvas.menu_wanted.connect(self._show_menu)
        self.notes.current_changed.connect(self.canvas.set_current)
        self.issues.note_wanted.connect(self._select)
        return boxed(row((left, 3), (self._side, 2), spacing=0))

    def refresh(self) -> None:
        path = self.state.scope.path
        version = self.tree and self.tree.version

        def load(memory: Memory) -> tuple[Tree, TreeLayout] | None:
            tree = load_tree(memory, path, version)
            return (tree, layout_of(tree)) if tree else None

        self._is_loading = True
        self.bridge.read(self, load, self._show)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_subtitle()
        return False

    def _fit_subtitle(self) -> None:
        label = self._header.subtitle
        label.setText(next((text for text in self._subtitles if text_width(text, CONTROL) <= label.width()), ""))

    def _glance(self) -> None:
        if self.isVisible() and not self._is_loading:
            self.refresh()

    def _show(self, loaded: tuple[Tree, TreeLayout] | None) -> None:
        self._is_loading = False
        if loaded:
            self.tree, layout = loaded
            if self.tree.opted_in:
                self._show_tree(self.tree, layout)
            else:
                self._show_no_tree(self.tree)
        if self.tree and any(note.id == self._wanted for note in self.tree.notes):
            self._select(self._wanted)
            self._wanted = ""

    def _show_no_tree(self, tree: Tree) -> None:
        if tree.path:
            text = _(
                "Notes in MEMORY.md grow stronger with use, and fade into the archive without it. "
                "You will see what changes before anything does."
            )
            self._empty.show_message("tree", _("This workspace has no tree yet"), text)
        else:
            text = _("Choose a workspace to see its tree, or to start one.")
            self._empty.show_message("tree", _("Each workspace grows its own tree"), text)
        offers = {self._start: bool(tree.path), self._choose: bool(tree.others)}
        offers[self._pick] = not any(offers.values()) and bool(self.state.status.workspaces)
        for button, is_offered in offers.items():
            button.setVisible(is_offered)
        self.set_summary("")
        self._present(self._empty, next(filter(offers.get, offers), None))

    def _show_tree(self, tree: Tree, layout: TreeLayout) -> None:
        self.canvas.show_tree(tree, layout)
        for part in (self._legend, self.notes, self.issues):
            part.show_tree(tree)
        count = notes_text(len(tree.notes))
        due = sum(map(tree.is_due, tree.notes))
        self._subtitles = [dotted(count, _("a leaf for each")), count] if tree.notes else []
        self._fit_subtitle()
        soon = ngettext(
            "{count} note will be archived within 7 days", "{count} notes will be archived within 7 days", due
        )
        self.set_summary(soon.format(count=due) if due else count)
        unclosed = sum(issue.status != "closed" for issue in tree.issues)
        self._issues_button.setText(f"{_('Issues')} {unclosed or ''}".strip())
        self._issues_button.updateGeometry()
        self._problems.setVisible(bool(tree.problems))
        for button in (self._new, self._first):
            button.setEnabled(tree.writable)
        self._arrange()

    def _arrange(self) -> None:
        if not self.tree or not self.tree.opted_in:
            return
        has_notes = bool(self.tree.notes)
        on_issues = self._issues_button.isChecked()
        had_focus = self._has_focus()
        self._side_header.title.setText(_("Issues") if on_issues else _("Notes"))
        shown = {self.canvas: has_notes, self._footer: has_notes, self._bare: not has_notes}
        shown |= {self.issues: on_issues, self.notes: not on_issues, self.notes.filter: not on_issues}
        for widget, visible in (shown | {self._side: has_notes or on_issues}).items():
            widget.setVisible(visible)
        main = self.issues if on_issues else self.notes.list if has_notes else self._first
        self._present(self._grown, main, had_focus)

    def _has_focus(self) -> bool:
        focused = self.window().focusWidget()
        return focused is self or bool(focused and self.isAncestorOf(focused))

    def _present(self, view: QWidget, main: QWidget | None, had_focus: bool = False) -> None:
        """The keys follow when the main widget changes."""
        takes_focus = (had_focus or self._has_focus()) and main is not self.focusProxy()
        self._views.setCurrentWidget(view)
        self.setFocusProxy(main)
        if takes_focus:
            self.setFocus()

    def _select(self, id: str) -> None:
        self._issues_button.setChecked(False)
        self._arrange()
        self.notes.select(id)

    def _show_menu(self, id: str, place: QPoint) -> None:
        self._select(id)
        self.notes.show_menu(None, place)

    def _show_problems(self) -> None:
        problems_dialog(self, self.tree.problems if self.tree else []).open()

    def _new_note(self) -> None:
        if self.tree and self.tree.path and self.tree.writable:
            dialog = NewNoteDialog(self, self.bridge, self.tree.path)
            dialog.accepted.connect(lambda: setattr(self, "_wanted", dialog.answer))
            dialog.open()

    def _offer_trees(self) -> None:
        menu = Menu(self)
        for path in self.tree.others if self.tree else ():
            menu.add(self.state.name_of(path), partial(self.state.choose_workspace, path), "tree")
        menu.open_under(self._choose)

    def _offer_workspaces(self) -> None:
        paths = [workspace.path for workspace in self.state.status.workspaces]
        WorkspacePopup(self._pick, self.state, paths, paths[0], self.state.choose_workspace).open_under(self._pick)

    def _offer_init(self) -> None:
        path = self.state.scope.path or ""

        def start() -> None:
            self.bridge.write(self, lambda memory: agents.init(memory, memory.registry.at(path)))

        def ask(changes: str) -> None:
            confirm(self, _("Start a memory tree?"), changes.replace("\n", "\n\n"), _("Start"), start)

        self.bridge.read(self, lambda memory: agents.describe_init(memory, memory.registry.at(path)), ask, key="init")
