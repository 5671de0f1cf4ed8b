"""Shows keyboard shortcuts to the user, mainly in the dialog that `?` and F1 open."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QKeySequence, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from app.core.i18n import N_, _
from app.core.system.platform import MACOS
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import CONTROL_FONT_PX, META_FONT_PX, theme
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, column, row

# Pairs of keys and an untranslated description. Alternative keys are separated by a comma and a space.
ShortcutList = Sequence[tuple[str, str]]

WINDOW_SHORTCUTS = (
    ("Ctrl+K", N_("Search")),
    ("Ctrl+1…6", N_("Go to a page")),
    ("Ctrl+P", N_("Switch workspace")),
    ("Ctrl+Shift+M", N_("Mute or unmute this workspace")),
    ("Ctrl+S", N_("Checkpoint now")),
    ("Ctrl+Z", N_("Undo, while the notice shows")),
    ("Tab", N_("Next control")),
    ("Menu, Shift+F10", N_("Open the menu")),
    ("Esc", N_("Close or go back")),
    ("?, F1", N_("This list")),
    ("Ctrl+W", N_("Close the window")),
    ("Ctrl+Q", N_("Quit")),
)
SECTION_WIDTH = 400
# The space in front of each key cap.
KEY_CAP_GAP = 4


def native_keys(keys: str) -> str:
    """Return a key combination as this system writes it. For example, Ctrl is ⌘ on macOS."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def shortcuts_dialog(parent: QWidget, page_shortcuts: ShortcutList) -> Dialog:
    """Create a dialog that lists the window's shortcuts and, beside them, those of the current page."""
    sections = [_section(_("Everywhere"), WINDOW_SHORTCUTS)]
    if page_shortcuts:
        sections.append(_section(_("On this page"), page_shortcuts))
    columns = row(spacing=32)
    for section in sections:
        columns.addLayout(section, stretch=1)
    return Dialog(parent, _("Keyboard shortcuts"), columns, width=SECTION_WIDTH * len(sections))


def _section(title: str, shortcuts: ShortcutList) -> QBoxLayout:
    heading = Label(title, CONTROL_FONT_PX, "muted", bold=True)
    lines = []
    for keys, description in shortcuts:
        label = Label(_(description), wrap=True)
        lines.append(row((label, 1), _KeyCaps(keys)))
    return column(heading, *lines, STRETCH, spacing=6)


class _KeyCaps(QWidget):
    """Paints each of a shortcut's alternative key combinations in a small box, like a key on a keyboard."""

    def __init__(self, keys: str) -> None:
        super().__init__()
        self.setAccessibleName(keys)
        if MACOS:
            keys = keys.replace("Ctrl+", "⌘")
        self._captions = keys.split(", ")
        width = sum(KEY_CAP_GAP + _key_cap_width(caption) for caption in self._captions)
        self.setFixedSize(QSize(width, 22))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        x = KEY_CAP_GAP
        with painting(self) as painter:
            for caption in self._captions:
                box = QRect(x, 1, _key_cap_width(caption), 20)
                draw_box(painter, box, colors.sunken, colors.border, radius=5)
                draw_text(painter, box, caption, colors.secondary, META_FONT_PX, align=CENTER)
                x += box.width() + KEY_CAP_GAP


def _key_cap_width(caption: str) -> int:
    return text_width(caption, META_FONT_PX) + 14
