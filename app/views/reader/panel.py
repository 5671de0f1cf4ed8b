"""The reader: a pack's text or its original events, or a pin, or a note."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.core.i18n import N_, _, ngettext
from app.core.recall.paging import parse_cursor
from app.core.results import Hit
from app.models.reader.transcript import Transcript, TranscriptRequest, load_transcript
from app.models.style.theme import CONTROL, PADDING, PANEL
from app.models.wording import clock_text, day_text, dotted, host_name, messages_text
from app.views.common.page import Shell
from app.views.reader.actions import ReaderActions
from app.views.reader.transcript_view import TranscriptView
from app.views.widgets.buttons import Button, Tag
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.panels import EmptyState, Footer, Pane
from app.views.widgets.segmented import Segmented

HEADER_HEIGHT = 115
NARROW = 400
READER_KEYS = (
    ("Ctrl+E", N_("Switch between pack and original")),
    ("Ctrl+C", N_("Copy the selection or message")),
    ("Ctrl+D", N_("Pin the selection or message")),
    ("Space", N_("Fold or unfold a tool call")),
)


class Reader(Pane):
    tag_chosen = Signal(str)

    def __init__(self, shell: Shell, on_close: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._shell = shell
        self._state = shell.state
        self._wanted: TranscriptRequest | None = None
        self._arrive: Callable[[Transcript], object] | None = None
        self._is_stale = False
        self.view = TranscriptView()
        self.view.copy_wanted.connect(shell.copy)
        self.view.menu_wanted.connect(self._open_menu)
        self.empty = EmptyState("chat-text")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(boxed(column(self._header(on_close), Divider(), self.view, self._footer(), spacing=0)))
        self.setFocusProxy(self.view)
        self._state.memory_changed.connect(self._reload)
        self.clear()

    @property
    def item_id(self) -> str:
        return self._wanted.id if self._wanted else ""

    def open(self, id: str, brain: str) -> None:
        self._want(TranscriptRequest(id, brain, self.mode.value == "original"), None)

    def open_hit(self, hit: Hit, terms: frozenset[str]) -> None:
        """At the passage that matches."""
        wanted = TranscriptRequest(hit.package_id or hit.id or "", hit.brain, self.mode.value == "original", terms)

        def arrive(transcript: Transcript) -> None:
            self.view.go_near((transcript.entry_of_message(hit.message), parse_cursor(hit.cursor)[1]))

        self._want(wanted, arrive)

    def clear(self) -> None:
        self._show_nothing("chat-text", _("Nothing open"), _("Choose something from the list to read it here."))

    def bind_keys(self, scope: QWidget, whole_window: bool = False) -> None:
        """They work wherever the focus is inside `scope`, or with `whole_window` anywhere while it shows."""
        context = Qt.ShortcutContext.WindowShortcut if whole_window else Qt.ShortcutContext.WidgetWithChildrenShortcut
        for keys, action in (("Ctrl+E", self._switch_mode), ("Ctrl+D", self._pin)):
            QShortcut(QKeySequence(keys), scope, context=context).activated.connect(action)

    def step_match(self, step: int) -> None:
        self.view.go_to_match(min(step, 0) if self.view.match is None else self.view.match + step)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for button, text in ((self._copy_button, _("Copy")), (self._pin_button, _("Pin"))):
            button.setText(text if self.width() >= NARROW else "")
            button.setAccessibleName(text)
            button.updateGeometry()

    def _header(self, on_close: Callable[[], object] | None) -> QWidget:
        self.title = Label(size=PANEL, bold=True)
        self.meta = Label(size=CONTROL, tone="muted")
        self.mode = Segmented(_("Show"), {"pack": _("Pack"), "original": _("Original")})
        self.mode.chosen.connect(self._show_mode)
        self.tags = Flow(spacing=6, lines=1)
        closing = [Button(icon="x", kind="ghost", on_click=on_close, tip=_("Close"))] if on_close else []
        self.title.setFixedHeight(28)
        parts = row((self.title, 1), self.mode, *closing), self.meta, 6, (self.tags, 1)
        header = boxed(column(*parts, spacing=2, margins=(PADDING, 21, PADDING, 0)))
        header.setFixedHeight(HEADER_HEIGHT)
        return header

    def _footer(self) -> Footer:
        self.note = Label(size=CONTROL, tone="muted")
        self._copy_button = Button(_("Copy"), "copy", on_click=self._copy, tip=_("Copy the selection, or everything"))
        self._pin_button = Button(_("Pin"), "push-pin", on_click=self._pin, tip=_("Pin the selection or message"))
        self._steppers = [
            Button(icon="caret-up", on_click=partial(self.step_match, -1), tip=_("Previous match")),
            Button(icon="caret-down", on_click=partial(self.step_match, 1), tip=_("Next match")),
        ]
        for stepper, keys in zip(self._steppers, ("Shift+F3", "F3"), strict=True):
            QShortcut(QKeySequence(keys), stepper).activated.connect(stepper.click)  # also from the search field
        self._more = Button(icon="dots-three-bold", on_click=self._open_menu, tip=_("More"))
        return Footer((self.note, 1), row(self._copy_button, self._pin_button, *self._steppers, self._more, spacing=6))

    def _want(self, wanted: TranscriptRequest, arrive: Callable[[Transcript], object] | None) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            self._arrive = arrive
            self._load()

    def _reload(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._load()

    def _load(self) -> None:
        if wanted := self._wanted:
            job = partial(load_transcript, wanted=wanted, shown=self.view.transcript)
            self._state.bridge.read(self, job, self._show, self._show_failure)

    def _show(self, transcript: Transcript) -> None:
        arrive = self._arrive
        self._arrive = None
        if transcript is not self.view.transcript:
            self._stack.setCurrentIndex(1)
            if self.hasFocus():
                self.view.setFocus()
            self._describe(transcript)
            self._stack.activate()
            self.view.set_transcript(transcript)
        if arrive:
            arrive(transcript)

    def _describe(self, transcript: Transcript) -> None:
        reading = transcript.reading
        card = transcript.reading.card
        state = self._state
        start = reading.messages[0].time
        end = reading.messages[-1].time
        times = " – ".join(dict.fromkeys(map(clock_text, (start, end))))
        size = messages_text(len(reading.messages))
        if transcript.expansion and transcript.expansion.source != "pack":
            count = len(transcript.expansion.events)
            size = ngettext("{count:,} original event", "{count:,} original events", count).format(count=count)
        source = dotted(host_name(card.host), size) if card else ""
        brain = state.name_of(transcript.wanted.brain) if transcript.wanted.brain != state.scope.path else ""
        self.title.setText(reading.title)
        self.meta.setText(dotted(f"{day_text(start.date(), state.clock.today())} {times}", source, brain))
        self.tags.set_widgets([Tag(tag, partial(self.tag_chosen.emit, tag)) for tag in (card.tags if card else ())])
        self.note.setText(_contents(transcript))
        self.mode.setVisible(bool(card))
        for stepper in self._steppers:
            stepper.setVisible(bool(transcript.matches))

    def _show_failure(self, reason: str) -> None:
        self._show_nothing("warning-circle", _("This cannot be shown"), reason)

    def _show_nothing(self, icon: str, title: str, text: str) -> None:
        self._wanted = None
        self._state.bridge.cancel(self)
        self.view.set_transcript(None)
        self.empty.show_message(icon, title, text)
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.window().setFocus()
        self._stack.setCurrentIndex(0)

    def _switch_mode(self) -> None:
        if self.mode.isVisible():
            self.mode.set_value("pack" if self.mode.value == "original" else "original")
            self._show_mode()

    def _show_mode(self) -> None:
        """At the same moment of the conversation."""
        view = self.view
        arrive = None
        if view.transcript and (view.top or view.match is not None):
            at_top = view.places.parts[view.places.part_at(view.top + view.height() // 4)].entry
            entry = view.entries[at_top if view.match is None else view.transcript.matches[view.match][0]]

            def arrive(transcript: Transcript) -> None:
                view.go_near((transcript.entry_like(entry.kind, entry.time), 0))

        if self._wanted:
            self._want(replace(self._wanted, original=self.mode.value == "original"), arrive)

    def _actions(self) -> ReaderActions | None:
        return ReaderActions(self, self._shell, self.view.transcript) if self.view.transcript else None

    def _copy(self) -> None:
        if selection := self.view.selected_text():
            self._shell.copy(selection)
        elif actions := self._actions():
            actions.copy_all()

    def _pin(self) -> None:
        if actions := self._actions():
            self._point_out_choice()
            actions.pin(self.view.chosen_text())

    def _open_menu(self, at: QPoint | None = None) -> None:
        if actions := self._actions():
            self._point_out_choice()
            menu = actions.menu(self.view.selected_text(), self.view.chosen_text())
            size = menu.sizeHint()
            menu.popup(at or self._more.mapToGlobal(QPoint(self._more.width() - size.width(), -size.height() - 4)))

    def _point_out_choice(self) -> None:
        if not self.view.selection:
            self.view.point_out_current()


def _contents(transcript: Transcript) -> str:
    if expansion := transcript.expansion:
        return expansion.note or _("Original events, with tool calls")
    if not transcript.reading.card:
        return _("Kept exactly as given") if transcript.entries[0].kind == "pin" else _("From the memory tree")
    if count := transcript.redactions:
        return ngettext("{count} secret redacted", "{count} secrets redacted", count).format(count=count)
    return _("Conversation text only")
