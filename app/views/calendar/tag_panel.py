"""The tags of the chosen days' packs, which the window calls "sub-tags". Choosing one filters the packs."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, PADDING
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Flow, boxed, column, row, scrolling

# So many tags are shown until the user asks for more.
MAX_COLLAPSED_TAGS = 12


class TagPanel(QWidget):
    """Shows a chip for each tag, with its number of packs."""

    # Carries the tag that the user clicked.
    toggled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._counts: dict[str, int] = {}
        self._chosen_tags: tuple[str, ...] = ()
        self._is_expanded = False
        self.chips: dict[str, Chip] = {}

        title = Label(_("Sub-tags"), BODY_FONT_PX, bold=True)
        self.period_label = Label(size=CONTROL_FONT_PX, tone="muted")
        self._expand_button = Button(kind="link", on_click=self._toggle_expanded)
        heading = row(title, (self.period_label, 1), self._expand_button, margins=(PADDING, 0, PADDING - 6, 0))
        heading.addStrut(28)

        self._empty_label = Label(_("None in these days"), CONTROL_FONT_PX, "muted")
        self._flow = Flow()
        content = column(self._empty_label, self._flow, STRETCH, spacing=0, margins=(PADDING, 0, 14, 12))
        scroll_area = scrolling(boxed(content))
        scroll_area.setMinimumHeight(36)

        column(heading, (scroll_area, 1), spacing=4, on=self)
        self._expand_button.hide()
        self._empty_label.hide()

    def show_tags(self, counts: dict[str, int], chosen_tags: tuple[str, ...], period_text: str) -> None:
        """Show the tags in the order of `counts`. A chosen tag is shown even if it is not among them."""
        self._counts = counts
        self._chosen_tags = chosen_tags
        self.period_label.setText(period_text)
        self._update_chips()

    def _toggle_expanded(self) -> None:
        self._is_expanded = not self._is_expanded
        self._update_chips()

    def _update_chips(self) -> None:
        old_chips = self.chips
        self.chips = {}
        for tag in self._visible_tags():
            # A chip is reused so that it keeps the focus.
            chip = old_chips.get(tag) or self._new_chip(tag)
            chip.detail = str(self._counts.get(tag, ""))
            chip.setChecked(tag in self._chosen_tags)
            chip.update()
            self.chips[tag] = chip
        self._flow.set_widgets(list(self.chips.values()))
        self._empty_label.setVisible(not self.chips)
        self._expand_button.setText(_("Fewer") if self._is_expanded else _("More tags"))
        self._expand_button.setVisible(len(self._counts) > MAX_COLLAPSED_TAGS)

    def _visible_tags(self) -> list[str]:
        tags = list(self._counts)
        if not self._is_expanded:
            tags = tags[:MAX_COLLAPSED_TAGS]
        return tags + [tag for tag in self._chosen_tags if tag not in tags]

    def _new_chip(self, tag: str) -> Chip:
        chip = Chip(tag, on_click=partial(self.toggled.emit, tag))
        chip.setCheckable(True)
        return chip
