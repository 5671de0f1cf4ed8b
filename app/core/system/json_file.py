"""A typed JSON file in the config folder, which several processes and the user's editor may change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system import files
from app.core.system.locks import locked

# The format that this version writes, and the newest that it reads.
FORMAT = 1


class Versioned(msgspec.Struct, rename="camel", kw_only=True):
    """The base of every stored record. It states the format in which the record was written."""

    format: int = FORMAT


T = TypeVar("T", bound=Versioned)


class NewerFormat(UserError):
    """A file has a format that this version cannot read, and must not change."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(_("{path} was written by a newer Memory Calendar. Update this one.").format(path=path))


class DamagedSettings(UserError):
    """A settings file cannot be read. Using defaults instead would unmute workspaces and record excluded ones."""

    def __init__(self, path: Path, cause: object = None) -> None:
        text = _("{path} is damaged ({cause}). Correct it as UTF-8 JSON, or put back a copy.")
        super().__init__(text.format(path=path, cause=cause))
        self.path = str(path)


def decode_versioned(data: bytes | str, kind: type[T], path: Path | str) -> T:
    """Decode JSON as `kind`. Raises `NewerFormat`, which names `path`, or `ValueError` if the data is damaged."""
    try:
        value = msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError:
        # A newer format may have other fields, which is not damage.
        if msgspec.json.decode(data, type=Versioned).format > FORMAT:
            raise NewerFormat(path) from None
        raise
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if value.format > FORMAT:
        raise NewerFormat(path)
    return value


def readable_json(value: object) -> bytes:
    """Indented JSON that ends with a newline."""
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


class JsonFile(Generic[T]):
    """A file that holds one record of the type `kind`. While the file is missing, the record has its defaults."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self.path = path
        self._kind = kind
        self._stamp = ""
        self._value = kind()

    def read(self) -> T:
        """The current content, the same object until the file changes. Change it only through `edit`."""
        stamp = files.stamp(self.path)
        if stamp != self._stamp:
            self._value = self._load()
            self._stamp = stamp
        return self._value

    @contextmanager
    def edit(self) -> Iterator[T]:
        """Lock the file and yield its content. On leaving, the content is saved if it was changed."""
        with locked(self.path.with_suffix(".lock")):
            value = self._load()
            before = msgspec.json.encode(value)
            yield value
            if msgspec.json.encode(value) != before:
                files.rewrite_users_file(self.path, readable_json(value))
                self._stamp = "changed"  # No file has this stamp, so the next `read` loads it again.

    def _load(self) -> T:
        try:
            return decode_versioned(self.path.read_text("utf-8-sig"), self._kind, self.path)
        except FileNotFoundError:
            return self._kind()
        except ValueError as error:
            raise DamagedSettings(self.path, error) from None
