import os

import pytest

from app.core import i18n
from app.core.hosts import HOSTS
from tests.support import Machine, use_home

os.environ["QT_QPA_PLATFORM"] = "offscreen"
HOST_VARIABLES = {name for host in HOSTS.values() for name in host.variable_names()}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home folder for every test, with a space and Chinese in its path."""
    folder = tmp_path.resolve() / "家 home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "DSH_", "CLAUDE", "CODEX", "LC_", "LANGUAGE", "MLAT_")) or name in HOST_VARIABLES:
            monkeypatch.delenv(name)
    use_home(monkeypatch, folder)
    monkeypatch.setenv("LANG", "C.UTF-8")
    return folder


@pytest.fixture
def machine(home):
    return Machine(home)


@pytest.fixture
def brains_in_projects(machine):
    machine.keep_brains_in_projects()


@pytest.fixture(params=["data", "project"])
def brain_place(request, machine):
    """Runs a test twice: with brains in the data folder, and with brains inside their projects."""
    if request.param == "project":
        machine.keep_brains_in_projects()
    return request.param


@pytest.fixture(autouse=True)
def english():
    """The language is the one piece of process-wide state."""
    i18n.use_language("en")
