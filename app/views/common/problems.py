"""The dialog that lists problems with their remedies."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.core.errors import Problem
from app.core.i18n import _
from app.models.style.theme import BODY, META
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, boxed, column, row, scrolling
from app.views.widgets.panels import Card

MOST_PROBLEMS = 50


def problems_dialog(parent: QWidget, problems: Sequence[Problem]) -> Dialog:
    cards: list[QWidget] = [_problem_card(problem) for problem in problems[:MOST_PROBLEMS]]
    if len(problems) > MOST_PROBLEMS:
        cards.append(Label(_("`memory-calendar status` lists them all."), tone="muted"))
    content = boxed(column(*cards, STRETCH))
    area = scrolling(content)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setAccessibleName(_("Needs attention"))
    area.setMinimumHeight(min(content.heightForWidth(500) + 8, 380))
    return Dialog(parent, _("Needs attention"), (area, 1), width=560)


def _problem_card(problem: Problem) -> Card:
    path = Label(problem.path, META, "muted", wrap=True, mono=True)
    reason = Label(problem.reason, BODY, bold=True, wrap=True)
    remedy = Label(problem.remedy or _("Run `memory-calendar doctor` to learn more."), BODY, "secondary", wrap=True)
    for label in (path, remedy):
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        label.setMinimumWidth(1)  # or a long word would push the card out of the dialog
    card = Card()
    sign = column(1, IconLabel("warning", "yellow"), STRETCH, spacing=0)
    row(sign, (column(path, reason, remedy, spacing=4), 1), spacing=10, margins=12, on=card)
    return card
