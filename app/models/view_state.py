"""Keeps the window's state between runs in `view.json` in the config folder, with a section for each page."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from PySide6.QtCore import QObject, QTimer

from app.core.errors import UserError
from app.core.system import files
from app.core.system.folders import VIEW_FILE
from app.core.system.json_file import JsonFile
from app.core.system.versioned import Versioned, readable_json
from app.models.work.bridge import Bridge

T = TypeVar("T", bound=msgspec.Struct)
SAVE_AFTER_MS = 500


class _Sections(Versioned):
    sections: dict[str, Any] = {}


class ViewState(QObject):
    """Loads and saves the sections. Nothing in them matters much, so one that cannot be read gets its defaults."""

    def __init__(self, parent: QObject, folder: Path, bridge: Bridge) -> None:
        super().__init__(parent)
        self._path = folder / VIEW_FILE
        self._bridge = bridge
        self._sections: dict[str, Any] = {}
        with suppress(UserError, OSError):
            self._sections = JsonFile(self._path, _Sections).read().sections
        self._timer = QTimer(self, singleShot=True, interval=SAVE_AFTER_MS)
        self._timer.timeout.connect(self._write)

    def load(self, name: str, kind: type[T]) -> T:
        """Return the section `name` as a `kind`, which must have a default for every field."""
        try:
            return msgspec.convert(self._sections.get(name, {}), kind)
        except msgspec.ValidationError:
            return kind()

    def save(self, name: str, section: msgspec.Struct) -> None:
        plain = msgspec.json.decode(msgspec.json.encode(section))
        if plain != self._sections.get(name):
            self._sections[name] = plain
            self._timer.start()

    def flush(self) -> None:
        """Save now, if a change is waiting for the timer."""
        if self._timer.isActive():
            self._timer.stop()
            self._write()

    def _write(self) -> None:
        path = self._path
        data = readable_json(_Sections(sections=self._sections))

        def write(_memory: object) -> None:
            files.make_private_folder(path.parent)
            files.rewrite_users_file(path, data)

        self._bridge.write(self, write, quiet=True)
