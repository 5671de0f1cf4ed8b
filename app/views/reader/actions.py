"""What can be done with the text in the reader: copy it, pin it, make a note of it, continue it or forget it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from app.core import limits
from app.core.i18n import _
from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.operations.forgetting import plans
from app.core.operations.forgetting.plans import ForgetPlan
from app.core.operations.memory import Memory
from app.core.operations.tree.notes import sediment, tree_states
from app.core.records import PinOrigin
from app.core.results import PinInfo
from app.models.reader.transcript import Entry, Transcript
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX
from app.views.common.forgetting import ask_to_forget
from app.views.common.page import Shell
from app.views.common.tasks import Details, open_review_dialog
from app.views.reader.transcript_painter import speaker
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, row
from app.views.widgets.menus import Menu
from app.views.widgets.segmented import Segmented

NOTE_DIALOG_WIDTH = 520


class _PinResult(NamedTuple):
    """A pin, and whether its text had not been pinned before."""

    pin: PinInfo
    is_new: bool


class _NoteDialog(Dialog):
    """Lets the user edit a new note. Its action button does not close it, so no typing is lost if saving fails."""

    def __init__(self, parent: QWidget, text: str, workspace_name: str) -> None:
        title_field = QLineEdit(placeholderText=_("Title (optional)"))
        title_field.setAccessibleName(_("Title (optional)"))
        body_field = QPlainTextEdit(text, tabChangesFocus=True)
        body_field.setAccessibleName(_("Note"))
        types = {"knowledge": _("Knowledge"), "decision": _("Decision"), "lesson": _("Lesson"), "rule": _("Rule")}
        type_choice = Segmented(_("Type"), types)
        failure_label = Label(tone="danger", wrap=True)
        destination = _("It is added to MEMORY.md in {name}.").format(name=workspace_name)
        parts: list[Part] = [
            title_field,
            (body_field, 1),
            row(type_choice, STRETCH),
            Label(destination, CONTROL_FONT_PX, "muted", wrap=True),
            failure_label,
        ]
        super().__init__(parent, _("Make a note"), *parts, action=_("Add note"), width=NOTE_DIALOG_WIDTH)

        self.title_field = title_field
        self.body_field = body_field
        self.type_choice = type_choice
        self._failure_label = failure_label
        failure_label.hide()
        self.action_button.clicked.disconnect()
        title_field.setFocus()

    def show_failure(self, reason: str) -> None:
        self._failure_label.setText(reason)
        self._failure_label.show()


class ReaderActions:
    """The actions on one transcript. Make a new instance for each use: it notes the current workspace only once."""

    def __init__(self, parent: QWidget, shell: Shell, transcript: Transcript, entry: Entry) -> None:
        """`entry` is the one in which the selection starts, or else the current one."""
        self._parent = parent
        self._shell = shell
        self._transcript = transcript
        self._state = shell.state
        self._bridge = shell.state.bridge
        self._entry = entry
        self._item_id = transcript.request.id
        self._brain = transcript.request.brain
        # Only a pack has a card. It is None for a pin or a note.
        self._card = transcript.reading.card
        # Pins and notes go to the current workspace, because a workspace never writes to a brain that it only reads.
        self._target_path = self._state.scope.path or self._brain

    def build_menu(self, selection: str, text: str) -> Menu:
        """Return the context menu. Its items act on `text`, which is the selection, or else the current message."""
        menu = Menu(self._parent)
        has_text = bool(text.strip())
        copy_label = _("Copy selection") if selection else _("Copy message")
        pin_label = _("Pin selection") if selection else _("Pin message")
        menu.add(copy_label, partial(self._shell.copy, text), "copy")
        menu.add(pin_label, partial(self.pin, text), "push-pin", enabled=has_text)
        menu.add(_("Make a note…"), partial(self._start_note, text), "leaf", enabled=has_text)

        menu.addSeparator()
        if self._card:
            can_resume = bool(self._transcript.resume_command)
            menu.add(_("Copy conversation"), self.copy_all, "copy-simple")
            menu.add(_("Continue this session…"), self._show_resume_command, "terminal-window", enabled=can_resume)
        menu.add(_("Copy id"), partial(self._shell.copy, self._item_id), "hash")

        if self._transcript.entries[0].kind != "note":
            menu.addSeparator()
            self._add_forget_items(menu, selection)
        return menu

    def copy_all(self) -> None:
        texts = [self._clipboard_text(entry) for entry in self._transcript.entries if entry.text]
        self._shell.copy("\n\n".join(texts))

    def _clipboard_text(self, entry: Entry) -> str:
        """Return an entry's text. In a conversation, a line with the speaker and the time comes first."""
        if not self._card:
            return entry.text
        return f"{speaker(entry)} {entry.time:%Y-%m-%d %H:%M}\n{entry.text}"

    def pin(self, text: str) -> None:
        path = self._target_path
        time = round(self._entry.time.timestamp() * 1000)
        origin = PinOrigin(self._card.session_id, time) if self._card else None

        def add_pin(memory: Memory) -> _PinResult:
            is_new = not pins.is_pinned(memory, Scope(path), text)
            return _PinResult(pins.add_pin(memory, Scope(path), text, origin=origin), is_new)

        def report(result: _PinResult) -> None:
            name = self._state.name_of(path)
            if result.is_new:
                undo = partial(self._unpin, result.pin)
                self._shell.notify(_("Pinned in {name}").format(name=name), _("Undo"), undo)
            else:
                self._shell.notify(_("Already pinned in {name}").format(name=name))

        self._bridge.write(self._state, add_pin, report)

    def _unpin(self, pin: PinInfo) -> None:
        def remove_pin(memory: Memory) -> object:
            return pins.remove_pin(memory, Scope(pin.brain), pin.id)

        self._bridge.write(self._state, remove_pin)

    def _start_note(self, text: str) -> None:
        """Open the note dialog, or explain that the workspace needs a memory tree first."""
        path = self._target_path

        def read_has_tree(memory: Memory) -> bool:
            return bool(tree_states(memory, Scope(path)))

        def proceed(has_tree: bool) -> None:
            if has_tree:
                self._open_note_dialog(text)
            else:
                self._report_missing_tree()

        self._bridge.read(self._parent, read_has_tree, proceed, key="note")

    def _report_missing_tree(self) -> None:
        name = self._state.name_of(self._target_path)
        message = _("{name} has no memory tree yet. Start one, then make the note.").format(name=name)
        self._shell.notify(message, _("Open the tree"), self._open_tree, error=True)

    def _open_tree(self) -> None:
        self._state.choose_workspace(self._target_path)
        self._shell.show_page("tree")

    def _open_note_dialog(self, text: str) -> None:
        if len(text) > limits.NOTE_CHARS:
            self._shell.notify(_("That is too long for a note. Select the part that matters."), error=True)
            return
        dialog = _NoteDialog(self._parent, text, self._state.name_of(self._target_path))
        dialog.action_button.clicked.connect(lambda: self._save_note(dialog))
        dialog.open()

    def _save_note(self, dialog: _NoteDialog) -> None:
        # The fields are read here, because the job runs off the GUI thread.
        path = self._target_path
        pack_id = self._item_id if self._card else ""
        title = dialog.title_field.text()
        content = dialog.body_field.toPlainText()
        note_type = dialog.type_choice.value

        def add_note(memory: Memory) -> object:
            return sediment(memory, Scope(path), content=content, type=note_type, title=title, pack=pack_id)

        def report(_note: object) -> None:
            dialog.accept()
            self._shell.notify(_("Note added"), _("Open the tree"), self._open_tree)

        self._bridge.write(dialog, add_note, report, dialog.show_failure)

    def _show_resume_command(self) -> None:
        command = self._transcript.resume_command or ""
        hint = Label(
            _("Run this in a terminal to pick the session up where it stopped."), BODY_FONT_PX, "secondary", wrap=True
        )
        open_review_dialog(
            self._shell.page,
            _("Continue this session"),
            hint,
            Details(command),
            action=_("Copy command"),
            on_yes=partial(self._shell.copy, command),
        )

    def _add_forget_items(self, menu: Menu, selection: str) -> None:
        def add_item(label: str, icon: str, plan: Callable[[Memory], ForgetPlan], enabled: bool = True) -> None:
            menu.add(label, partial(ask_to_forget, self._shell.page, plan), icon, enabled=enabled)

        # A selection that reaches across entries is not stored anywhere as one text, so it cannot be forgotten.
        entries = self._transcript.entries
        can_forget_text = bool(selection.strip()) and any(selection in entry.text for entry in entries)
        plan_text = partial(plans.plan_text, scope=Scope(self._brain), text=selection)
        add_item(_("Forget selected text…"), "eraser", plan_text, enabled=can_forget_text)

        plan_item = partial(plans.plan_pack, scope=Scope(self._brain), id=self._item_id)
        add_item(_("Forget this pack…") if self._card else _("Forget this pin…"), "trash", plan_item)

        if self._card:
            plan_session = partial(plans.plan_session, scope=Scope(self._brain), session=self._card.session_id)
            add_item(_("Forget the whole session…"), "trash-simple", plan_session)
