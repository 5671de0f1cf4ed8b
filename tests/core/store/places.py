"""Where the store keeps its files in the scratch home, for tests that damage or delete them."""

from app.core.store.store import Store
from app.core.system.folders import BRAIN_FOLDER, Folders
from tests.support import remove_folder


def brain_folder(machine, name="main"):
    """Where the brain of a registered workspace belongs."""
    store = Store()
    workspace = store.registry.at(str(machine.workspace(name)))
    assert workspace.id
    return store.placement.brain(workspace).own.path


def pack_file(machine):
    """The file of any one pack in the main workspace's brain."""
    return next(brain_folder(machine).glob("packs/*/*"))


def safety_copies():
    return Store().placement.safety_copies


def contents_of(folder):
    """The content of every file below a folder, by its path from there."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def remove_cache():
    remove_folder(Folders.of_user().cache)


def remove_dsh_logs(machine):
    remove_folder(machine.home / ".dsh")


def temporary_files(machine):
    return list(machine.home.rglob("*.mc-tmp"))


def project_brain_folder(machine, name="main"):
    """The folder inside a workspace, whether or not a brain is there."""
    return machine.home / "work" / name / BRAIN_FOLDER


def remove_config():
    """The files are deleted one by one, because on some systems the config folder is also the data folder."""
    store = Store()
    store.settings_file.path.unlink(missing_ok=True)
    store.registry.file.path.unlink(missing_ok=True)
