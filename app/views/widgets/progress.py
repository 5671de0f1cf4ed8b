"""A thin progress bar."""

from PySide6.QtWidgets import QProgressBar


class ProgressBar(QProgressBar):
    """Shows a percentage, or only that work is going on."""

    def __init__(self) -> None:
        super().__init__(textVisible=False)

    def show_progress(self, name: str, percent: int | None) -> None:
        """`name` is what a screen reader calls the work."""
        self.setAccessibleName(name)
        # With a maximum of 0 the bar shows activity.
        self.setMaximum(0 if percent is None else 100)
        self.setValue(percent or 0)
