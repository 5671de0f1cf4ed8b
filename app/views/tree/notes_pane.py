"""The list of notes, with the current one's curve and what can be done to it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from app.core.i18n import N_, _, pgettext
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.core.tree import usage
from app.core.tree.composing import PRIORITIES
from app.core.tree.notes import NoteInfo
from app.models.list_model import ListModel
from app.models.notes import Tree, forecast_text
from app.models.style.theme import CONTROL
from app.views.common.page import Shell
from app.views.tree.dialogs import EditNoteDialog
from app.views.tree.note_widgets import NoteDelegate, NoteDetail
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label, tooltip
from app.views.widgets.layouts import STRETCH, Divider, boxed, column
from app.views.widgets.lists import ListView
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState, Footer
from app.views.widgets.segmented import Segmented

DUE_HINT = N_("Notes that will be archived within 7 days are listed here.")


class NotesPane(QWidget):
    """Its `filter` is placed by the page."""

    current_changed = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._bridge = shell.state.bridge
        self._tree: Tree | None = None
        filters = {"all": _("All")} | {p: p for p in PRIORITIES}
        filters |= {"due": pgettext("to be archived", "Due"), "archived": _("Archived")}
        self.filter = Segmented(_("Which notes"), filters)
        self.model = ListModel[NoteInfo](self, lambda n: n.id, lambda n: f"{n.title}, {n.confidence:.2f}")
        self.list = ListView(_("Notes"), self.model)
        self.list.setUniformItemSizes(True)
        self._delegate = NoteDelegate(self.list, self.model)
        self._empty = EmptyState("leaf")
        self.detail = NoteDetail()
        self.forecast = Label("", CONTROL, "muted")
        self._source = Button(icon="chats", kind="ghost", on_click=self.open_source, tip=_("Open its conversation"))
        self._edit = Button(_("Edit"), on_click=self.edit)
        self._confirm = Button(_("Still true"), "check", "primary", self.confirm)
        self._restore = Button(_("Restore"), "arrow-counter-clockwise", "primary", self.restore)
        footer = Footer(
            (boxed(column(STRETCH, self.forecast, STRETCH)), 1), self._source, self._edit, self._confirm, self._restore
        )
        self._below = boxed(column(Divider(), (self.detail, 1), footer, spacing=0))
        column((self.list, 46), (self._empty, 46), (self._below, 54), spacing=0, on=self)
        self.filter.buttons["due"].setToolTip(tooltip(_(DUE_HINT)))
        self.filter.chosen.connect(self._refilter)
        self.list.current_changed.connect(self._show_current)
        self.list.opened.connect(self.read)
        self.list.menu_wanted.connect(self.show_menu)

    def show_tree(self, tree: Tree) -> None:
        if self._tree and self._tree.path != tree.path:
            self.model.reset([])
        self._tree = tree
        self._delegate.show_tree(tree)
        self._fill()

    def select(self, id: str) -> None:
        """Widens the filter if it hides the note."""
        if not self.list.select(id):
            self.filter.set_value("all")
            self._fill()
            self.list.select(id)

    def read(self) -> None:
        if note := self.list.current():
            self._shell.open_item(note.id, note.brain)

    def open_source(self) -> None:
        if (note := self.list.current()) and note.pack:
            self._shell.open_item(note.pack, note.brain)

    def edit(self) -> None:
        if self._offers(self._edit):
            EditNoteDialog(self, self._bridge, self.list.current()).open()

    def confirm(self) -> None:
        if self._offers(self._confirm):
            self._record(usage.confirm)

    def restore(self) -> None:
        if self._offers(self._restore):
            self._record(usage.restore)

    def show_menu(self, _note: object, place: QPoint) -> None:
        menu = Menu(self)
        menu.add(pgettext("note", "Read"), self.read, "book-open")
        menu.add(_("Copy"), lambda: self._shell.copy(self.list.current().text), "copy")
        for button in filter(self._offers, (self._source, self._edit, self._confirm, self._restore)):
            menu.add(button.accessibleName(), button.click, button.icon_name or "pencil-simple")
        menu.popup(place)

    def _offers(self, button: Button) -> bool:
        return button.isVisible() and button.isEnabled()

    def _record(self, action: Callable[[Memory, Sequence[Workspace], str], NoteInfo]) -> None:
        note: NoteInfo = self.list.current()
        self._bridge.write(self, lambda memory: action(memory, [memory.registry.at(note.brain)], note.id))

    def _refilter(self) -> None:
        note = self.list.current()
        self.model.reset([])
        self._fill()
        self.list.select(note and note.id)

    def _fill(self) -> None:
        if not (tree := self._tree):
            return
        rows = tree.notes
        wanted = self.filter.value
        message = _("No notes of this kind"), ""
        if wanted == "due":
            rows = sorted(filter(tree.is_due, rows), key=lambda note: note.archive_on or tree.today)
            message = _("Nothing fades this week"), _(DUE_HINT)
        elif wanted != "all":
            rows = [note for note in rows if wanted == ("archived" if note.archived else note.priority)]
        self.model.update(rows)
        self._empty.show_message("leaf", *message)
        self.list.setVisible(bool(rows))
        self._empty.setVisible(not rows)
        if not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self._show_current()

    def _show_current(self) -> None:
        tree = self._tree
        note = self.list.current()
        self._below.setVisible(bool(note))
        self.current_changed.emit(note.id if note else "")
        if tree and note:
            self.detail.show_note(tree, note)
            self.forecast.setText(forecast_text(tree, note))
            self._source.setVisible(bool(note.pack))
            for button in (self._edit, self._confirm, self._restore):
                button.setVisible(note.archived == (button is self._restore))
                button.setEnabled(tree.writable)
