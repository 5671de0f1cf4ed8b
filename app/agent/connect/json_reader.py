"""Reads JSON, JSONC and JSON5, and tells where in the text each member of an object or a list stands."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from app.core.hosts.mcp_config import Syntax
from app.core.i18n import _

_SPACE_AND_COMMENTS = re.compile(r"(?> (?: \s+ | //[^\r\n]* | /\*.*?\*/ )* )", re.VERBOSE | re.DOTALL)
_JSON5_STRING = re.compile(
    r"""
      " (?> (?: \\\r\n | \\. | [^"\\\n] )* ) "
    | ' (?> (?: \\\r\n | \\. | [^'\\\n] )* ) '
    """,
    re.VERBOSE | re.DOTALL,
)
_JSON5_ESCAPE = re.compile(
    r"""
      \\u (?P<wide> [0-9a-fA-F]{4} )
    | \\x (?P<narrow> [0-9a-fA-F]{2} )
    | \\  (?P<sign> \r\n | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPED_SIGNS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
# A name without quotes, or a number.
_JSON5_WORD = re.compile(r"[\w$+.-]+")
_CLOSING_BRACKETS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    """A member of an object, or an item of a list."""

    # Empty in a list.
    name: str
    value: Any
    start: int
    value_start: int
    end: int
    # The position of the comma that follows it.
    comma: int | None


class Container(NamedTuple):
    """An object or a list, with the positions of its brackets."""

    opening: int
    closing: int
    members: list[Member]

    def member(self, name: str) -> Member | None:
        """Return the member with this name, or the last one if there are several."""
        return next((member for member in reversed(self.members) if member.name == name), None)


class JsonReader:
    """Reads the values in one text, with their positions. Its methods raise `ValueError` for bad text."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self._text = text
        self._syntax = syntax
        # The position of the top value.
        self.start = self._skip(0)

    def is_empty(self) -> bool:
        return self.start == len(self._text)

    def document(self) -> Any:
        if self._syntax == "json":
            return json.loads(self._text.strip() or "{}")
        if self.is_empty():
            return {}
        value, end = self._value(self.start)
        if self._skip(end) < len(self._text):
            self._fail(self._skip(end))
        return value

    def container(self, opening: int) -> Container:
        text = self._text
        members = []
        position = self._skip(opening + 1)
        closing_bracket = _CLOSING_BRACKETS[text[opening]]
        while not text.startswith(closing_bracket, position):
            name, value_start = self._name(position) if text[opening] == "{" else ("", position)
            value, end = self._value(value_start)
            after = self._skip(end)
            comma = after if text.startswith(",", after) else None
            if comma is None and not text.startswith(closing_bracket, after):
                self._fail(after)
            members.append(Member(name, value, start=position, value_start=value_start, end=end, comma=comma))
            position = after if comma is None else self._skip(comma + 1)
        return Container(opening=opening, closing=position, members=members)

    def _name(self, position: int) -> tuple[str, int]:
        """Return a member's name, and the start of its value."""
        if self._syntax == "json5" and (word := _JSON5_WORD.match(self._text, position)):
            name = word.group()
            end = word.end()
        else:
            name, end = self._value(position)
        colon = self._skip(end)
        if not isinstance(name, str) or not self._text.startswith(":", colon):
            self._fail(colon)
        return name, self._skip(colon + 1)

    def _value(self, position: int) -> tuple[Any, int]:
        """Return a value and its end."""
        text = self._text
        if self._syntax == "json5" and (scalar := self._json5_scalar(position)):
            return scalar
        with suppress(ValueError):
            return _DECODER.raw_decode(text, position)  # much faster, for a part that is plain JSON
        if not text.startswith(("{", "["), position):
            self._fail(position)
        container = self.container(position)
        end = container.closing + 1
        if text[position] == "[":
            return [member.value for member in container.members], end
        return {member.name: member.value for member in container.members}, end

    def _json5_scalar(self, position: int) -> tuple[Any, int] | None:
        if string := _JSON5_STRING.match(self._text, position):
            content = _JSON5_ESCAPE.sub(_unescaped, string.group()[1:-1])
            # A character above U+FFFF is escaped as a surrogate pair. Going through UTF-16 joins the pair.
            return content.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"), string.end()
        if word := _JSON5_WORD.match(self._text, position):
            with suppress(ValueError):
                return int(word.group(), 0), word.end()
            with suppress(ValueError):
                return float(word.group()), word.end()
        return None

    def _skip(self, position: int) -> int:
        match = _SPACE_AND_COMMENTS.match(self._text, position)
        return match.end() if match else position

    def _fail(self, position: int) -> NoReturn:
        line_number = self._text.count("\n", 0, position) + 1
        raise ValueError(_("bad JSON in line {line}").format(line=line_number))


def _unescaped(escape: re.Match[str]) -> str:
    if digits := escape["wide"] or escape["narrow"]:
        return chr(int(digits, 16))
    return _ESCAPED_SIGNS.get(escape["sign"], escape["sign"])
