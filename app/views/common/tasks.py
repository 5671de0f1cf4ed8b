"""Long work in a process of its own, and asking about what it will do."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar
from shiboken6 import isValid

from app.core.i18n import _
from app.core.results import Progress
from app.models.style.painting import text_width
from app.models.style.theme import BODY, CONTROL, font
from app.views.common.page import Page
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part

T = TypeVar("T")
WIDE_DIALOG = 560


class _Task(Generic[T]):
    def __init__(self, page: Page, title: str, done: Callable[[T], object]) -> None:
        self._shell = page.shell
        self._done = done
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        note = Label(_("If you close this, the work goes on."), BODY, "muted", wrap=True)
        self._dialog = Dialog(page, title, self._bar, note)
        page.destroyed.connect(self._dialog.close)
        self._dialog.open()

    def advance(self, progress: Progress) -> None:
        if isValid(self._bar) and progress.total:
            self._bar.setMaximum(100)
            self._bar.setValue(progress.done * 100 // progress.total)

    def succeed(self, result: T) -> None:
        self._close()
        self._done(result)

    def fail(self, reason: str) -> None:
        self._close()
        self._shell.notify(reason, error=True)

    def _close(self) -> None:
        if isValid(self._dialog):
            self._dialog.close()


def run_task(page: Page, title: str, job: Callable[..., T], done: Callable[[T], object] | str) -> None:
    """Calls `job(memory, progress=...)` behind a progress bar. `done` takes the result, or is a notice to show."""
    task = _Task[T](page, title, (lambda _result: page.shell.notify(done)) if isinstance(done, str) else done)
    page.bridge.in_process(page, job, task.succeed, task.fail, task.advance)


class Details(QPlainTextEdit):
    """A description of any length from the core."""

    def __init__(self, text: str, tallest: int = 260, mono: bool = False) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(_("What will change"))
        self.setFont(font(CONTROL, mono=mono))
        self.setPlainText(text)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        lines = sum(text_width(line, CONTROL, mono=mono) // (WIDE_DIALOG - 130) + 1 for line in text.splitlines()[:40])
        self.setMinimumHeight(min(lines * 18 + 28, tallest))
        self.setMaximumHeight(self.minimumHeight())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            event.ignore()
        else:
            super().keyPressEvent(event)


def review(
    page: Page, title: str, *body: Part, action: str, on_yes: Callable[[], object], danger: bool = False
) -> Dialog:
    """Like `confirm`, for more than a sentence."""
    dialog = Dialog(page, title, *body, action=action, danger=danger, width=WIDE_DIALOG)
    dialog.accepted.connect(on_yes)
    (dialog.cancel_button if danger else dialog.action_button).setFocus()
    dialog.open()
    return dialog
