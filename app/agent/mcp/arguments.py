"""Each tool's arguments: their schema, and reading them as models really send them."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from app.core import limits
from app.core.clock import Granularity
from app.core.errors import UserError
from app.core.records import Role
from app.core.search_options import Order, Part

Intensity = Annotated[int, Meta(ge=1, le=3)]
Query = Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
# How much of a validation error is passed on. The error may quote a long value that the model sent.
MAX_ERROR_CHARS = 200


class Arguments(Struct, rename="camel", forbid_unknown_fields=True):
    """The arguments of one tool. A default of 0 or "" stands for an argument that was left out."""


class Search(Arguments):
    """The arguments of `memory_search`."""

    query: Query = ""
    also: Annotated[list[str], Meta(max_length=limits.OTHER_WORDINGS)] = []
    intensity: Intensity = 0
    deep: bool = False
    first: str = field(default="", name="from")
    last: str = field(default="", name="to")
    limit: Annotated[int, Meta(ge=1, le=20)] = 0
    host: str = ""
    role: Role | UnsetType = UNSET
    part: Part | UnsetType = field(default=UNSET, name="in")
    file: str = ""
    sort: Order = "best"
    cursor: str = ""


class Timeline(Arguments):
    """The arguments of `memory_timeline`."""

    first: str = field(default="", name="from")
    last: str = field(default="", name="to")
    granularity: Granularity = "day"
    cursor: str = ""


class Report(Arguments):
    """The arguments of `memory_report`."""

    first: str = field(default="", name="from")
    last: str = field(default="", name="to")
    cursor: str = ""


class Read(Arguments):
    """The arguments of `memory_read`."""

    package_id: str
    cursor: str = ""
    intensity: Intensity = 2
    chars: Annotated[int, Meta(ge=1, le=20_000)] = 0
    work: bool = False


class Expand(Arguments):
    """The arguments of `memory_expand`."""

    package_id: str
    cursor: str = ""
    max_events: Annotated[int, Meta(ge=1, le=1000)] = 0
    max_chars: Annotated[int, Meta(ge=1, le=50_000)] = 0


class Pin(Arguments):
    """The arguments of `memory_pin`."""

    text: str
    tags: list[str] = []


class Pins(Arguments):
    """The arguments of `memory_pins`."""

    query: Query = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 0
    cursor: str = ""


class Unpin(Arguments):
    """The arguments of `memory_unpin`."""

    id: str


class Checkpoint(Arguments):
    """The arguments of `memory_checkpoint`."""


class Sediment(Arguments):
    """The arguments of `memory_sediment`."""

    content: Annotated[str, Meta(max_length=limits.NOTE_CHARS)]
    type: Literal["rule", "lesson", "knowledge", "tool", "decision", "summary"] = "knowledge"
    title: Annotated[str, Meta(max_length=200)] = ""
    priority: Literal["P0", "P1", "P2"] | UnsetType = UNSET


class Use(Arguments):
    """The arguments of `memory_use`."""

    id: str


A = TypeVar("A", bound=Arguments)


def schema(kind: type[Arguments]) -> dict[str, Any]:
    """Return a tool's JSON schema, without the defaults, titles and docstrings that would lengthen every request."""
    generated: dict[str, Any] = msgspec.json.schema(kind)["$defs"][kind.__name__]
    for rules in generated["properties"].values():
        rules.pop("default", None)
        if "enum" in rules:
            rules["type"] = "string"  # Some providers reject a property without a type.
    result = {"type": generated["type"], "properties": generated["properties"]}
    if generated["required"]:
        result["required"] = generated["required"]
    return result


def parse(tool: str, kind: type[A], sent: dict[str, Any]) -> A:
    """Return the arguments that a model sent. If they do not fit, raises a `UserError` that says what does."""
    given = {name: _normalized(name, value) for name, value in sent.items() if value not in (None, "")}
    takes_package_id = "packageId" in kind.__struct_encode_fields__
    if takes_package_id and "id" in given and "packageId" not in given:
        given["packageId"] = given.pop("id")  # A hit on a pin or a note has an `id` in place of a `packageId`.
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        reason = str(error)[:MAX_ERROR_CHARS]
        raise UserError(f"{reason}. Call again. {tool} takes {_usage(kind)}.") from None


def _normalized(name: str, value: Any) -> Any:
    """Correct the slips that models often make: a number for a string, a string for a list, or the wrong case."""
    if name in ("query", "cursor", "from", "to") and type(value) is int:  # `isinstance` would also take a bool.
        return str(value)
    if not isinstance(value, str):
        return value
    if name in ("tags", "also"):
        return _parse_list(value)
    if name == "priority":
        return value.upper()
    if name in ("granularity", "type", "host", "role", "in", "sort"):
        return value.lower()
    return value


def _parse_list(text: str) -> list[str]:
    """Read the text as a JSON list of strings, or else as a single one."""
    try:
        return msgspec.json.decode(text, type=list[str])
    except ValueError:
        return [text]


def _usage(kind: type[Arguments]) -> str:
    """Describe a tool's arguments in one line, such as "text (string, required), tags (array)"."""
    tool_schema = schema(kind)
    required = tool_schema.get("required", [])
    parts = []
    for name, rules in tool_schema["properties"].items():
        description = _describe_values(rules)
        if name in required:
            description += ", required"
        parts.append(f"{name} ({description})")
    return ", ".join(parts) or "no arguments"


def _describe_values(rules: dict[str, Any]) -> str:
    """Describe the values that a property's schema allows, such as "integer 1-20"."""
    description: str = "|".join(rules["enum"]) if "enum" in rules else rules["type"]
    if "maximum" in rules:
        description += f" {rules['minimum']}-{rules['maximum']}"
    if "maxItems" in rules:
        description += f" of at most {rules['maxItems']}"
    if "maxLength" in rules:
        description += f" of at most {rules['maxLength']} characters"
    return description
