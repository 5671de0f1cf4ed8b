"""Remembers what connecting has added to a config, and restores its exact text after disconnecting.

Removing a value does not undo everything that adding it did: the file may not have existed, or may have had a `[]`
or no final line break. So the remaining difference is saved when connecting, for each added value (a `Part`).
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct

from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile
from app.core.system.versioned import Versioned


class Correction(Struct):
    """Replaces one piece of a text. It holds only the characters that differ, because configs hold secrets."""

    # The digest of the text that it applies to.
    digest: str
    start: int
    end: int
    # None if there was no file.
    text: str | None
    # How many of the tables and lists around the value were added with it.
    new_parents: int = 0

    @classmethod
    def between(cls, *, after_removal: str, original: str | None, new_parents: int) -> Self:
        """Return the correction that turns `after_removal` into `original`, which is None if there was no file."""
        original_text = original or ""
        start = _common_prefix_length(original_text, after_removal)
        suffix_length = _common_suffix_length(original_text[start:], after_removal[start:])
        replacement = None if original is None else original[start : len(original) - suffix_length]
        end = len(after_removal) - suffix_length
        return cls(_digest(after_removal), start=start, end=end, text=replacement, new_parents=new_parents)

    def original(self, after_removal: str) -> str | None:
        """Return the text from before the part was added. A text edited since is returned as it is."""
        if self.digest != _digest(after_removal):
            return after_removal
        if self.text is None:
            return None
        return after_removal[: self.start] + self.text + after_removal[self.end :]


class Corrections(Versioned):
    # For our entries, by the config's path.
    files: dict[str, Correction] = {}
    # For what was added outside them, by the config's path and then the part's name.
    additions: dict[str, dict[str, Correction]] = {}
    # The folders that were made for a new config.
    folders: list[str] = []


class Undo:
    def __init__(self, folders: Folders, config_path: Path) -> None:
        self._file = JsonFile(folders.data / "connections.json", Corrections)
        self._path = config_path

    def corrections(self) -> dict[str, Correction]:
        """Return a correction for each part that was added, by the part's name. Our server's entry has the name ""."""
        saved = self._file.read()
        of_entry = saved.files.get(str(self._path))
        return saved.additions.get(str(self._path), {}) | ({"": of_entry} if of_entry else {})

    def save(self, corrections: dict[str, Correction]) -> None:
        if corrections == self.corrections():
            return
        key = str(self._path)
        with self._file.edit() as saved:
            saved.files.pop(key, None)
            saved.additions.pop(key, None)
            for name, correction in corrections.items():
                if name:
                    saved.additions.setdefault(key, {})[name] = correction
                else:
                    saved.files[key] = correction

    def make_folders(self) -> None:
        """Make the missing folders around the config."""
        missing = [str(folder) for folder in self._path.parents if not os.path.lexists(folder)]
        if missing:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._file.edit() as saved:
                saved.folders = sorted({*saved.folders, *missing})

    def remove_folders(self) -> None:
        """Remove the empty folders that were made for the config. They would make the host look installed."""
        for folder in self._path.parents:
            if str(folder) in self._file.read().folders:
                with suppress(OSError):
                    folder.rmdir()
                    with self._file.edit() as saved:
                        saved.folders = [other for other in saved.folders if other != str(folder)]


def _common_prefix_length(one: str, other: str) -> int:
    for index, (character, other_character) in enumerate(zip(one, other, strict=False)):
        if character != other_character:
            return index
    return min(len(one), len(other))


def _common_suffix_length(one: str, other: str) -> int:
    return _common_prefix_length(one[::-1], other[::-1])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
