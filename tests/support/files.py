"""Sets up and removes folders: the scratch home, and git repositories."""

import shutil
import subprocess
import sys

WINDOWS_FOLDER_VARIABLES = ("APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")


def use_home(monkeypatch, folder):
    """Point the environment variables that locate the user's folders into `folder`."""
    subfolders = {"HOME": "", "USERPROFILE": ""}
    if sys.platform == "darwin":
        # macOS has one folder for both settings and data, and tests remove one without the other.
        subfolders |= {"XDG_CONFIG_HOME": "config", "XDG_DATA_HOME": "data", "XDG_CACHE_HOME": "cache"}
    if sys.platform == "win32":
        subfolders |= dict.fromkeys(WINDOWS_FOLDER_VARIABLES, "AppData")
    for variable, subfolder in subfolders.items():
        monkeypatch.setenv(variable, str(folder / subfolder))


def remove_folder(path):
    try:
        shutil.rmtree(path)
    except OSError:
        # Just after an index is opened, a thread of tantivy's may put a lock file into the folder being emptied.
        shutil.rmtree(path)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
