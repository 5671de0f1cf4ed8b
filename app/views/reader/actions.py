"""What can be done with the text in the reader: pin it, make a note of it, continue it or forget it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from app.core import pins
from app.core.control.forget import ForgetPlan
from app.core.i18n import _
from app.core.memory import Memory
from app.core.results import PinInfo
from app.core.tree.sediment import sediment
from app.models import care_jobs, jobs
from app.models.reader.transcript import Transcript
from app.models.style.theme import BODY, CONTROL
from app.views.common.forgetting import ask_to_forget
from app.views.common.page import Shell
from app.views.common.tasks import Details, review
from app.views.reader.transcript_painter import speaker
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, row
from app.views.widgets.menus import Menu
from app.views.widgets.segmented import Segmented

LONGEST_NOTE = 20_000


class ReaderActions:
    """For one transcript, as it is at this moment."""

    def __init__(self, parent: QWidget, shell: Shell, transcript: Transcript) -> None:
        self._parent = parent
        self._shell = shell
        self._transcript = transcript
        self._state = shell.state
        self._bridge = shell.state.bridge
        self._id = transcript.wanted.id
        self._brain = transcript.wanted.brain
        self._card = transcript.reading.card
        self._target = self._state.scope.path or self._brain
        """Where pins and notes go: a workspace never writes to a brain that it only reads."""

    def menu(self, selection: str, chosen: str) -> Menu:
        """`chosen` is the selection, or else the current message."""
        menu = Menu(self._parent)
        has_text = bool(chosen.strip())
        menu.add(_("Copy selection") if selection else _("Copy message"), partial(self._shell.copy, chosen), "copy")
        menu.add(_("Pin selection") if selection else _("Pin message"), partial(self.pin, chosen), "push-pin", has_text)
        menu.add(_("Make a note…"), partial(self._ask_note, chosen), "leaf", has_text)
        menu.addSeparator()
        if self._card:
            menu.add(_("Copy conversation"), self.copy_all, "copy-simple")
            menu.add(_("Continue this session…"), self._continue, "terminal-window", bool(self._transcript.resume))
        menu.add(_("Copy id"), partial(self._shell.copy, self._id), "hash")
        if self._transcript.entries[0].kind != "note":
            menu.addSeparator()
            self._add_forgetting(menu, selection)
        return menu

    def copy_all(self) -> None:
        entries = [entry for entry in self._transcript.entries if entry.text]
        texts = (f"{speaker(e)} {e.time:%Y-%m-%d %H:%M}\n{e.text}" if self._card else e.text for e in entries)
        self._shell.copy("\n\n".join(texts))

    def pin(self, text: str) -> None:
        path = self._target

        def add(memory: Memory) -> tuple[PinInfo, bool]:
            workspace = memory.registry.at(path)
            is_new = all(pin.text != text for pin in pins.list_pins(memory, [workspace]).pins)
            return pins.add_pin(memory, workspace, text), is_new

        def announce(answer: tuple[PinInfo, bool]) -> None:
            pin, is_new = answer
            if is_new:
                self._shell.notify(
                    _("Pinned in {name}").format(name=self._state.name_of(path)), _("Undo"), partial(self._unpin, pin)
                )
            else:
                self._shell.notify(_("Already pinned in {name}").format(name=self._state.name_of(path)))

        self._bridge.write(self._state, add, announce)

    def _unpin(self, pin: PinInfo) -> None:
        self._bridge.write(self._state, lambda memory: pins.remove_pin(memory, memory.registry.at(pin.brain), pin.id))

    def _ask_note(self, text: str) -> None:
        path = self._target
        self._bridge.read(
            self._parent,
            lambda memory: memory.registry.at(path).tree,
            lambda has_tree: self._edit_note(text) if has_tree else self._offer_tree(),
            key="note",
        )

    def _offer_tree(self) -> None:
        text = _("{name} has no memory tree yet. Start one, then make the note.")
        name = self._state.name_of(self._target)
        self._shell.notify(text.format(name=name), _("Open the tree"), self._open_tree, error=True)

    def _open_tree(self) -> None:
        self._state.choose_workspace(self._target)
        self._shell.show_page("tree")

    def _edit_note(self, text: str) -> None:
        if len(text) > LONGEST_NOTE:
            self._shell.notify(_("That is too long for a note. Select the part that matters."), error=True)
            return
        title = QLineEdit(placeholderText=_("Title (optional)"))
        body = QPlainTextEdit(text, tabChangesFocus=True)
        title.setAccessibleName(_("Title (optional)"))
        body.setAccessibleName(_("Note"))
        types = {"knowledge": _("Knowledge"), "decision": _("Decision"), "lesson": _("Lesson"), "rule": _("Rule")}
        kind = Segmented(_("Type"), types)
        failure = Label(tone="danger", wrap=True)
        where = _("It is added to MEMORY.md in {name}.").format(name=self._state.name_of(self._target))
        parts = title, (body, 1), row(kind, STRETCH), Label(where, CONTROL, "muted", wrap=True), failure
        dialog = Dialog(self._parent, _("Make a note"), *parts, action=_("Add note"), width=520)
        failure.hide()

        def added(_note: object) -> None:
            dialog.accept()
            self._shell.notify(_("Note added"), _("Open the tree"), self._open_tree)

        def failed(reason: str) -> None:
            failure.setText(reason)
            failure.show()

        def add() -> None:
            path = self._target
            pack = self._id if self._card else ""
            write = partial(sediment, content=body.toPlainText(), type=kind.value, title=title.text(), pack=pack)
            self._bridge.write(dialog, lambda memory: write(memory, memory.registry.at(path)), added, failed)

        dialog.action_button.clicked.disconnect()  # it stays open until the note is saved, so no typing is lost
        dialog.action_button.clicked.connect(add)
        title.setFocus()
        dialog.open()

    def _continue(self) -> None:
        command = self._transcript.resume or ""
        hint = Label(_("Run this in a terminal to pick the session up where it stopped."), BODY, "secondary", wrap=True)
        copy = partial(self._shell.copy, command)
        title = _("Continue this session")
        review(self._shell.page, title, hint, Details(command), action=_("Copy command"), on_yes=copy)

    def _add_forgetting(self, menu: Menu, selection: str) -> None:
        def add(label: str, icon: str, plan: Callable[..., ForgetPlan], enabled: bool = True, **what: str) -> None:
            planning = partial(plan, path=self._brain, **what)
            menu.add(label, partial(ask_to_forget, self._shell.page, planning), icon, enabled)

        is_one_text = bool(selection.strip()) and any(selection in entry.text for entry in self._transcript.entries)
        add(_("Forget selected text…"), "eraser", care_jobs.plan_text, is_one_text, text=selection)
        add(_("Forget this pack…") if self._card else _("Forget this pin…"), "trash", jobs.plan_pack, id=self._id)
        if self._card:
            add(_("Forget the whole session…"), "trash-simple", care_jobs.plan_session, session=self._card.session_id)
