"""What the sections of the settings have in common."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.style.theme import PADDING
from app.views.common.forms import Setting
from app.views.common.page import Page
from app.views.widgets.buttons import Switch
from app.views.widgets.layouts import STRETCH, Part, boxed, column, row
from app.views.widgets.segmented import Segmented

WIDEST = 760


class Section(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page
        self.state = page.state
        self.bridge = page.bridge
        self._showers: list[tuple[str, Callable[[Any], object]]] = []
        content = boxed(column(*self.parts(), STRETCH, spacing=20))
        content.setMaximumWidth(WIDEST)
        row((content, 1000), STRETCH, spacing=0, margins=(PADDING, 8, PADDING, PADDING), on=self)

    def parts(self) -> list[Part]:
        raise NotImplementedError

    def refresh(self) -> None:
        for name, show in self._showers:
            show(getattr(self.state.settings, name))

    def follow(self, name: str, show: Callable[[Any], object]) -> None:
        """Has `show` called with a field of the settings, whenever they may have changed."""
        self._showers.append((name, show))

    def switch(self, name: str, title: str, text: str = "", change: Callable[[bool], object] | None = None) -> Setting:
        switch = Switch(title)
        switch.clicked.connect(lambda on: change(on) if change else self.state.change_settings(**{name: on}))
        self.follow(name, switch.setChecked)
        return Setting(title, text, switch)

    def choice(self, name: str, title: str, text: str, choices: Mapping[str, str]) -> Setting:
        control = Segmented(title, choices)
        control.chosen.connect(lambda value: self.state.change_settings(**{name: value}))
        self.follow(name, control.set_value)
        return Setting(title, text, control)

    def not_in_demo(self, setting: Setting) -> Setting:
        """For what would reach the person's own files."""
        if self.state.demo:
            setting.setEnabled(False)
            setting.explain(_("Not in the demo, which leaves your own files alone."))
        return setting
