"""Installs the real model for search by meaning, as a user would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from app.core.recall.meaning import model
from app.core.system.folders import Folders
from tests.support.files import use_home

# The ordinary Hugging Face cache. It is found on import, before any test has moved the home folder.
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_HUB_HOME = Path(os.environ.get("HF_HOME") or _USER_CACHE / "huggingface")
HUB_CACHE = Path(os.environ.get("HF_HUB_CACHE") or _HUB_HOME / "hub")
# Where that cache has the publisher's files, once `install_once` has run.
SNAPSHOT = HUB_CACHE / f"models--{model.REPOSITORY.replace('/', '--')}" / "snapshots" / model.COMMIT


def install_once(run_folder):
    """Return the installed model's folder. All processes of a test run share `run_folder`."""
    with pytest.MonkeyPatch.context() as monkeypatch, FileLock(run_folder / "model.lock"):
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
            monkeypatch.delenv(name, raising=False)
        home = run_folder / "model-home"
        home.mkdir(exist_ok=True)
        use_home(monkeypatch, home)
        monkeypatch.setenv("HF_HUB_CACHE", str(HUB_CACHE))
        monkeypatch.setenv("LC_ALL", "C.UTF-8")
        folder = Folders.of_user().model
        if not folder.exists():
            _install()
    return folder


def _install():
    command = [sys.executable, "-m", "app", "meaning", "install", "--yes"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8")
    if "could not be downloaded" in finished.stderr and not os.environ.get("MEMORY_CALENDAR_NEEDS_MODEL"):
        pytest.skip("the model hub cannot be reached")
    assert finished.returncode == 0, finished.stderr
