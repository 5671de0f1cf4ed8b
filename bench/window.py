"""Measures the window on a throwaway home folder that holds agent logs. Linux only.

    python bench/window.py HOME [--idle-seconds 30]

It records the logs into HOME through the window, or, if that has been done, deletes the cache and lets the window
rebuild it. It also adds one short log. Qt draws offscreen at 1280 by 800 unless QT_QPA_PLATFORM says otherwise.
"cpu" is the processor time of the window's process, which a busy machine disturbs less than the clock.
"""

import argparse
import gc
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.core.hosts.dsh_writer import DshWriter
from app.core.operations.recording import start_recording
from app.core.system.folders import Folders
from app.models.state import WindowState
from app.views.desktop.launch import THREAD_SWITCH_SECONDS
from app.views.shell.main_window import ALL_PAGES, MainWindow
from app.views.shell.rail import RAIL_PAGES

UNTIL_FIRST_PAINT = """
import os
from app.views.main_window import MainWindow
MainWindow.paintEvent = lambda *_: os._exit(0)
from app.__main__ import main; main()
"""
WITH_A_TRAY = """
from app.views.tray import Tray
Tray.isSystemTrayAvailable = lambda: True
from app.__main__ import main; main()
"""


def until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def timed(action):
    """Milliseconds on the clock, and of the processor."""
    clock = time.perf_counter()
    processor = time.process_time()
    action()
    return (time.perf_counter() - clock) * 1000, (time.process_time() - processor) * 1000


def show(name, samples):
    clock, processor = zip(*samples, strict=True)
    median = statistics.median(clock)
    cpu = statistics.median(processor)
    print(f"{name:44} median {median:6.1f} ms, worst {max(clock):6.1f} ms, cpu {cpu:6.1f} ms", flush=True)


def longest_stall(name, condition):
    ticks = [time.perf_counter()]
    until(lambda: ticks.append(time.perf_counter()) or condition())
    stall = max(after - before for before, after in pairwise(ticks)) * 1000
    print(f"{name:44} {ticks[-1] - ticks[0]:.1f} s, longest stall {stall:.0f} ms", flush=True)


def open_window(folders):
    window = MainWindow(WindowState(folders))
    window.resize(1280, 800)
    window.show()
    window.show_page("calendar")
    settle(window)
    gc.freeze()
    return window


def settle(window):
    until(lambda: window.state.bridge.is_idle)
    QApplication.processEvents()


def record(window, name):
    state = window.state
    reports = []
    state.recording.reported.connect(reports.append)
    state.bridge.write(state, start_recording)
    settle(window)
    state.recording.start()
    longest_stall(name, lambda: reports and not reports[-1].indexing and state.bridge.is_idle)


def frames(view, step, count=200):
    bar = view.verticalScrollBar()

    def frame():
        bar.setValue(bar.value() + step if bar.value() < bar.maximum() else 0)
        QApplication.processEvents()

    return [timed(frame) for _frame in range(count)]


def searches(window):
    """From the pause in typing until the results are painted. Each query is some words of a pack's title."""
    titles = [row.card.title for row in window.show_page("calendar").model.rows]
    page = window.show_page("search")
    samples = []

    def ask(query):
        before = page.result
        window.search(query)
        until(lambda: page.result is not before)
        QApplication.processEvents()

    for title in [titles[0], *random.Random(1).choices(titles, k=40)]:
        samples.append(timed(lambda: ask(" ".join(title.split()[-4:]))))  # noqa: B023
        settle(window)
    show("first search", samples[:1])
    show("results after the pause in typing", samples[1:])


def pages(window):
    def switch(name):
        window.show_page(name)
        settle(window)

    show("importing a page, done in a quiet moment", [timed(entry.load) for entry in ALL_PAGES.values()])
    for name in [*list(RAIL_PAGES)[1:], "calendar"]:
        show(f"first showing of {name}", [timed(lambda: switch(name))])  # noqa: B023
    samples = []
    for name in list(RAIL_PAGES) * 5:
        window.state.memory_changed.emit()
        settle(window)
        samples.append(timed(lambda: switch(name)))  # noqa: B023
    show("page switch, with its data loaded again", samples)


