"""The dialog that lists problems. Where a problem's remedy names a command, a button does the same in the window."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.agent.doctor import examine_everything
from app.core.errors import Problem
from app.core.i18n import _
from app.models.brain_folders import brain_folders
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX
from app.views.common.old_secrets import review_old_secrets
from app.views.common.page import Page, Shell, show_agents, show_meaning
from app.views.common.tasks import run_task
from app.views.widgets.buttons import Button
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
# A command in a remedy, which reads the same in every language. The group is its first word, such as "redact".
_COMMAND = re.compile(r"`memory-calendar (\w+)")
# The commands whose work a repair does.
_REPAIR_COMMANDS = ("doctor", "restore")


class _Solution(NamedTuple):
    """A button that leads to the solution of one problem."""

    caption: str
    action: Callable[[], object]


def problems_dialog(page: Page, problems: Sequence[Problem]) -> Dialog:
    """Return a dialog with a card for each problem, and a Repair button if that may help. The caller opens it."""

    def solve(solution: _Solution) -> None:
        dialog.reject()
        solution.action()

    rows: list[QWidget] = []
    for problem in problems[:MAX_PROBLEMS_SHOWN]:
        solution = _solution(page, problem)
        button = Button(solution.caption, on_click=partial(solve, solution)) if solution else None
        rows.append(_problem_card(problem, button))
    if len(problems) > MAX_PROBLEMS_SHOWN:
        rows.append(Label(_("`memory-calendar status` lists them all."), tone="muted"))

    can_repair = any(_command(problem) in _REPAIR_COMMANDS for problem in problems)
    action = _("Repair") if can_repair else ""
    dialog = Dialog(page, _("Needs attention"), (_scrolling_list(rows), 1), action=action, width=DIALOG_WIDTH)
    dialog.accepted.connect(partial(_repair, page))
    return dialog


def check_health(page: Page) -> None:
    """Run all of `doctor`'s checks, and show what they find."""
    run_task(page, _("Checking"), partial(examine_everything, fix=False), partial(_report, page))


def _repair(page: Page) -> None:
    run_task(page, _("Repairing"), partial(examine_everything, fix=True), partial(_report, page))


def _report(page: Page, problems: list[Problem]) -> None:
    if problems:
        problems_dialog(page, problems).open()
    else:
        page.shell.notify(_("All is well."))


def _remedy(problem: Problem) -> str:
    return problem.remedy or _("Run `memory-calendar doctor` to learn more.")


def _command(problem: Problem) -> str:
    """Return the first word of the command that the problem's remedy names, or "" if it names none."""
    match = _COMMAND.search(_remedy(problem))
    return match[1] if match else ""


def _solution(page: Page, problem: Problem) -> _Solution | None:
    command = _command(problem)
    if command == "redact":
        return _Solution(_("Review them…"), partial(review_old_secrets, page))
    if command == "connect":
        return _Solution(_("Connect an agent…"), partial(show_agents, page.shell))
    if command == "meaning":
        return _Solution(_("Open Settings"), partial(show_meaning, page.shell))
    if command in ("brain", "restore"):
        # The Brains page has a banner for each of these.
        for workspace in page.state.status.workspaces:
            if problem.path in brain_folders(workspace):
                return _Solution(_("Decide on the Brains page"), partial(_show_brain, page.shell, workspace.path))
    return None


def _show_brain(shell: Shell, path: str) -> None:
    shell.show_page("brains").show_brain(path)  # type: ignore[attr-defined]


def _scrolling_list(rows: list[QWidget]) -> QWidget:
    content = boxed(column(*rows, STRETCH))
    area = scrolling(content)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setAccessibleName(_("Needs attention"))
    content_height = content.heightForWidth(LIST_WIDTH) + 8
    area.setMinimumHeight(min(content_height, MAX_LIST_HEIGHT))
    return area


def _problem_card(problem: Problem, button: Button | None) -> Card:
    path = Label(problem.path, META_FONT_PX, "muted", wrap=True, mono=True)
    reason = Label(problem.reason, BODY_FONT_PX, bold=True, wrap=True)
    remedy = Label(_remedy(problem), BODY_FONT_PX, "secondary", wrap=True)
    for label in (path, remedy):
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # Without this, a long word would push the card out of the dialog.
        label.setMinimumWidth(1)

    card = Card()
    icon_column = column(1, IconLabel("warning", "yellow"), STRETCH, spacing=0)
    text_column = column(path, reason, remedy, spacing=4)
    if button:
        text_column.addLayout(row(button, STRETCH, margins=(0, 4, 0, 0)))
    row(icon_column, (text_column, 1), spacing=10, margins=12, on=card)
    return card
