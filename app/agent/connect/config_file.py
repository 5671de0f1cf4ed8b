"""Reads one of a host's config files, works out its text with and without our parts, and writes it.

A part is one value that `connect` puts into a file: our entry among the host's MCP servers, or another setting. A part
is due if the file lacks it or has an outdated value.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from app.agent.connect.editor import Editor, ParsedConfig
from app.agent.connect.parts import Part
from app.agent.connect.undo import Correction, Undo
from app.core.errors import UserError
from app.core.i18n import _
from app.core.system import files
from app.core.system.folders import Folders

BOM = "\ufeff"
# A parser's error message is cut to this length.
MAX_CAUSE_CHARS = 120


class Version(NamedTuple):
    """A text for a config file, which is None for no file, and how to undo each part that was added to it."""

    text: str | None
    corrections: dict[str, Correction]


class ConfigFile:
    """One file as it was when it was read.

    Raises `UserError` for a file that cannot be read, or cannot be edited without changing anything else in it.
    """

    def __init__(self, folders: Folders, path: Path, parts: list[Part]) -> None:
        self.path = path
        self._parts = parts
        self._undo = Undo(folders, path)
        with as_user_error(path):
            text = path.read_bytes().decode() if path.exists() else None
        self._bom = BOM if text and text.startswith(BOM) else ""
        self.original = Version(text and text.removeprefix(BOM), self._undo.corrections())

    def find(self, part: Part) -> ParsedConfig:
        with as_user_error(self.path):
            return part.editor.parse(self.original.text or "")

    def connected(self) -> Version:
        """Return the version of the file that has all of our parts.

        If any part is due, all are taken out and put in again, so that they can be undone in reverse order.
        """
        with as_user_error(self.path):
            if not self._due_parts():
                return self.original
            text = self.disconnected().text
            corrections = {}
            for part in self._parts:
                if part.editor.parse(text or "").value is None:
                    text, corrections[part.name] = _add(part.editor, text, part.wanted(self.find(part)))
            return Version(text, corrections)

    def disconnected(self) -> Version:
        text = self.original.text
        with as_user_error(self.path):
            for part in reversed(self._parts):
                correction = self.original.corrections.get(part.name)
                value = part.editor.parse(text or "").value
                if text and part.is_ours(value, was_added=correction is not None):
                    text = _remove(part.editor, text, new_parents=correction.new_parents if correction else 0)
                    if correction:
                        text = correction.original(text)
        return Version(text, {})

    def preview(self) -> str:
        """Return the parts that are due as they would stand in an empty file, so without the real file's secrets."""
        text = ""
        for part in self._due_parts():
            text = part.editor.with_value(text, part.wanted(ParsedConfig(value=None, rest=self.find(part).rest)))
        return text.rstrip()

    def removal_preview(self) -> str:
        """Return, in the same way, what disconnecting removes besides our entry."""
        text = ""
        for part in self._parts:
            value = self.find(part).value
            if part.name and part.is_ours(value, was_added=part.name in self.original.corrections):
                text = part.editor.with_value(text, value)
        return text.rstrip()

    def write(self, version: Version) -> None:
        """Write the text, and save its corrections.

        Old and new corrections are both kept until the text is written, so that an interruption leaves none missing.
        """
        self._undo.save(self._undo.corrections() | version.corrections)
        with as_user_error(self.path):
            self._write_text(version.text)
        self._undo.save(version.corrections)

    def _write_text(self, text: str | None) -> None:
        target = self.path.resolve()  # keeps a symlink
        if text is None:
            target.unlink(missing_ok=True)
            self._undo.remove_folders()
        elif not target.exists():
            self._undo.make_folders()
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(target, text.encode())  # it makes the file private, as hosts keep keys in it
        elif (data := (self._bom + text).encode()) != target.read_bytes():
            files.rewrite_users_file(target, data)

    def _due_parts(self) -> list[Part]:
        due = []
        for part in self._parts:
            found = self.find(part)
            if part.wanted(found) is not found.value:
                due.append(part)
        return due


@contextmanager
def as_user_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())[:MAX_CAUSE_CHARS]
        message = _("{path} cannot be edited ({cause}), and was left as it is. Correct it, then try again.")
        raise UserError(message.format(path=path, cause=cause)) from None


def _add(editor: Editor, original: str | None, value: object) -> tuple[str, Correction]:
    text = original or ""
    new_parents = sum(parent.parse(text).value is None for parent in editor.parents())
    longer = editor.with_value(text, value)
    if editor.parse(longer).value is None:
        raise ValueError(_("its layout is unusual"))
    _check_rest(editor, text, longer)
    after_removal = _remove(editor, longer, new_parents=new_parents)
    return longer, Correction.between(after_removal=after_removal, original=original, new_parents=new_parents)


def _remove(editor: Editor, original: str, *, new_parents: int) -> str:
    """Remove every copy of the value, and those of the parents that came with it which are then empty."""
    text = original
    while editor.parse(text).value is not None:
        shorter = editor.without_value(text)
        if shorter == text:
            raise ValueError(_("its layout is unusual"))
        text = shorter
    for parent in editor.parents()[:new_parents]:
        if parent.parse(text).value in ({}, []):
            text = parent.without_value(text)
    _check_rest(editor, original, text)
    return text


def _check_rest(editor: Editor, text: str, edited_text: str) -> None:
    """Raise `ValueError` if an edit has changed more than the editor's value."""
    if _comparable(editor.parse(text).rest) != _comparable(editor.parse(edited_text).rest):
        raise ValueError(_("its layout is unusual"))


def _comparable(settings: object) -> str:
    """Return the settings as text. They may hold NaN, which does not equal itself when compared as a value."""
    return json.dumps(settings, sort_keys=True, default=str)
