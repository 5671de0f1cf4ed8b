"""The base class of results, and their conversion to the documented JSON."""

import json
from datetime import date, datetime
from typing import Any, ClassVar

from msgspec import Struct


class Result(Struct, rename="camel"):
    """The base of all results. Its fields have camelCase names in the JSON."""

    # Fields for the window and the terminal that the JSON leaves out.
    display_only: ClassVar[tuple[str, ...]] = ()
    # Fields that the JSON leaves out when they are empty.
    optional: ClassVar[tuple[str, ...]] = ()


def as_plain(value: Any) -> Any:
    """`value` as the lists, dictionaries and scalars of the documented JSON."""
    if isinstance(value, Struct):
        return _struct_as_plain(value)
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, date):
        return value.isoformat()
    return value


def _struct_as_plain(struct: Struct) -> dict[str, Any]:
    display_only = getattr(struct, "display_only", ())
    optional = getattr(struct, "optional", ())
    plain = {}
    for name, json_key in zip(struct.__struct_fields__, struct.__struct_encode_fields__, strict=True):
        if name in display_only:
            continue
        value = getattr(struct, name)
        if value or name not in optional:
            plain[json_key] = as_plain(value)
    return plain


def as_json(value: Any) -> str:
    """`value` as the documented JSON, on one line."""
    return json.dumps(as_plain(value), ensure_ascii=False, separators=(",", ":"))
