import os
import subprocess
import sys
import time

import pytest

from app.core.system.folders import Folders
from app.views.desktop.instance import SingleInstance

RUN = "from app.__main__ import main; main()"


def command(*arguments, before=""):
    return [sys.executable, "-c", before + RUN, *arguments]


def test_a_second_launch_summons_the_first_and_leaves(qtbot):
    first = SingleInstance(Folders.of_user().data)
    assert first.claim(summon=True)
    with qtbot.waitSignal(first.summoned, timeout=15_000):
        assert subprocess.run(command(), timeout=30).returncode == 0
    first.release()
    successor = SingleInstance(Folders.of_user().data)
    assert successor.claim(summon=True)
    successor.release()


@pytest.mark.skipif(sys.platform == "win32", reason="it is ended by a signal")
def test_the_demo_leaves_nothing_behind(home, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    with subprocess.Popen(command("demo"), env=os.environ | {"TMPDIR": str(temporary)}) as demo:
        deadline = time.monotonic() + 30
        while not any(temporary.glob("*/*/.memory-calendar/packs/*/*")) and time.monotonic() < deadline:
            time.sleep(0.05)
        demo.terminate()
    assert time.monotonic() < deadline
    assert demo.returncode == 0
    assert [*temporary.glob("memory-calendar*"), *home.rglob("*memory-calendar*")] == []


@pytest.mark.parametrize(
    ("before", "platform"), [("import sys; sys.modules['PySide6.QtGui'] = None; ", "offscreen"), ("", "missing")]
)
def test_when_qt_cannot_load_one_line_names_the_packages(before, platform):
    environment = os.environ | {"QT_QPA_PLATFORM": platform}
    done = subprocess.run(command(before=before), env=environment, capture_output=True, text=True, timeout=30)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "apt-get install libegl1" in done.stderr


@pytest.mark.parametrize("stderr", [subprocess.DEVNULL, subprocess.PIPE])
def test_a_failure_to_start_is_shown_only_when_nobody_reads_stderr(stderr):
    (config := Folders.of_user().config).mkdir(parents=True)
    (config / "settings.json").write_text("{")
    before = "from PySide6.QtWidgets import QMessageBox; QMessageBox.exec = lambda box: print(box.text()); "
    done = subprocess.run(command(before=before), stdout=subprocess.PIPE, stderr=stderr, text=True, timeout=30)
    assert done.returncode == 1
    assert ("settings.json" in done.stdout) == (stderr == subprocess.DEVNULL)
