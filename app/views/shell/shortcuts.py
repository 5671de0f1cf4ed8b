"""The list of keys behind `?`."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from app.core.i18n import N_, _
from app.core.system.platform import MACOS
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import CONTROL, META, theme
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, column, row

Keys = Sequence[tuple[str, str]]
EVERYWHERE = (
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


class _KeyCaps(QWidget):
    """Alternatives are parted by a comma and a space."""

    def __init__(self, keys: str) -> None:
        super().__init__()
        self._caps = (keys.replace("Ctrl+", "⌘") if MACOS else keys).split(", ")
        self.setAccessibleName(keys)
        self.setFixedSize(QSize(sum(text_width(cap, META) + 18 for cap in self._caps), 22))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        x = 4
        with painting(self) as painter:
            for cap in self._caps:
                box = QRect(x, 1, text_width(cap, META) + 14, 20)
                draw_box(painter, box, colors.sunken, colors.border, 5)
                draw_text(painter, box, cap, colors.secondary, META, align=CENTER)
                x += box.width() + 4


def shortcuts_dialog(parent: QWidget, page_keys: Keys) -> Dialog:
    sections = [(_("Everywhere"), EVERYWHERE), *([(_("On this page"), page_keys)] if page_keys else [])]
    columns = row(*((_section(title, keys), 1) for title, keys in sections), spacing=32)
    return Dialog(parent, _("Keyboard shortcuts"), columns, width=400 * len(sections))


def _section(title: str, keys: Keys) -> QBoxLayout:
    lines = (row((Label(_(meaning), wrap=True), 1), _KeyCaps(combination)) for combination, meaning in keys)
    return column(Label(title, CONTROL, "muted", bold=True), *lines, STRETCH, spacing=6)
