"""Restores a config's exact text after disconnecting.

Removing our entry does not undo everything that adding it did: the file may not have existed, or may have had a `[]`
or no final line break. So the remaining difference is saved when connecting.
"""

import hashlib
from pathlib import Path

from msgspec import Struct

from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile
from app.core.system.versioned import Versioned


class Correction(Struct):
    """Replaces one part of a text. It holds only the characters that differ, because configs hold secrets."""

    # The digest of the text that it applies to.
    digest: str
    start: int
    end: int
    # None if there was no file.
    text: str | None


class Corrections(Versioned):
    # By the config's path.
    files: dict[str, Correction] = {}


class Undo:
    def __init__(self, folders: Folders, config_path: Path) -> None:
        self._file = JsonFile(folders.data / "connections.json", Corrections)
        self._key = str(config_path)

    def remember(self, *, original: str | None, after_removal: str) -> None:
        """Save how to get from the text that removing our entry leaves to the original, which is None for no file."""
        original_text = original or ""
        start = _common_prefix_length(original_text, after_removal)
        suffix_length = _common_suffix_length(original_text[start:], after_removal[start:])
        replacement = None if original is None else original[start : len(original) - suffix_length]
        end = len(after_removal) - suffix_length
        with self._file.edit() as corrections:
            corrections.files[self._key] = Correction(_digest(after_removal), start=start, end=end, text=replacement)

    def original(self, after_removal: str) -> str | None:
        """Return the text from before connecting, or None for no file. A text edited since is returned as it is."""
        correction = self._file.read().files.get(self._key)
        if not correction or correction.digest != _digest(after_removal):
            return after_removal
        if correction.text is None:
            return None
        return after_removal[: correction.start] + correction.text + after_removal[correction.end :]


def _common_prefix_length(one: str, other: str) -> int:
    for index, (character, other_character) in enumerate(zip(one, other, strict=False)):
        if character != other_character:
            return index
    return min(len(one), len(other))


def _common_suffix_length(one: str, other: str) -> int:
    return _common_prefix_length(one[::-1], other[::-1])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
