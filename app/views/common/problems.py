"""The dialog that lists problems with their remedies."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.core.errors import Problem
from app.core.i18n import _
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, boxed, column, row, scrolling
from app.views.widgets.panels import Card

MAX_PROBLEMS_SHOWN = 50
DIALOG_WIDTH = 560
# About the width that the list gets inside the dialog. Its wrapped text is measured at this width.
LIST_WIDTH = 500
# A list that is taller than this scrolls.
MAX_LIST_HEIGHT = 380


def problems_dialog(parent: QWidget, problems: Sequence[Problem]) -> Dialog:
    """Return a dialog with a card for each problem. The caller opens it."""
    rows: list[QWidget] = [_problem_card(problem) for problem in problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        rows.append(Label(_("`memory-calendar status` lists them all."), tone="muted"))
    content = boxed(column(*rows, STRETCH))

    area = scrolling(content)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setAccessibleName(_("Needs attention"))
    content_height = content.heightForWidth(LIST_WIDTH) + 8
    area.setMinimumHeight(min(content_height, MAX_LIST_HEIGHT))
    return Dialog(parent, _("Needs attention"), (area, 1), width=DIALOG_WIDTH)


def _problem_card(problem: Problem) -> Card:
    path = Label(problem.path, META_FONT_PX, "muted", wrap=True, mono=True)
    reason = Label(problem.reason, BODY_FONT_PX, bold=True, wrap=True)
    remedy_text = problem.remedy or _("Run `memory-calendar doctor` to learn more.")
    remedy = Label(remedy_text, BODY_FONT_PX, "secondary", wrap=True)
    for label in (path, remedy):
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # Without this, a long word would push the card out of the dialog.
        label.setMinimumWidth(1)

    card = Card()
    icon_column = column(1, IconLabel("warning", "yellow"), STRETCH, spacing=0)
    text_column = column(path, reason, remedy, spacing=4)
    row(icon_column, (text_column, 1), spacing=10, margins=12, on=card)
    return card
