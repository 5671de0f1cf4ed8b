"""The reader panel, which shows a pack's text or its original events, or a pin, or a note."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.core.i18n import N_, _
from app.core.paging import parse_cursor
from app.core.results import Hit
from app.models.reader.transcript import Entry, TextPosition, Transcript, TranscriptRequest, load_transcript
from app.models.style.theme import CONTROL_FONT_PX, PADDING, PANEL_FONT_PX
from app.models.workspace_moves import Moves
from app.views.common.page import Shell
from app.views.reader.actions import ReaderActions
from app.views.reader.captions import footer_caption, header_caption, passage_of
from app.views.reader.transcript_view import TranscriptView
from app.views.widgets.buttons import Button, Tag
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.panels import EmptyState, Footer, Pane
from app.views.widgets.segmented import Segmented

HEADER_HEIGHT = 115
# In a narrower reader, the footer's buttons show only their icons.
MIN_WIDTH_FOR_BUTTON_TEXT = 400

# The reader's keys and what they do, for the list of keyboard shortcuts.
READER_KEYS = (
    ("Ctrl+E", N_("Switch between pack and original")),
    ("Ctrl+C", N_("Copy the selection or message")),
    ("Ctrl+D", N_("Pin the selection or message")),
    ("Space", N_("Fold or unfold a tool call")),
)

# Finds the place to scroll to in a transcript that has just been loaded.
PositionFinder = Callable[[Transcript], TextPosition]


class Reader(Pane):
    """A transcript between a header and a footer, or a message in its place. With `on_close`, it has a close button."""

    tag_chosen = Signal(str)

    def __init__(self, shell: Shell, on_close: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._shell = shell
        self._state = shell.state
        self._request: TranscriptRequest | None = None
        self._find_start: PositionFinder | None = None
        # Whether the memory changed while the reader was hidden.
        self._is_stale = False

        self.view = TranscriptView()
        self.view.copy_requested.connect(shell.copy)
        self.view.menu_requested.connect(self._open_menu)
        self.setFocusProxy(self.view)
        self.empty = EmptyState("chat-text")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._content = boxed(
            column(self._build_header(on_close), Divider(), self.view, self._build_footer(), spacing=0)
        )
        self._stack.addWidget(self._content)

        self._state.memory_changed.connect(self._reload)
        self._state.workspaces_moved.connect(self._follow_moves)
        self.clear()

    @property
    def item_id(self) -> str:
        """The id of the pack, pin or note that is open, or "" if there is none."""
        return self._request.id if self._request else ""

    def open(self, id: str, brain: str, cursor: str | None = None) -> None:
        """Open an item, at the message that `cursor` names if one is given."""

        def find_message(transcript: Transcript) -> TextPosition:
            message_index, offset = parse_cursor(cursor)
            return TextPosition(transcript.index_of_message(message_index), offset)

        request = TranscriptRequest(id, brain, original=self._shows_original())
        if cursor:
            self._request = None  # It may be open already, at another place.
        self._open_request(request, find_message if cursor else None)

    def open_hit(self, hit: Hit, terms: frozenset[str]) -> None:
        """Open a hit or a guess at the passage that the search chose, with `terms` highlighted."""

        def find_passage(transcript: Transcript) -> TextPosition:
            _message_index, offset = parse_cursor(hit.cursor)
            return TextPosition(transcript.index_of_message(hit.message), offset)

        item_id = hit.package_id or hit.id or ""
        request = TranscriptRequest(
            item_id, hit.brain, original=self._shows_original(), terms=terms, passage=passage_of(hit)
        )
        self._open_request(request, find_passage)

    def clear(self) -> None:
        self._show_message("chat-text", _("Nothing open"), _("Choose something from the list to read it here."))

    def bind_keys(self, scope: QWidget, whole_window: bool = False) -> None:
        """Make the reader's keys work while the focus is in `scope`, or with `whole_window` while `scope` is shown."""
        context = Qt.ShortcutContext.WindowShortcut if whole_window else Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(QKeySequence("Ctrl+E"), scope, context=context).activated.connect(self._toggle_mode)
        QShortcut(QKeySequence("Ctrl+D"), scope, context=context).activated.connect(self._pin)

    def step_match(self, step: int) -> None:
        """Go to the next search match for a `step` of 1, or to the previous one for -1."""
        if self.view.match is not None:
            self.view.go_to_match(self.view.match + step)
        elif step > 0:
            self.view.go_to_match(0)
        else:
            self.view.go_to_match(-1)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()

    def resizeEvent(self, event: QResizeEvent) -> None:
        shows_text = self.width() >= MIN_WIDTH_FOR_BUTTON_TEXT
        for button, text in ((self._copy_button, _("Copy")), (self._pin_button, _("Pin"))):
            button.setText(text if shows_text else "")
            button.setAccessibleName(text)
            button.updateGeometry()

    def _build_header(self, on_close: Callable[[], object] | None) -> QWidget:
        self.title = Label(size=PANEL_FONT_PX, bold=True)
        self.title.setFixedHeight(28)
        self._header_caption = Label(size=CONTROL_FONT_PX, tone="muted")
        self.mode = Segmented(_("Show"), {"pack": _("Pack"), "original": _("Original")})
        self.mode.chosen.connect(self._apply_mode)
        self._tags = Flow(spacing=6, lines=1)

        title_row = row((self.title, 1), self.mode)
        if on_close:
            title_row.addWidget(Button(icon="x", kind="ghost", on_click=on_close, tip=_("Close")))
        margins = (PADDING, 21, PADDING, 0)
        header = boxed(column(title_row, self._header_caption, 6, (self._tags, 1), spacing=2, margins=margins))
        header.setFixedHeight(HEADER_HEIGHT)
        return header

    def _build_footer(self) -> Footer:
        self._footer_caption = Label(size=CONTROL_FONT_PX, tone="muted")
        self._copy_button = Button(_("Copy"), "copy", on_click=self._copy, tip=_("Copy the selection, or everything"))
        self._pin_button = Button(_("Pin"), "push-pin", on_click=self._pin, tip=_("Pin the selection or message"))
        self._match_buttons = [
            self._build_match_button("caret-up", _("Previous match"), keys="Shift+F3", step=-1),
            self._build_match_button("caret-down", _("Next match"), keys="F3", step=1),
        ]
        self._more_button = Button(icon="dots-three-bold", on_click=self._open_menu, tip=_("More"))
        buttons = row(self._copy_button, self._pin_button, *self._match_buttons, self._more_button, spacing=6)
        return Footer((self._footer_caption, 1), buttons)

    def _build_match_button(self, icon: str, tip: str, keys: str, step: int) -> Button:
        button = Button(icon=icon, on_click=partial(self.step_match, step), tip=tip)
        # The shortcut applies to the whole window, so that it also works from the search field.
        QShortcut(QKeySequence(keys), button).activated.connect(button.click)
        return button

    def _open_request(self, request: TranscriptRequest, find_start: PositionFinder | None = None) -> None:
        if request != self._request:
            self._request = request
            self._find_start = find_start
            self._load()

    def _follow_moves(self, moves: Moves) -> None:
        if self._request and self._request.brain in moves:
            self._request = replace(self._request, brain=moves[self._request.brain])

    def _reload(self) -> None:
        """Load the transcript again, or put that off until the reader is shown."""
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._load()

    def _load(self) -> None:
        if self._request:
            job = partial(load_transcript, request=self._request, previous=self.view.transcript)
            self._state.bridge.read(self, job, self._show_transcript, self._show_failure)

    def _show_transcript(self, transcript: Transcript) -> None:
        find_start = self._find_start
        self._find_start = None
        if transcript is not self.view.transcript:
            self._stack.setCurrentWidget(self._content)
            if self.hasFocus():
                self.view.setFocus()
            self._update_header_and_footer(transcript)
            # The view must have its final size before the transcript is laid out in it.
            self._stack.activate()
            self.view.set_transcript(transcript)
        if find_start:
            self.view.go_near(find_start(transcript))

    def _update_header_and_footer(self, transcript: Transcript) -> None:
        card = transcript.reading.card
        brain = transcript.request.brain
        # The brain is named only when it is not the current workspace's own.
        brain_name = self._state.name_of(brain) if brain != self._state.scope.path else ""
        tags = card.tags if card else []

        self.title.setText(transcript.reading.title)
        self._header_caption.setText(header_caption(transcript, self._state.clock.today(), brain_name))
        self._tags.set_widgets([Tag(tag, partial(self.tag_chosen.emit, tag)) for tag in tags])
        self._footer_caption.setText(footer_caption(transcript))
        self.mode.setVisible(bool(card))
        for button in self._match_buttons:
            button.setVisible(bool(transcript.matches))

    def _show_failure(self, reason: str) -> None:
        self._show_message("warning-circle", _("This cannot be shown"), reason)

    def _show_message(self, icon: str, title: str, text: str) -> None:
        """Close the transcript, and show a message in its place."""
        self._request = None
        self._state.bridge.cancel(self)
        self.view.set_transcript(None)
        self.empty.show_message(icon, title, text)
        focus_widget = self.window().focusWidget() or self.window()
        if self.isAncestorOf(focus_widget):
            self.window().setFocus()
        self._stack.setCurrentWidget(self.empty)

    def _shows_original(self) -> bool:
        return bool(self.mode.value == "original")

    def _toggle_mode(self) -> None:
        if self.mode.isVisible():
            self.mode.set_value("pack" if self._shows_original() else "original")
            self._apply_mode()

    def _apply_mode(self) -> None:
        """Load the pack or the original, whichever is chosen, and stay at the same moment of the conversation."""
        if not self._request:
            return
        request = replace(self._request, original=self._shows_original())
        if entry := self._entry_being_read():
            self._open_request(request, partial(_position_of_same_moment, entry))
        else:
            self._open_request(request)

    def _entry_being_read(self) -> Entry | None:
        """Return the entry with the current match, or else the one a quarter of the way down the view.

        Return None if there is no current match and the view has not been scrolled.
        """
        view = self.view
        if match := view.current_match:
            return view.entries[match.entry]
        if not view.transcript or view.top == 0:
            return None
        entry_index = view.transcript_layout.entry_at(view.top + view.height() // 4)
        return view.entries[entry_index]

    def _actions(self) -> ReaderActions | None:
        view = self.view
        if not view.transcript:
            return None
        entry_index = view.selection.start.entry if view.selection else view.current_entry
        return ReaderActions(self, self._shell, view.transcript, view.entries[entry_index])

    def _copy(self) -> None:
        if selection := self.view.selected_text():
            self._shell.copy(selection)
        elif actions := self._actions():
            actions.copy_all()

    def _pin(self) -> None:
        self._highlight_action_target()
        if actions := self._actions():
            actions.pin(self.view.selected_or_current_text())

    def _open_menu(self, position: QPoint | None = None) -> None:
        """Open the menu at a position on the screen, or else above the More button."""
        self._highlight_action_target()
        actions = self._actions()
        if not actions:
            return
        menu = actions.build_menu(self.view.selected_text(), self.view.selected_or_current_text())
        if not position:
            size = menu.sizeHint()
            above_button = QPoint(self._more_button.width() - size.width(), -size.height() - 4)
            position = self._more_button.mapToGlobal(above_button)
        menu.popup(position)

    def _highlight_action_target(self) -> None:
        if self.view.transcript and not self.view.selection:
            self.view.highlight_current_entry()


def _position_of_same_moment(entry: Entry, transcript: Transcript) -> TextPosition:
    """Return the position in `transcript` of an entry that was shown before switching between pack and original."""
    return TextPosition(transcript.index_at_time(entry.kind, entry.time), 0)
