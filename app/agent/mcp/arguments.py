"""Each tool's arguments: their schema, and reading them as models really send them."""

from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from app.core import limits
from app.core.clock import Granularity
from app.core.errors import UserError

Intensity = Annotated[int, Meta(ge=1, le=3)]
Query = Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
QUOTED_CHARS = 200


class Arguments(Struct, rename="camel", forbid_unknown_fields=True):
    """A default of 0 or "" stands for an argument that was left out."""


class Search(Arguments):
    query: Query
    intensity: Intensity = 0
    deep: bool = False
    first: str = field(default="", name="from")
    last: str = field(default="", name="to")
    limit: Annotated[int, Meta(ge=1, le=20)] = 0


class Timeline(Arguments):
    first: str = field(default="", name="from")
    last: str = field(default="", name="to")
    granularity: Granularity = "day"
    cursor: str = ""


class Read(Arguments):
    package_id: str
    cursor: str = ""
    intensity: Intensity = 2
    chars: Annotated[int, Meta(ge=1, le=20_000)] = 0


class Expand(Arguments):
    package_id: str
    cursor: str = ""
    max_events: Annotated[int, Meta(ge=1, le=1000)] = 0
    max_chars: Annotated[int, Meta(ge=1, le=50_000)] = 0


class Pin(Arguments):
    text: str
    tags: list[str] = []


class Pins(Arguments):
    query: Query = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 0
    cursor: str = ""


class Unpin(Arguments):
    id: str


class Checkpoint(Arguments):
    pass


class Sediment(Arguments):
    content: Annotated[str, Meta(max_length=limits.NOTE_CHARS)]
    type: Literal["rule", "lesson", "knowledge", "tool", "decision", "summary"] = "knowledge"
    title: Annotated[str, Meta(max_length=200)] = ""
    priority: Literal["P0", "P1", "P2"] | UnsetType = UNSET


class Use(Arguments):
    id: str


A = TypeVar("A", bound=Arguments)


def schema(kind: type[Arguments]) -> dict[str, Any]:
    described: dict[str, Any] = msgspec.json.schema(kind)["$defs"][kind.__name__]
    for rules in described["properties"].values():
        rules.pop("default", None)
        if "enum" in rules:
            rules["type"] = "string"  # some providers reject a schema without one
    return {key: described[key] for key in ("type", "properties", "required") if described[key] != []}


def parse(tool: str, kind: type[A], sent: dict[str, Any]) -> A:
    given = {name: _as_meant(name, value) for name, value in sent.items() if value is not None and value != ""}
    if "id" in given and "packageId" in kind.__struct_encode_fields__ and "packageId" not in given:
        given["packageId"] = given.pop("id")  # a hit on a pin or a note calls it that
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{str(error)[:QUOTED_CHARS]}. Call again. {tool} takes {_usage(kind)}.") from None


def _as_meant(name: str, value: Any) -> Any:
    if name == "tags" and isinstance(value, str):
        with suppress(ValueError):
            return msgspec.json.decode(value, type=list[str])
        return [value]
    if name in ("query", "cursor", "from", "to") and type(value) is int:
        return str(value)
    if name in ("granularity", "type", "priority") and isinstance(value, str):
        return value.upper() if name == "priority" else value.lower()
    return value


def _usage(kind: type[Arguments]) -> str:
    described = schema(kind)
    parts = []
    for name, rules in described["properties"].items():
        what = "|".join(rules.get("enum", [rules["type"]]))
        if "maximum" in rules:
            what += f" {rules['minimum']}-{rules['maximum']}"
        if "maxLength" in rules:
            what += f" of at most {rules['maxLength']} characters"
        parts.append(f"{name} ({what}{', required' if name in described.get('required', ()) else ''})")
    return ", ".join(parts) or "no arguments"
