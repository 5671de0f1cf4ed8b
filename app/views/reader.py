"""Shows a pack, pin or note."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.core.recall.reading import read
from app.views.layouts import column
from app.views.page import Shell


class Reader(QWidget):
    def __init__(self, shell: Shell, on_close: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._bridge, self._text = shell.state.bridge, QPlainTextEdit(readOnly=True)
        self.item_id = ""
        column(self._text, margins=24, on=self)

    def open(self, id: str, brain: str) -> None:
        self.item_id = id
        self._bridge.read(
            self,
            lambda memory: read(memory, [memory.registry.at(brain)], id),
            lambda reading: self._text.setPlainText("\n\n".join(message.text for message in reading.messages)),
        )

    def clear(self) -> None:
        self.item_id = ""
        self._text.clear()
