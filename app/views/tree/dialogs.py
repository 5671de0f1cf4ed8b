"""Writing and editing a note."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from app.core.i18n import _, pgettext
from app.core.memory import Memory
from app.core.tree.composing import PRIORITIES, Draft
from app.core.tree.notes import NoteInfo
from app.core.tree.sediment import TYPES, edit, sediment
from app.models.style.theme import CONTROL
from app.models.work.bridge import Bridge
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, row
from app.views.widgets.segmented import Segmented


def line_field(name: str, text: str = "") -> QLineEdit:
    field = QLineEdit(text, placeholderText=name)
    field.setCursorPosition(0)
    field.setAccessibleName(name)
    return field


def text_field(name: str, text: str = "") -> QPlainTextEdit:
    field = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=name)
    field.setAccessibleName(name)
    field.setMinimumHeight(140)
    return field


def typed_text(field: QPlainTextEdit) -> str:
    """`toPlainText` would turn no-break spaces into ordinary ones."""
    return field.document().toRawText().replace("\u2029", "\n")


class FormDialog(Dialog):
    """Stays open until its job has succeeded, so that an error never costs what was typed."""

    def __init__(self, parent: QWidget, bridge: Bridge, title: str, *body: Part, action: str) -> None:
        error = Label("", CONTROL, "danger", wrap=True)
        super().__init__(parent, title, *body, error, action=action, width=560)
        self._bridge = bridge
        self.error = error
        self.answer = ""
        error.hide()
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, context=Qt.ShortcutContext.WindowShortcut).activated.connect(
                self.accept
            )

    def job(self) -> Callable[[Memory], str]:
        """Its result becomes `answer`."""
        raise NotImplementedError

    def accept(self) -> None:
        if self.action_button.isEnabled():
            self.submit(self.job())

    def submit(self, job: Callable[[Memory], str]) -> None:
        self.action_button.setEnabled(False)
        self._bridge.write(self, job, self._succeeded, self._failed)

    def _succeeded(self, answer: str) -> None:
        self.answer = answer
        super().accept()

    def _failed(self, reason: str) -> None:
        self.action_button.setEnabled(True)
        self.error.setText(reason)
        self.error.show()


class NewNoteDialog(FormDialog):
    def __init__(self, parent: QWidget, bridge: Bridge, path: str) -> None:
        names = {
            "knowledge": pgettext("note type", "Knowledge"),
            "rule": pgettext("note type", "Rule"),
            "lesson": pgettext("note type", "Lesson"),
            "tool": pgettext("note type", "Tool"),
            "decision": pgettext("note type", "Decision"),
            "summary": pgettext("note type", "Summary"),
        }
        title = line_field(_("Title (optional)"))
        text = text_field(_("What was learned? A #tag chooses its bough."))
        kind = Segmented(_("Type"), names)
        priority = Segmented(_("Priority"), {p: p for p in PRIORITIES}, "P2")
        body = title, (text, 1), row(kind, STRETCH, priority)
        super().__init__(parent, bridge, _("New note"), *body, action=_("Save"))
        self._path = path
        self._title = title
        self._text = text
        self._kind = kind
        self._priority = priority
        kind.chosen.connect(lambda value: priority.set_value(TYPES[value]))
        text.setFocus()

    def job(self) -> Callable[[Memory], str]:
        path = self._path
        text = typed_text(self._text)
        details = {"type": self._kind.value, "title": self._title.text(), "priority": self._priority.value}
        return lambda memory: sediment(memory, memory.registry.at(path), text, **details).id


class EditNoteDialog(FormDialog):
    def __init__(self, parent: QWidget, bridge: Bridge, note: NoteInfo) -> None:
        shown = Draft(note.title, note.priority or "", note.ttl or "", note.text)
        title = line_field(_("Title"), shown.title)
        text = text_field(_("Text"), shown.text)
        priority = Segmented(_("Priority"), {p: p for p in PRIORITIES} | {"": _("No priority")}, shown.priority)
        ttl = line_field(_("30d or never"), shown.ttl)
        ttl.setAccessibleName(_("Starts to fade after"))
        ttl.setFixedWidth(120)
        choices = row(priority, STRETCH, Label(_("Starts to fade after"), CONTROL, "muted"), ttl)
        super().__init__(parent, bridge, _("Edit note"), title, (text, 1), choices, action=_("Save"))
        self._note = note
        self._shown = shown
        self._title = title
        self._text = text
        self._priority = priority
        self._ttl = ttl
        text.setFocus()

    def job(self) -> Callable[[Memory], str]:
        note = self._note
        shown = self._shown
        draft = Draft(self._title.text(), self._priority.value, self._ttl.text(), typed_text(self._text))

        def save(memory: Memory) -> str:
            edit(memory, memory.registry.at(note.brain), note.id, shown, draft)
            return note.id

        return save
