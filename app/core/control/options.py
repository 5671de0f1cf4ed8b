"""Settings by name, for `config` and the settings page. Changing one here also does what it calls for."""

import os
import shutil
from typing import Any, Literal, get_args, get_origin

import msgspec

from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recording.raw_archive import set_raw_archive
from app.core.recording.recorder import Recorder
from app.core.settings import Settings
from app.core.store.workspaces import Workspace, canonical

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


def options(memory: Memory, workspace: Workspace) -> dict[str, Any]:
    """The workspace's own, then the person's."""
    values = {"name": workspace.name, "raw-archive": workspace.raw_archive}
    return values | {key: getattr(holder, name) for key, (holder, name) in _fields(memory.settings).items()}


def parse_option(memory: Memory, workspace: Workspace, key: str, text: str, remove: bool = False) -> Any:
    """The value that typed text means. For a list or a table it adds an entry, unless it is JSON for the whole."""
    current = option(memory, workspace, key)
    if isinstance(current, list | dict) and text.lstrip().startswith(("[]", '["', "{")):
        try:
            return msgspec.json.decode(text)
        except ValueError as error:
            raise _refusal(key, error) from None
    if isinstance(current, list):
        entry = canonical(os.path.abspath(os.path.expanduser(text))) if key in FOLDER_LISTS else text
        if key == "log-folders" and not remove and not os.path.isdir(entry):
            raise UserError(_("{path} does not exist. Check the path.").format(path=text))
        return [other for other in current if other != entry] + [entry] * (not remove)
    if isinstance(current, dict):
        name, _equals, value = text.partition("=")
        return {k: v for k, v in current.items() if k != name} | ({} if remove else {name: value})
    return SPOKEN_BOOLEANS.get(text.strip().lower(), text) if isinstance(current, bool) else text


def option(memory: Memory, workspace: Workspace, key: str) -> Any:
    values = options(memory, workspace)
    if key not in values:
        raise UserError(_("There is no setting {key!r}. `memory-calendar config` lists them.").format(key=key[:60]))
    return values[key]


def set_option(memory: Memory, workspace: Workspace, key: str, value: Any) -> None:
    """`workspace` matters only for `name` and `raw-archive`."""
    option(memory, workspace, key)
    if key == "name":
        with memory.registry.edit(memory.registered(workspace)) as edited:
            edited.title = " ".join(str(value).split())
    elif key == "raw-archive":
        set_raw_archive(memory, workspace, _converted(key, value, bool))
    else:
        with memory.settings_file.edit() as settings:
            holder, name = _fields(settings)[key]
            kind = next(field.type for field in msgspec.structs.fields(holder) if field.name == name)
            setattr(holder, name, _converted(key, value, kind))
        if key in ("brains-in-data-folder", "safety-copy"):
            _rearrange(memory, key)


def _rearrange(memory: Memory, key: str) -> None:
    recorder = Recorder(memory)
    recorder.catch_up(thorough=True)  # every brain and its copy now hold the same
    for workspace in memory.registry.all():
        with memory.writing():
            brain = memory.brain(workspace)
            if key == "safety-copy":
                if brain.copy and not memory.settings.safety_copy and brain.copy.exists():
                    shutil.rmtree(brain.copy.path)
            elif not brain.vanished and workspace.in_data_folder != memory.placement.belongs_in_data_folder(workspace):
                memory.placement.put_back(workspace)
    recorder.catch_up()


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
