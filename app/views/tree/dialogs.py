"""The dialogs in which a note is written or edited, and their shared parts."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from app.core.i18n import _, pgettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.tree.notes import edit_note, sediment
from app.core.results.tree import DEFAULT_TTLS, PRIORITIES, TYPES, Draft, NoteInfo
from app.models.style.theme import CONTROL_FONT_PX
from app.models.work.bridge import Bridge
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, row
from app.views.widgets.segmented import Segmented

# A job that saves a note and returns its id.
SaveJob = Callable[[Memory], str]
# The choices of a `Segmented` control, in which each priority is its own caption.
PRIORITY_CHOICES = {priority: priority for priority in PRIORITIES}


def line_field(name: str, text: str = "") -> QLineEdit:
    """Return a field for one line, with `name` as its placeholder and accessible name."""
    field = QLineEdit(text, placeholderText=name)
    field.setCursorPosition(0)
    field.setAccessibleName(name)
    return field


def text_field(name: str, text: str = "") -> QPlainTextEdit:
    """Return a field for several lines, with `name` as its placeholder and accessible name."""
    field = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=name)
    field.setAccessibleName(name)
    field.setMinimumHeight(140)
    return field


def typed_text(field: QPlainTextEdit) -> str:
    """Return the field's text exactly as it was typed."""
    # `toPlainText` would turn no-break spaces into ordinary ones. The raw text has U+2029 between its lines.
    return field.document().toRawText().replace("\u2029", "\n")


class NoteDialog(Dialog):
    """A dialog that saves a note. It stays open until that has succeeded, so that an error loses no typed text."""

    def __init__(self, parent: QWidget, bridge: Bridge, title: str, *body: Part, action: str) -> None:
        error = Label("", CONTROL_FONT_PX, "danger", wrap=True)
        super().__init__(parent, title, *body, error, action=action, width=560)
        self._bridge = bridge
        self.error = error
        self.error.hide()
        # This is set by the time the dialog is accepted.
        self.saved_note_id = ""
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            shortcut = QShortcut(QKeySequence(keys), self, context=Qt.ShortcutContext.WindowShortcut)
            shortcut.activated.connect(self.accept)

    def job(self) -> SaveJob:
        """Return the job that saves what the fields contain. It runs off the GUI thread, so it must not read them."""
        raise NotImplementedError

    def accept(self) -> None:
        if self.action_button.isEnabled():
            self.submit(self.job())

    def submit(self, job: SaveJob) -> None:
        """Run a job, and close the dialog if it succeeds."""
        self.action_button.setEnabled(False)
        self._bridge.write(self, job, self._on_saved, self._on_failed)

    def _on_saved(self, note_id: str) -> None:
        self.saved_note_id = note_id
        super().accept()

    def _on_failed(self, reason: str) -> None:
        self.action_button.setEnabled(True)
        self.error.setText(reason)
        self.error.show()


class NewNoteDialog(NoteDialog):
    """Adds a note to the workspace at `path`."""

    def __init__(self, parent: QWidget, bridge: Bridge, path: str) -> None:
        self._path = path
        self._title = line_field(_("Title (optional)"))
        self._text = text_field(_("What was learned? A #tag chooses its bough."))
        self._type = Segmented(_("Type"), _type_names())
        self._priority = Segmented(_("Priority"), PRIORITY_CHOICES, "P2")
        body: list[Part] = [self._title, (self._text, 1), row(self._type, STRETCH, self._priority)]
        super().__init__(parent, bridge, _("New note"), *body, action=_("Save"))
        self._type.chosen.connect(self._use_default_priority)
        self._text.setFocus()

    def job(self) -> SaveJob:
        path = self._path
        text = typed_text(self._text)
        note_type = self._type.value
        title = self._title.text()
        priority = self._priority.value

        def save(memory: Memory) -> str:
            note = sediment(memory, Scope(path), text, type=note_type, title=title, priority=priority)
            return note.id

        return save

    def _use_default_priority(self, note_type: str) -> None:
        self._priority.set_value(TYPES[note_type])


class EditNoteDialog(NoteDialog):
    """Changes a note's title, text, priority and the time after which it starts to fade."""

    def __init__(self, parent: QWidget, bridge: Bridge, note: NoteInfo) -> None:
        self._note = note
        # Saving is refused if the note no longer reads like this, because it was changed elsewhere.
        self._original = Draft(title=note.title, priority=note.priority or "", ttl=note.ttl or "", text=note.text)
        self._title = line_field(_("Title"), note.title)
        self._text = text_field(_("Text"), note.text)
        self._priority = Segmented(_("Priority"), PRIORITY_CHOICES | {"": _("No priority")}, self._original.priority)
        # What the dialog last put into the TTL field.
        self._offered_ttl = self._original.ttl
        self._ttl = line_field(_("30d or never"), self._offered_ttl)
        self._ttl.setAccessibleName(_("Starts to fade after"))
        self._ttl.setFixedWidth(120)
        ttl_label = Label(_("Starts to fade after"), CONTROL_FONT_PX, "muted")
        body: list[Part] = [self._title, (self._text, 1), row(self._priority, STRETCH, ttl_label, self._ttl)]
        super().__init__(parent, bridge, _("Edit note"), *body, action=_("Save"))
        self._priority.chosen.connect(self._show_default_ttl)
        self._text.setFocus()

    def job(self) -> SaveJob:
        note = self._note
        original = self._original
        chose_ttl = self._has_chosen_ttl()
        edited = Draft(
            title=self._title.text(),
            priority=self._priority.value,
            ttl=self._ttl.text() if chose_ttl else original.ttl,
            text=typed_text(self._text),
        )

        def save(memory: Memory) -> str:
            edit_note(memory, Scope(note.brain), note.id, original, edited, chose_ttl=chose_ttl)
            return note.id

        return save

    def _show_default_ttl(self, priority: str) -> None:
        """Show the TTL that the note will get with this priority, unless the person has chosen one."""
        if self._note.has_default_ttl and not self._has_chosen_ttl():
            self._offered_ttl = DEFAULT_TTLS.get(priority, self._original.ttl)
            self._ttl.setText(self._offered_ttl)

    def _has_chosen_ttl(self) -> bool:
        return self._ttl.isModified() or self._ttl.text() != self._offered_ttl


def _type_names() -> dict[str, str]:
    return {
        "knowledge": pgettext("note type", "Knowledge"),
        "rule": pgettext("note type", "Rule"),
        "lesson": pgettext("note type", "Lesson"),
        "tool": pgettext("note type", "Tool"),
        "decision": pgettext("note type", "Decision"),
        "summary": pgettext("note type", "Summary"),
    }
