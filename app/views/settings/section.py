"""The base class of the sections of the Settings page."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.style.theme import PADDING
from app.views.common.forms import Banner, Setting
from app.views.common.page import Page
from app.views.widgets.buttons import Button, Switch
from app.views.widgets.layouts import STRETCH, Part, boxed, column, row
from app.views.widgets.segmented import Segmented

MAX_CONTENT_WIDTH = 760
# Large enough that the content reaches its maximum width before the empty space beside it grows.
CONTENT_STRETCH = 1000


class Section(QWidget):
    """A column of settings. Subclasses provide `build_parts`.

    Wherever a method takes a `field`, that is the name of an attribute of `Settings`.
    """

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page
        self.state = page.state
        self.bridge = page.bridge
        # For each bound field, the function that shows its value.
        self._bindings: dict[str, Callable[[Any], object]] = {}
        content = boxed(column(*self.build_parts(), STRETCH, spacing=20))
        content.setMaximumWidth(MAX_CONTENT_WIDTH)
        row((content, CONTENT_STRETCH), STRETCH, spacing=0, margins=(PADDING, 8, PADDING, PADDING), on=self)

    def build_parts(self) -> list[Part]:
        """Create the section's contents, from top to bottom. The constructor calls this once."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the current settings."""
        for field, show in self._bindings.items():
            show(getattr(self.state.settings, field))

    def bind(self, field: str, show: Callable[[Any], object]) -> None:
        """Have `show` called with the field's value whenever the settings may have changed."""
        self._bindings[field] = show

    def switch_setting(
        self, field: str, title: str, description: str, on_click: Callable[[bool], object] | None = None
    ) -> Setting:
        """Return a row with a switch for a boolean field. A click saves the field, unless `on_click` takes over."""
        switch = Switch(title)
        if on_click:
            switch.clicked.connect(lambda checked: on_click(checked))
        else:
            switch.clicked.connect(lambda checked: self._save_field(field, checked))
        self.bind(field, switch.setChecked)
        return Setting(title, description, switch)

    def choice_setting(self, field: str, title: str, choices: Mapping[str, str], description: str = "") -> Setting:
        """Return a row with a button for each value of a field. `choices` maps the values to their captions."""
        control = Segmented(title, choices)
        control.chosen.connect(lambda value: self._save_field(field, value))
        self.bind(field, control.set_value)
        return Setting(title, description, control)

    def not_recording_banner(self) -> Banner:
        """Return a banner that shows until the user has agreed to recording."""
        show_welcome_page = partial(self.page.shell.show_page, "welcome")
        banner = Banner(
            icon="pause-circle",
            tone="accent",
            title=_("Not recording"),
            text=_("Nothing is stored until you say yes."),
            buttons=[Button(_("Choose workspaces…"), kind="primary", on_click=show_welcome_page)],
        )
        self.bind("recording", banner.setHidden)
        return banner

    def disabled_in_demo(self, setting: Setting) -> Setting:
        """Return `setting`, disabled if this is the demo. Use it for whatever would reach the user's own files."""
        if self.state.demo:
            setting.setEnabled(False)
            setting.set_description(_("Not in the demo, which leaves your own files alone."))
        return setting

    def _save_field(self, field: str, value: object) -> None:
        self.state.change_settings(**{field: value})
