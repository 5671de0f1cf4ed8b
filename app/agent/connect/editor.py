"""The interface of the editors of config files. Each syntax has its own."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from app.core.hosts.mcp_config import Keys
from app.core.i18n import _


class ParsedConfig(NamedTuple):
    """A config file's contents as plain values."""

    # The value that the editor is for, or None if the file does not have it.
    value: Any
    # Everything else.
    rest: Any


class Editor(ABC):
    """Adds and removes one value by splicing text, so that every other byte stays as the user wrote it.

    The methods raise `ValueError` for text that the host could not use either.
    """

    # Whether a value that `parse` has returned can be written again without loss.
    parses_exactly = True

    @abstractmethod
    def parse(self, text: str) -> ParsedConfig: ...

    @abstractmethod
    def with_value(self, text: str, value: Any) -> str:
        """Return the text, which must not have the value, with it added."""

    @abstractmethod
    def without_value(self, text: str) -> str:
        """Return the text, which must have the value, with it removed."""

    def parents(self) -> list["Editor"]:
        """Return editors for the tables and lists that `with_value` writes if they are missing, innermost first."""
        return []


def split_value(settings: Any, keys: Keys) -> ParsedConfig:
    """Take a value out of nested tables. A missing table counts as an empty one."""
    value = _table_at(settings, keys[:-1]).pop(keys[-1], None)
    return ParsedConfig(value=value, rest=settings)


def split_item(settings: Any, keys: Keys, item: Any) -> ParsedConfig:
    """Take an item out of a list in nested tables. A missing list counts as an empty one."""
    table = _table_at(settings, keys[:-1])
    items = table.get(keys[-1], [])
    if not isinstance(items, list):
        raise ValueError(_("{name} is not a list").format(name=".".join(keys)))
    others = [other for other in items if not is_item(other, item)]
    table[keys[-1]] = others
    return ParsedConfig(value=item if len(others) < len(items) else None, rest=settings)


def is_item(found: Any, item: Any) -> bool:
    """Return whether `found` is the item. It may have more fields, which a host can add when it saves its settings."""
    if isinstance(found, dict) and isinstance(item, dict):
        return all(found.get(name) == value for name, value in item.items())
    return bool(found == item)


def _table_at(settings: Any, keys: Keys) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise ValueError(_("it is not a table of settings"))
    table = settings
    for key in keys:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(_("{name} is not a table").format(name=key))
    return table
