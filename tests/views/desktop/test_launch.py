"""Starting the desktop program as a real process: a second launch, the demo, and failures to start."""

import os
import subprocess
import sys
import time

import pytest

from app.core.system.folders import Folders
from app.views.desktop.instance import SingleInstance

TIMEOUT_SECONDS = 30
RUN_MAIN = "from app.__main__ import main; main()"
# Code to run before the program starts.
BREAK_QT_IMPORT = "import sys; sys.modules['PySide6.QtGui'] = None"
PRINT_MESSAGE_BOXES = "from PySide6.QtWidgets import QMessageBox; QMessageBox.exec = lambda box: print(box.text())"


def command(*arguments, setup_code=""):
    """Return a command line that runs `setup_code` and then the program."""
    return [sys.executable, "-c", f"{setup_code}\n{RUN_MAIN}", *arguments]


def test_a_second_launch_asks_the_first_for_its_window_and_exits(qtbot):
    first = SingleInstance(Folders.of_user().data)
    assert first.claim(show_existing=True)
    with qtbot.waitSignal(first.show_requested, timeout=15_000):
        second = subprocess.run(command(), timeout=TIMEOUT_SECONDS)
        assert second.returncode == 0
    first.release()

    successor = SingleInstance(Folders.of_user().data)
    assert successor.claim(show_existing=True)
    successor.release()


@pytest.mark.skipif(sys.platform == "win32", reason="the test ends the demo with a signal")
def test_the_demo_leaves_nothing_behind(home, tmp_path):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}

    def has_stored_a_pack():
        return any(temporary.glob("*/data/brains/*/packs/*/*"))

    with subprocess.Popen(command("demo"), env=environment) as demo:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not has_stored_a_pack() and time.monotonic() < deadline:
            time.sleep(0.05)
        demo.terminate()

    assert time.monotonic() < deadline
    assert demo.returncode == 0
    assert list(temporary.glob("memory-calendar*")) == []
    assert list(home.rglob("*memory-calendar*")) == []


@pytest.mark.parametrize(
    ("setup_code", "platform"),
    [
        pytest.param(BREAK_QT_IMPORT, "offscreen", id="missing library"),
        pytest.param("", "missing", id="missing platform plugin"),
    ],
)
def test_when_qt_cannot_load_one_line_names_the_packages(setup_code, platform):
    result = subprocess.run(
        command(setup_code=setup_code),
        env=os.environ | {"QT_QPA_PLATFORM": platform},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "apt-get install libegl1" in result.stderr


@pytest.mark.parametrize(("stderr", "expects_dialog"), [(subprocess.DEVNULL, True), (subprocess.PIPE, False)])
def test_a_failure_to_start_is_shown_only_when_nobody_reads_stderr(stderr, expects_dialog):
    config = Folders.of_user().config
    config.mkdir(parents=True)
    (config / "settings.json").write_text("{")

    result = subprocess.run(
        command(setup_code=PRINT_MESSAGE_BOXES),
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == 1
    showed_dialog = "settings.json" in result.stdout
    assert showed_dialog == expects_dialog
