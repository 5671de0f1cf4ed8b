"""The "Memory tree" section of the settings: how a note's confidence rises and falls."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from app.core.i18n import _
from app.core.operations.access import EVERYWHERE
from app.core.operations.settings import set_option
from app.core.settings import TreeSettings
from app.models.style.theme import BODY_FONT_PX
from app.views.common.forms import Group, Setting, line_edit
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part, row

NUMBER_FIELD_WIDTH = 80


class TreeSection(Section):
    """A text field for each number in `TreeSettings`."""

    def build_parts(self) -> list[Part]:
        # The text fields, by the name of their attribute in `TreeSettings`.
        self.fields: dict[str, QLineEdit] = {}
        introduction = _("A note's confidence runs from 0 to 1. Using it raises it, and time wears it down.")
        reset_button = Button(_("Reset"), on_click=self._reset)
        return [
            row((Label(introduction, BODY_FONT_PX, "secondary", wrap=True), 1), reset_button),
            Group(
                _("Growing"),
                self._number_setting("start", _("A new note starts at")),
                self._number_setting("hit_boost", _("A search hit adds")),
                self._number_setting("use_boost", _("A use adds")),
                self._number_setting("confirmed", _("Confirming sets it to")),
            ),
            Group(
                _("Withering"),
                self._number_setting("grace_days", _("Days of grace, for a note without a TTL")),
                self._number_setting("decay_p1", _("After that, a P1 note loses each day")),
                self._number_setting("decay_p2", _("After that, a P2 note loses each day")),
                self._number_setting("threshold", _("A note is archived below")),
            ),
        ]

    def refresh(self) -> None:
        for name, field in self.fields.items():
            # A modified field holds what the user is still typing.
            if not field.isModified():
                field.setText(_number_text(self.state.settings.tree, name))

    def _number_setting(self, name: str, title: str) -> Setting:
        """Return a row that edits one number, with its default as the placeholder."""
        field = line_edit(title, placeholder=_number_text(TreeSettings(), name))
        field.setFixedWidth(NUMBER_FIELD_WIDTH)
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.editingFinished.connect(partial(self._save_number, name))
        self.fields[name] = field
        return Setting(title, "", field)

    def _save_number(self, name: str) -> None:
        """Save what was typed into a field. A field that was emptied gets its default."""
        field = self.fields[name]
        if not field.isModified():
            return
        field.setModified(False)
        key = "tree." + name.replace("_", "-")
        value = field.text().strip() or field.placeholderText()
        self.bridge.write(self, partial(set_option, scope=EVERYWHERE, key=key, value=value))

    def _reset(self) -> None:
        self.state.change_settings(tree=TreeSettings())


def _number_text(settings: TreeSettings, name: str) -> str:
    return f"{getattr(settings, name):g}"
