"""A typed JSON file in the config folder, which several processes and the user's editor may change."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system import files
from app.core.system.locks import locked
from app.core.system.versioned import Upgrade, Versioned, decode_versioned, readable_json, stated_format

T = TypeVar("T", bound=Versioned)


class DamagedSettings(UserError):
    """A settings file cannot be read. Using defaults instead would unmute workspaces and record excluded ones."""

    def __init__(self, path: Path, cause: object = None) -> None:
        text = _("{path} is damaged ({cause}). Correct it as UTF-8 JSON, or put back a copy.")
        super().__init__(text.format(path=path, cause=cause))
        self.path = str(path)


class Spare(NamedTuple, Generic[T]):
    """A second file, which is read in place of the first if that is lost."""

    path: Path
    # Gives the part of the record that must outlive such a loss.
    part: Callable[[T], T]
    # Merges the spare's record with the first file's, in that order. It is used if the first file has an older format,
    # as when an older release has written it anew after a loss.
    merge: Callable[[T, T], T] | None = None


class _Loaded(NamedTuple, Generic[T]):
    value: T
    # It was upgraded from an older format.
    is_outdated: bool


class JsonFile(Generic[T]):
    """A file that holds one record of the type `kind`. While the file is missing, the record has its defaults."""

    def __init__(
        self, path: Path, kind: type[T], upgrade: Upgrade | None = None, spare: Spare[T] | None = None
    ) -> None:
        self.path = path
        self._kind = kind
        self._upgrade = upgrade
        self._spare = spare
        self._stamp = ""
        self._value = kind()
        # The file is lost or in an older format, so the next `edit` saves it even if nothing changes.
        self._needs_rewrite = False
        # The content that the spare was last compared with.
        self._spared: T | None = None
        self._is_pretending = False

    def read(self) -> T:
        """The current content, the same object until the file changes. Change it only through `edit`."""
        if self._is_pretending:
            return self._value
        stamp = files.stamp(self.path)
        if not stamp and self._spare:
            stamp = files.stamp(self._spare.path)
        if stamp != self._stamp:
            self._value = self._load()
            self._stamp = stamp
        return self._value

    @contextmanager
    def edit(self) -> Iterator[T]:
        """Lock the file and yield its content. On leaving, the content is saved if it was changed."""
        if self._is_pretending:
            self._value = copy.deepcopy(self._value)
            yield self._value
            return
        with locked(self.path.with_suffix(".lock")):
            value = self._load()
            before = b"" if self._needs_rewrite else msgspec.json.encode(value)
            yield value
            self._write_spare(value)
            if msgspec.json.encode(value) != before:
                files.rewrite_users_file(self.path, readable_json(value))
                self._stamp = "changed"  # No file has this stamp, so the next `read` loads it again.

    @contextmanager
    def pretending(self) -> Iterator[None]:
        """Keep all edits in memory, and drop them on leaving."""
        self.read()
        self._is_pretending = True
        try:
            yield
        finally:
            self._is_pretending = False
            self._stamp = "changed"

    def update_spare(self) -> None:
        """Bring the spare in line with a file that was edited by hand, or write a lost file again from the spare."""
        value = self.read()
        if value is self._spared:
            return
        if self._needs_rewrite and not self.path.exists():
            with self.edit():
                pass
        elif self._spare_differs(value):
            with locked(self.path.with_suffix(".lock")):
                self._write_spare(self._load())
        self._spared = value

    def _spare_differs(self, value: T) -> bool:
        if not self._spare:
            return False
        part = self._spare.part(value)
        try:
            return self._spare.path.read_bytes() != readable_json(part)
        except FileNotFoundError:
            return part != self._kind()

    def _write_spare(self, value: T) -> None:
        if self._spare and self._spare_differs(value):
            files.make_private_folder(self._spare.path.parent)
            files.write_atomically(self._spare.path, readable_json(self._spare.part(value)))

    def _load(self) -> T:
        loaded = self._decode(self.path)
        if loaded and not loaded.is_outdated:
            self._needs_rewrite = False
            return loaded.value
        spare = self._decode(self._spare.path) if self._spare else None
        self._needs_rewrite = bool(loaded or spare)
        if not loaded:
            return spare.value if spare else self._kind()
        if spare and self._spare and self._spare.merge:
            return self._spare.merge(spare.value, loaded.value)
        return loaded.value

    def _decode(self, path: Path) -> _Loaded[T] | None:
        """The record in a file, or None if there is no such file."""
        try:
            text = path.read_text("utf-8-sig")
            value = decode_versioned(text, self._kind, path, self._upgrade)
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise DamagedSettings(path, error) from None
        return _Loaded(value, is_outdated=bool(self._upgrade) and stated_format(text) < value.format)
