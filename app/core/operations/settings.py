"""Settings by name, for `config` and the settings page. A change also takes effect here, as by moving brains."""

import os
import shutil
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.brains import note_newly_visible_logs
from app.core.operations.memory import Memory
from app.core.operations.placing import move_all_brains
from app.core.recording.raw_archive import set_raw_archive
from app.core.settings import Settings
from app.core.store.store import Store
from app.core.store.workspaces import typed_path

# The settings that each workspace has for itself. All others are the person's.
WORKSPACE_KEYS = ("name", "raw-archive")
# The settings that are lists of folders.
FOLDER_LIST_KEYS = ("log-folders", "skipped")
# The settings that keep folders out of recording.
LEFT_OUT_KEYS = ("exclude", "skipped")
# How typed text starts when it is JSON for a whole list or table, and not one entry.
JSON_OPENINGS = ("[]", '["', "{")
BOOLEAN_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


class _Field(NamedTuple):
    """Where a setting is kept: in the attribute `name` of `owner`."""

    owner: msgspec.Struct
    name: str

    def declared_type(self) -> Any:
        return next(field.type for field in msgspec.structs.fields(self.owner) if field.name == self.name)


def options(memory: Memory, scope: Scope) -> dict[str, Any]:
    """Return every setting by name: the workspace's own, if the scope is one workspace, and then the person's."""
    workspace = scope.workspace(memory.store)
    values: dict[str, Any] = {}
    if workspace:
        values = {"name": workspace.name, "raw-archive": workspace.raw_archive}
    for key, field in _fields(memory.settings).items():
        values[key] = getattr(field.owner, field.name)
    return values


def option(memory: Memory, scope: Scope, key: str) -> Any:
    """Return one setting. Raises `UserError` if there is none of that name."""
    # Only a workspace's own settings need the logs. An exclusion must be in place before any log is read.
    if key in WORKSPACE_KEYS:
        memory.access(scope)
    elif key in LEFT_OUT_KEYS:
        memory.store.locator.tracker.check_all()  # The lists follow folders that have moved.
    values = options(memory, scope)
    if key not in values:
        raise UserError(_("There is no setting {key!r}. `memory-calendar config` lists them.").format(key=key[:60]))
    return values[key]


def set_option(memory: Memory, scope: Scope, key: str, value: Any) -> None:
    """Change a setting, and put the change into effect. The scope matters only for the `WORKSPACE_KEYS`."""
    store = memory.store
    option(memory, scope, key)  # This refuses an unknown key.
    if key == "name":
        registered = store.placement.ensure_registered(scope.access(memory).own)
        with store.registry.edit(registered) as workspace:
            workspace.title = " ".join(str(value).split())
    elif key == "raw-archive":
        set_raw_archive(store, scope.access(memory).own, _converted(key, value, bool))
    else:
        _set_own_option(memory, key, value)


def edit_option(memory: Memory, scope: Scope, key: str, text: str, remove: bool = False) -> None:
    """Change a setting to what a person typed. With `remove`, take that entry out of a list or a table."""
    current = option(memory, scope, key)
    set_option(memory, scope, key, _typed_value(key, current, text, remove=remove))


def change_settings(memory: Memory, **values: Any) -> None:
    """Set fields of `Settings` that need no checking and no further action, such as the theme."""
    with memory.store.settings_file.edit() as settings:
        for name, value in values.items():
            setattr(settings, name, value)


def _set_own_option(memory: Memory, key: str, value: Any) -> None:
    """Change a setting that applies to all workspaces, and put the change into effect."""
    store = memory.store
    with store.locator.left_out.editing() as settings:
        field = _fields(settings)[key]
        setattr(field.owner, field.name, _converted(key, value, field.declared_type()))
    if key == "brains-in-data-folder":
        move_all_brains(memory)
    elif key in LEFT_OUT_KEYS:
        store.locator.tracker.check_left_out()
    elif key in ("log-folders", "hosts"):
        note_newly_visible_logs(memory)
    elif key == "safety-copy":
        # A thorough catch-up first makes each brain and its copy hold the same.
        memory.maintain(lambda: _delete_copies_if_turned_off(store))


def _delete_copies_if_turned_off(store: Store) -> None:
    for workspace in store.registry.all():
        with store.writing():
            copy = store.placement.brain(workspace).copy
            if copy and not store.settings.safety_copy and copy.exists():
                shutil.rmtree(copy.path)


def _typed_value(key: str, current: Any, text: str, *, remove: bool) -> Any:
    """Return the value that typed text means. For a list or a table it is one entry, unless it is JSON for all."""
    if isinstance(current, list | dict) and text.lstrip().startswith(JSON_OPENINGS):
        try:
            return msgspec.json.decode(text)
        except ValueError as error:
            raise _refusal(key, error) from None
    if isinstance(current, list):
        return _edited_list(key, current, text, remove=remove)
    if isinstance(current, dict):
        return _edited_table(current, text, remove=remove)
    if isinstance(current, bool):
        return BOOLEAN_WORDS.get(text.strip().lower(), text)
    return text


def _edited_list(key: str, current: list[str], text: str, *, remove: bool) -> list[str]:
    """Return the list with the typed entry at its end, or without that entry."""
    entry = typed_path(text) if key in FOLDER_LIST_KEYS else text
    others = [other for other in current if other != entry]
    if remove:
        return others
    if key == "log-folders" and not os.path.isdir(entry):
        raise UserError(_("{path} does not exist. Check the path.").format(path=text))
    return [*others, entry]


def _edited_table(current: dict[str, Any], text: str, *, remove: bool) -> dict[str, Any]:
    """Return the table with the entry that is typed as "name=value", or without the entry of that name."""
    name, _equals, value = text.partition("=")
    table = dict(current)
    table.pop(name, None)
    if not remove:
        table[name] = value
    return table


def _fields(settings: Settings) -> dict[str, _Field]:
    """Return the person's settings by key, such as "safety-copy" or "tree.decay-p1"."""
    owners: dict[str, msgspec.Struct] = {"": settings, "tree.": settings.tree}
    fields = {}
    for prefix, owner in owners.items():
        for name in owner.__struct_fields__:
            if name not in ("format", "tree"):
                key = prefix + name.replace("_", "-")
                fields[key] = _Field(owner, name)
    return fields


def _converted(key: str, value: Any, declared_type: Any) -> Any:
    """Return the value as the setting's type. Raises `UserError` if it does not fit."""
    try:
        return msgspec.convert(value, declared_type, strict=False)
    except msgspec.ValidationError as error:
        if get_origin(declared_type) is Literal:
            choices = " | ".join(get_args(declared_type))
            raise _refusal(key, choices) from None
        raise _refusal(key, error) from None


def _refusal(key: str, cause: object) -> UserError:
    return UserError(_("That value does not fit {key}: {cause}. Nothing was changed.").format(key=key, cause=cause))
