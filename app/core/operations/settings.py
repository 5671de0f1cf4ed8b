"""Settings by name, for `config` and the settings page. Changing one here also does what it calls for."""

import os
import shutil
from typing import Any, Literal, get_args, get_origin

import msgspec

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.recording.raw_archive import set_raw_archive
from app.core.settings import Settings
from app.core.store.store import Store
from app.core.store.workspaces import typed_path

WORKSPACE_KEYS = ("name", "raw-archive")
FOLDER_LISTS = ("log-folders", "skipped")
SPOKEN_BOOLEANS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def options(memory: Memory, scope: Scope) -> dict[str, Any]:
    """Every setting by name: the workspace's own, if the scope is one workspace, and then the person's."""
    workspace = scope.workspace(memory.store)
    values: dict[str, Any] = {}
    if workspace:
        values = {"name": workspace.name, "raw-archive": workspace.raw_archive}
    for key, (holder, name) in _fields(memory.settings).items():
        values[key] = getattr(holder, name)
    return values


def option(memory: Memory, scope: Scope, key: str) -> Any:
    # Only a workspace's own settings need the logs. An exclusion must be in place before any log is read.
    if key in WORKSPACE_KEYS:
        memory.access(scope)
    values = options(memory, scope)
    if key not in values:
        raise UserError(_("There is no setting {key!r}. `memory-calendar config` lists them.").format(key=key[:60]))
    return values[key]


def set_option(memory: Memory, scope: Scope, key: str, value: Any) -> None:
    """Change a setting, and do what the change calls for. The scope matters only for the `WORKSPACE_KEYS`."""
    store = memory.store
    option(memory, scope, key)  # refuses an unknown key
    if key == "name":
        with store.registry.edit(store.placement.registered(scope.access(memory).own)) as workspace:
            workspace.title = " ".join(str(value).split())
    elif key == "raw-archive":
        set_raw_archive(store, scope.access(memory).own, _converted(key, value, bool))
    else:
        with store.settings_file.edit() as settings:
            holder, name = _fields(settings)[key]
            kind = next(field.type for field in msgspec.structs.fields(holder) if field.name == name)
            setattr(holder, name, _converted(key, value, kind))
        if key in ("brains-in-data-folder", "safety-copy"):
            memory.maintain(lambda: _rearrange(store, key))
            memory.catch_up()


def edit_option(memory: Memory, scope: Scope, key: str, text: str, remove: bool = False) -> None:
    """Change a setting to what a person typed. With `remove`, take that entry out of a list or a table."""
    set_option(memory, scope, key, _parse(option(memory, scope, key), key, text, remove))


def change_settings(memory: Memory, **values: Any) -> None:
    """Set fields of `Settings` that need no checking and call for nothing else, such as the theme."""
    with memory.store.settings_file.edit() as settings:
        for name, value in values.items():
            setattr(settings, name, value)


def _rearrange(store: Store, key: str) -> None:
    """Move brains, or delete their safety copies. Call it only when every brain and its copy hold the same."""
    for workspace in store.registry.all():
        with store.writing():
            brain = store.placement.brain(workspace)
            if key == "safety-copy":
                if brain.copy and not store.settings.safety_copy and brain.copy.exists():
                    shutil.rmtree(brain.copy.path)
            elif not brain.vanished and workspace.in_data_folder != store.placement.belongs_in_data_folder(workspace):
                store.placement.put_back(workspace)


def _parse(current: Any, key: str, text: str, remove: bool) -> Any:
    """The value that typed text means. For a list or a table it adds an entry, unless it is JSON for the whole."""
    if isinstance(current, list | dict) and text.lstrip().startswith(("[]", '["', "{")):
        try:
            return msgspec.json.decode(text)
        except ValueError as error:
            raise _refusal(key, error) from None
    if isinstance(current, list):
        entry = typed_path(text) if key in FOLDER_LISTS else text
        if key == "log-folders" and not remove and not os.path.isdir(entry):
            raise UserError(_("{path} does not exist. Check the path.").format(path=text))
        return [other for other in current if other != entry] + [entry] * (not remove)
    if isinstance(current, dict):
        name, _equals, value = text.partition("=")
        return {k: v for k, v in current.items() if k != name} | ({} if remove else {name: value})
    return SPOKEN_BOOLEANS.get(text.strip().lower(), text) if isinstance(current, bool) else text


def _fields(settings: Settings) -> dict[str, tuple[msgspec.Struct, str]]:
    holders: dict[str, msgspec.Struct] = {"": settings, "tree.": settings.tree}
    return {
        prefix + name.replace("_", "-"): (holder, name)
        for prefix, holder in holders.items()
        for name in holder.__struct_fields__
        if name not in ("format", "tree")
    }


def _converted(key: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        choices = " | ".join(get_args(kind)) if get_origin(kind) is Literal else ""
        raise _refusal(key, choices or error) from None


def _refusal(key: str, error: object) -> UserError:
    return UserError(_("That value does not fit {key}: {cause}. Nothing was changed.").format(key=key, cause=error))