def reader_and_live_turns():
    with tempfile.TemporaryDirectory() as home:
        log = DshWriter(Path(home, ".dsh"), home, "long", int(time.time() * 1000) - 60_000)
        log.step = 1
        for number in range(2000):
            log.user(f"step {number}") if number == 0 else log.result(log.call("bash", {"command": "ls"}), "a\nb")
        log.assistant("第 1 步：**部署** the `service` again, and read its log.\n" * 175_000)
        window = open_window(Folders.inside(Path(home)))
        record(window, "storing and opening a 10 MB message")
        reader = window.page.reader
        show("frame, scrolling it", frames(reader.view, 60))
        show("frame, dragging its scroll bar", frames(reader.view, reader.view.verticalScrollBar().maximum() // 150))
        reader.mode.buttons["original"].click()
        longest_stall("its original, with 4,000 events", lambda: window.state.bridge.is_idle)
        reader.view.verticalScrollBar().setValue(0)
        show("frame, scrolling those", frames(reader.view, 60))
        reader.mode.buttons["pack"].click()

        def turn(number):
            DshWriter(Path(home, ".dsh"), home, f"s{number}", int(time.time() * 1000)).turn(f"new {number}", "OK")
            until(lambda: any(row.card.title == f"new {number}" for row in window.page.model.rows))

        window.page.reader.clear()
        show("a new turn, from log to list", [timed(lambda: turn(number)) for number in range(5)])  # noqa: B023
        window.close()
        window.state.close()


def launches():
    with tempfile.TemporaryDirectory() as litter:
        command = [sys.executable, "-c", UNTIL_FIRST_PAINT]
        environment = os.environ | {"TMPDIR": litter}
        launch = partial(subprocess.run, command, env=environment, check=True, stderr=subprocess.DEVNULL)
        times = [timed(launch)[0] for _launch in range(5)]
    print(f"{'launch, to the first paint':44} median {statistics.median(times):6.1f} ms, worst {max(times):6.1f} ms")


def idle(seconds):
    def family(pid):
        return [
            pid,
            *(int(c) for t in Path(f"/proc/{pid}/task").iterdir() for c in (t / "children").read_text().split()),
        ]

    def processor_seconds(pids):
        ticks = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in pids)
        return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")

    def megabytes(pids):
        lines = (line.split() for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
        return sum(int(line[1]) for line in lines if line[0] == "Rss:") / 1024

    with subprocess.Popen([sys.executable, "-c", WITH_A_TRAY, "--tray"], stderr=subprocess.DEVNULL) as tray:
        time.sleep(3)
        # Storing a turn loads the Chinese dictionary, which is most of the recording process's memory.
        log = DshWriter(Path.home() / ".dsh", Path.home() / "idle", f"idle-{tray.pid}", int(time.time() * 1000))
        log.turn("托盘里也在记录吗？", "是的，一直在记录。")
        time.sleep(10)  # the checks that follow a change have died down
        before = processor_seconds(pids := family(tray.pid))
        time.sleep(seconds)
        share = (processor_seconds(pids) - before) / seconds
        print(f"{'idle in the tray':44} cpu {share:.2%}, {megabytes(pids):.0f} MB resident in {len(pids)} processes")
        tray.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--idle-seconds", type=int, default=30)
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("XDG_", "DSH_", "CLAUDE", "CODEX"))]:
        del os.environ[name]
    os.environ["HOME"] = str(arguments.home.resolve())
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    application = QApplication([])
    folders = Folders.of_user()
    shutil.rmtree(folders.cache, ignore_errors=True)

    window = open_window(folders)
    record(window, "import")
    print(f"{sum(workspace.messages for workspace in window.state.status.workspaces):,} messages")
    show("frame, scrolling the packs", frames(window.page.list, 60))
    searches(window)
    pages(window)
    window.show_page("calendar")
    window.close()
    window.state.close()
    reader_and_live_turns()
    launches()
    idle(arguments.idle_seconds)
    application.shutdown()


if __name__ == "__main__":
    main()
