"""What taking our entry out of a config does not put back by itself: a missing file, a `[]`, a last line's end."""

import hashlib
from pathlib import Path

from msgspec import Struct

from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile, Versioned


class Mend(Struct):
    """Holds only the characters that differ, since configs hold secrets."""

    digest: str
    """Of the text that it applies to."""
    start: int
    end: int
    text: str | None
    """None if there was no file."""


class Mends(Versioned):
    files: dict[str, Mend] = {}


class Undo:
    def __init__(self, folders: Folders, config: Path) -> None:
        self._file = JsonFile(folders.data / "connections.json", Mends)
        self._key = str(config)

    def remember(self, original: str | None, after_removal: str) -> None:
        before = original or ""
        start = _same_length(before, after_removal)
        same_end = _same_length(before[start:][::-1], after_removal[start:][::-1])
        differing = None if original is None else before[start : len(before) - same_end]
        with self._file.edit() as mends:
            mends.files[self._key] = Mend(_digest(after_removal), start, len(after_removal) - same_end, differing)

    def original(self, after_removal: str) -> str | None:
        """The text as it was before connecting, unless it has been edited since."""
        mend = self._file.read().files.get(self._key)
        if not mend or mend.digest != _digest(after_removal):
            return after_removal
        return None if mend.text is None else after_removal[: mend.start] + mend.text + after_removal[mend.end :]


def _same_length(one: str, other: str) -> int:
    """How far the two begin alike."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
