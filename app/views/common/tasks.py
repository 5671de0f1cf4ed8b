"""Running long work in a separate process behind a progress bar, and letting the user review it first."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar
from shiboken6 import isValid

from app.core.i18n import _
from app.core.results import Progress
from app.models.style.painting import text_width
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, font
from app.models.work.bridge import Job
from app.views.common.page import Page
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part

T = TypeVar("T")

WIDE_DIALOG_WIDTH = 560

# These estimate the height of a `Details` box before it is laid out.
DETAILS_TEXT_WIDTH = WIDE_DIALOG_WIDTH - 130
DETAILS_LINE_HEIGHT = 18
DETAILS_PADDING = 28
# This many lines already fill the tallest box, so further ones are not measured.
MAX_MEASURED_LINES = 40


class _Task(Generic[T]):
    """The progress dialog of a running job, and what happens when the job ends.

    The user may close the dialog, which deletes it, while the job goes on.
    """

    def __init__(self, page: Page, title: str, done: Callable[[T], object] | str) -> None:
        self._shell = page.shell
        self._done = done
        # With a maximum of 0 the bar shows activity, until the first report of progress arrives.
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        hint = Label(_("If you close this, the work goes on."), BODY_FONT_PX, "muted", wrap=True)
        self._dialog = Dialog(page, title, self._bar, hint)
        page.destroyed.connect(self._dialog.close)
        self._dialog.open()

    def show_progress(self, progress: Progress) -> None:
        if isValid(self._bar) and progress.total:
            self._bar.setMaximum(100)
            self._bar.setValue(progress.done * 100 // progress.total)

    def succeed(self, result: T) -> None:
        self._close_dialog()
        if isinstance(self._done, str):
            self._shell.notify(self._done)
        else:
            self._done(result)

    def fail(self, reason: str) -> None:
        self._close_dialog()
        self._shell.notify(reason, error=True)

    def _close_dialog(self) -> None:
        if isValid(self._dialog):
            self._dialog.close()


def run_task(page: Page, title: str, job: Job[T], done: Callable[[T], object] | str) -> None:
    """Run `job` in a separate process, and show its progress in a dialog.

    `done` is either a function that takes the job's result, or a notice to show when the job has succeeded.
    """
    task = _Task[T](page, title, done)
    page.bridge.in_process(page, job, task.succeed, task.fail, task.show_progress)


class Details(QPlainTextEdit):
    """A read-only box for a description of any length. It fits its text up to `max_height`, and then scrolls."""

    def __init__(self, text: str, max_height: int = 260, mono: bool = False) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(_("What will change"))
        self.setFont(font(CONTROL_FONT_PX, mono=mono))
        self.setPlainText(text)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.setFixedHeight(min(_estimate_height(text, mono), max_height))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            # Leave Enter to the dialog, which takes it as a yes.
            event.ignore()
        else:
            super().keyPressEvent(event)


def _estimate_height(text: str, mono: bool) -> int:
    """Return about how tall a `Details` box must be to show `text` without scrolling."""
    wrapped_lines = 0
    for line in text.splitlines()[:MAX_MEASURED_LINES]:
        wrapped_lines += text_width(line, CONTROL_FONT_PX, mono=mono) // DETAILS_TEXT_WIDTH + 1
    return wrapped_lines * DETAILS_LINE_HEIGHT + DETAILS_PADDING


def open_review_dialog(
    page: Page, title: str, *body: Part, action: str, on_yes: Callable[[], object], danger: bool = False
) -> Dialog:
    """Open a wide dialog that asks for confirmation. Unlike `confirm`, it takes any widgets as its body."""
    dialog = Dialog(page, title, *body, action=action, danger=danger, width=WIDE_DIALOG_WIDTH)
    dialog.accepted.connect(on_yes)
    if danger:
        dialog.cancel_button.setFocus()
    else:
        dialog.action_button.setFocus()
    dialog.open()
    return dialog
