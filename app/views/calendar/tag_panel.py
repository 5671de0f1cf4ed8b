"""The sub-tags of the chosen days, which filter the packs."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.style.theme import BODY, CONTROL, PADDING
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Flow, boxed, column, row, scrolling

MAIN_TAGS = 12


class TagPanel(QWidget):
    toggled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._tags: list[tuple[str, int]] = []
        self._chosen: tuple[str, ...] = ()
        self._shows_all = False
        self.chips: dict[str, Chip] = {}
        self.period = Label(size=CONTROL, tone="muted")
        self._none = Label(_("None in these days"), CONTROL, "muted")
        self._all = Button(kind="link", on_click=self._toggle_all)
        self._flow = Flow()
        title = Label(_("Sub-tags"), BODY, bold=True)
        heading = row(title, (self.period, 1), self._all, margins=(PADDING, 0, PADDING - 6, 0))
        heading.addStrut(28)
        self._area = scrolling(boxed(column(self._none, self._flow, STRETCH, spacing=0, margins=(PADDING, 0, 14, 12))))
        self._area.setMinimumHeight(36)
        column(heading, (self._area, 1), spacing=4, on=self)
        self._all.hide()
        self._none.hide()

    def show_tags(self, tags: list[tuple[str, int]], chosen: tuple[str, ...], period: str) -> None:
        self._tags = tags
        self._chosen = chosen
        self.period.setText(period)
        self._arrange()

    def _toggle_all(self) -> None:
        self._shows_all = not self._shows_all
        self._arrange()

    def _arrange(self) -> None:
        """A chip that stays is the same widget, so it keeps the focus."""
        counts = dict(self._tags)
        names = [*list(counts)[: None if self._shows_all else MAIN_TAGS], *self._chosen]
        self.chips = {name: self.chips.get(name) or self._chip(name) for name in dict.fromkeys(names)}
        for name, chip in self.chips.items():
            chip.detail = str(counts.get(name, ""))
            chip.setChecked(name in self._chosen)
            chip.update()
        self._flow.set_widgets(list(self.chips.values()))
        self._none.setVisible(not self.chips)
        self._all.setText(_("Fewer") if self._shows_all else _("More tags"))
        self._all.setVisible(len(counts) > MAIN_TAGS)

    def _chip(self, name: str) -> Chip:
        chip = Chip(name, on_click=partial(self.toggled.emit, name))
        chip.setCheckable(True)
        return chip
