"""Where the store keeps its files in the scratch home, for tests that damage or delete them."""

from app.core.store.store import Store
from app.core.system.folders import BRAIN_FOLDER, Folders
from tests.support import remove_folder


def brain_folder(machine):
    return machine.workspace() / BRAIN_FOLDER


def pack_file(machine):
    """The file of any one pack in the main workspace's brain."""
    return next(brain_folder(machine).glob("packs/*/*"))


def safety_copies():
    return Store().placement.safety_copies


def remove_cache():
    remove_folder(Folders.of_user().cache)


def remove_dsh_logs(machine):
    remove_folder(machine.home / ".dsh")


def temporary_files(machine):
    return list(machine.home.rglob("*.mc-tmp"))
