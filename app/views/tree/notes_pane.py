"""The list of notes, with the current note's details and the actions on it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from app.core.i18n import N_, _, pgettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.tree.notes import archive_note, confirm_note, restore_note
from app.core.results.tree import NoteInfo
from app.models.list_model import ListModel
from app.models.notes import Tree, forecast_text
from app.models.style.theme import CONTROL_FONT_PX
from app.views.common.page import Shell
from app.views.tree.dialogs import PRIORITY_CHOICES, EditNoteDialog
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
    """Lists the notes that pass its `filter`. That control is not in this layout: the page puts it in a header."""

    # Carries the id of the current note, or "" if there is none.
    current_changed = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._bridge = shell.state.bridge
        self._tree: Tree | None = None
        self.filter = _build_filter()

        self.model = ListModel[NoteInfo](self, key=lambda note: note.id, text=_accessible_text)
        self.list = ListView(_("Notes"), self.model)
        self.list.setUniformItemSizes(True)
        self._delegate = NoteDelegate(self.list, self.model)
        self._empty_state = EmptyState("leaf")
        self.detail = NoteDetail()
        self._detail_box = boxed(column(Divider(), (self.detail, 1), self._build_footer(), spacing=0))
        # The list, or the message that replaces it, takes 46% of the height.
        column((self.list, 46), (self._empty_state, 46), (self._detail_box, 54), spacing=0, on=self)

        self.filter.chosen.connect(self._on_filter_chosen)
        self.list.current_changed.connect(self._show_current)
        self.list.opened.connect(self.read)
        self.list.menu_requested.connect(lambda _note, position: self.show_menu(position))

    def show_tree(self, tree: Tree) -> None:
        if self._tree and self._tree.path != tree.path:
            self.model.reset([])
        self._tree = tree
        self._delegate.show_tree(tree)
        self._update_list()

    def select(self, note_id: str) -> None:
        """Make a note the current one. If the filter hides it, all notes are listed."""
        if not self.list.select(note_id):
            self.filter.set_value("all")
            self._update_list()
            self.list.select(note_id)

    def read(self) -> None:
        """Open the current note in the reader."""
        if note := self.list.current():
            self._shell.open_item(note.id, note.brain)

    def edit(self) -> None:
        """Open the dialog that edits the current note, if it can be edited."""
        if _is_available(self._edit_button):
            EditNoteDialog(self, self._bridge, self.list.current()).open()

    def confirm(self) -> None:
        """Record that the current note is still true, if it can be confirmed."""
        if _is_available(self._confirm_button):
            self._record_usage(confirm_note)

    def restore(self) -> None:
        """Bring the current note back from the archive, if it can be restored."""
        if _is_available(self._restore_button):
            self._record_usage(restore_note)

    def show_menu(self, position: QPoint) -> None:
        """Show the actions on the current note at a position on the screen."""
        menu = Menu(self)
        menu.add(pgettext("note", "Read"), self.read, "book-open")
        menu.add(_("Copy"), self._copy, "copy")
        for button in (self._source_button, *self._change_buttons):
            if _is_available(button):
                # Only the Edit button has no icon of its own.
                menu.add(button.accessibleName(), button.click, button.icon_name or "pencil-simple")
        # Any note that can be edited can be archived. The footer has no space for another button.
        if _is_available(self._edit_button):
            menu.add(_("Archive now"), self._archive, "archive")
        menu.popup(position)

    def _build_footer(self) -> Footer:
        self._forecast = Label("", CONTROL_FONT_PX, "muted")
        self._source_button = Button(
            icon="chats", kind="ghost", on_click=self._open_source, tip=_("Open its conversation")
        )
        self._edit_button = Button(_("Edit"), on_click=self.edit)
        self._confirm_button = Button(_("Still true"), icon="check", kind="primary", on_click=self.confirm)
        self._restore_button = Button(
            _("Restore"), icon="arrow-counter-clockwise", kind="primary", on_click=self.restore
        )
        forecast_box = boxed(column(STRETCH, self._forecast, STRETCH))
        self._change_buttons = (self._edit_button, self._confirm_button, self._restore_button)
        return Footer((forecast_box, 1), self._source_button, *self._change_buttons)

    def _copy(self) -> None:
        self._shell.copy(self.list.current().text)

    def _open_source(self) -> None:
        """Open the pack that the current note was taken from."""
        note = self.list.current()
        if note and note.pack:
            self._shell.open_item(note.pack, note.brain)

    def _record_usage(self, action: Callable[[Memory, Scope, str], NoteInfo]) -> None:
        note: NoteInfo = self.list.current()
        self._bridge.write(self, lambda memory: action(memory, Scope(note.brain), note.id))

    def _archive(self) -> None:
        note: NoteInfo = self.list.current()
        self._bridge.write(self, partial(archive_note, scope=Scope(note.brain), id=note.id), self._offer_undo)

    def _offer_undo(self, archived: NoteInfo) -> None:
        def undo() -> None:
            self._bridge.write(self, partial(restore_note, scope=Scope(archived.brain), id=archived.id))

        self._shell.notify(_("Note archived."), _("Undo"), undo)

    def _on_filter_chosen(self) -> None:
        note = self.list.current()
        self.model.reset([])
        self._update_list()
        if note:
            self.list.select(note.id)

    def _update_list(self) -> None:
        if not self._tree:
            return
        notes = _filter_notes(self._tree, self.filter.value)
        self.model.update(notes)
        if self.filter.value == "due":
            self._empty_state.show_message("leaf", _("Nothing fades this week"), _(DUE_HINT))
        else:
            self._empty_state.show_message("leaf", _("No notes of this kind"), "")
        self.list.setVisible(bool(notes))
        self._empty_state.setVisible(not notes)
        if not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self._show_current()

    def _show_current(self) -> None:
        tree = self._tree
        note = self.list.current()
        self._detail_box.setVisible(bool(note))
        self.current_changed.emit(note.id if note else "")
        if not tree or not note:
            return
        self.detail.show_note(tree, note)
        self._forecast.setText(forecast_text(tree, note))
        self._source_button.setVisible(bool(note.pack))
        self._edit_button.setVisible(not note.archived)
        self._confirm_button.setVisible(not note.archived)
        self._restore_button.setVisible(note.archived)
        for button in self._change_buttons:
            button.setEnabled(tree.writable)


def _build_filter() -> Segmented:
    choices = {
        "all": _("All"),
        **PRIORITY_CHOICES,
        "due": pgettext("to be archived", "Due"),
        "archived": _("Archived"),
    }
    control = Segmented(_("Which notes"), choices)
    control.buttons["due"].setToolTip(tooltip(_(DUE_HINT)))
    return control


def _filter_notes(tree: Tree, choice: str) -> list[NoteInfo]:
    """Return the notes for a choice of the filter: "all", "due", "archived" or a priority."""
    if choice == "all":
        return tree.notes
    if choice == "due":
        due_notes = [note for note in tree.notes if tree.is_due(note)]
        return sorted(due_notes, key=lambda note: note.archive_on or tree.today)
    if choice == "archived":
        return [note for note in tree.notes if note.archived]
    return [note for note in tree.notes if note.priority == choice and not note.archived]


def _accessible_text(note: NoteInfo) -> str:
    return f"{note.title}, {note.confidence:.2f}"


def _is_available(button: Button) -> bool:
    return button.isVisible() and button.isEnabled()
