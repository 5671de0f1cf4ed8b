"""Records that state their format. Each kind of record has a version of its own."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from app.core.errors import UserError
from app.core.i18n import _


class Versioned(msgspec.Struct, rename="camel", kw_only=True):
    """The base of every stored record. The default of `format` is the version that this program writes."""

    format: int = 1


T = TypeVar("T", bound=Versioned)
# Changes the JSON of a record in an older format, in place, to the newest format.
Upgrade = Callable[[dict[str, Any]], None]


class NewerFormat(UserError):
    """A file has a format that this version cannot read, and must not change."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(_("{path} was written by a newer Memory Calendar. Update this one.").format(path=path))


@cache
def newest_format(kind: type[Versioned]) -> int:
    """The format in which this program writes records of a kind."""
    # msgspec lists defaults for the last fields only, so the two lists are paired from their ends.
    defaults = dict(zip(reversed(kind.__struct_fields__), reversed(kind.__struct_defaults__), strict=False))
    return int(defaults["format"])


def stated_format(data: bytes | str) -> int:
    """The format of a record of any kind. Raises `ValueError` if the data is damaged."""
    return msgspec.json.decode(data, type=Versioned).format


def decode_versioned(data: bytes | str, kind: type[T], path: Path | str, upgrade: Upgrade | None = None) -> T:
    """Decode JSON as `kind`. Raises `NewerFormat`, which names `path`, or `ValueError` if the data is damaged.

    A kind needs an `upgrade` only if its older formats do not decode to the right values as they are.
    """
    newest = newest_format(kind)
    try:
        if upgrade and stated_format(data) < newest:
            fields = msgspec.json.decode(data)
            upgrade(fields)
            return msgspec.convert(fields | {"format": newest}, kind)
        value = msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError:
        # A newer format may have other fields, which is not damage.
        if stated_format(data) > newest:
            raise NewerFormat(path) from None
        raise
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if value.format > newest:
        raise NewerFormat(path)
    return value


def readable_json(value: object) -> bytes:
    """Indented JSON that ends with a newline."""
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
