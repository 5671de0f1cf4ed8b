"""Fixtures for every test: a scratch home, a clock, and a machine that has both."""

import os
import shutil
from pathlib import Path

import pytest

from app.core import i18n
from app.core.clock import Clock
from app.core.hosts import HOSTS
from app.core.recall.meaning import background
from tests.support import FIXED_CLOCK, Machine, models, use_home

os.environ["QT_QPA_PLATFORM"] = "offscreen"
HOST_VARIABLES = {name for host in HOSTS.values() for name in host.variable_names()}

TESTS = Path(__file__).parent
# The tests under these paths start processes, and run as if they were marked `system_clock`.
SYSTEM_CLOCK_PATHS = (TESTS / "faults",)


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
def clock(request):
    """The fixed clock, unless the test is marked `system_clock`."""
    is_listed = any(request.path.is_relative_to(path) for path in SYSTEM_CLOCK_PATHS)
    if is_listed or request.node.get_closest_marker("system_clock"):
        return Clock()
    return FIXED_CLOCK


@pytest.fixture
def machine(home, clock):
    return Machine(home, clock)


@pytest.fixture
def brains_in_projects(machine):
    machine.keep_brains_in_projects()


@pytest.fixture(params=["data", "project"])
def brain_place(request, machine):
    """Runs a test twice: with brains in the data folder, and with brains inside their projects."""
    if request.param == "project":
        machine.keep_brains_in_projects()
    return request.param


@pytest.fixture(scope="session")
def real_model(tmp_path_factory):
    """The folder of the real model, installed once for the whole run. Tests must not change it."""
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    return models.install_once(run_folder)


@pytest.fixture
def model_in_home(machine, real_model):
    """Puts the real model into the scratch home. Embedding then starts in the background, as it does for users."""
    folder = machine.folders.model
    shutil.copytree(real_model, folder)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)  # It is large, and a background process ends when it is gone.


@pytest.fixture
def with_model(model_in_home, monkeypatch):
    """The same, but this process starts no other. Nothing is embedded until `machine.embed()`."""
    monkeypatch.setattr(background, "start_if_due", lambda *_arguments, **_options: None)
    return model_in_home


@pytest.fixture(autouse=True)
def english():
    """The language is the one piece of process-wide state."""
    i18n.use_language("en")
