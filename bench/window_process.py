"""The parts of `window.py` that run the program as a process of its own: its launch, and its cost when idle."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from stopwatch import time_action
from window_timing import median_and_worst, now_ms, print_result

from app.core.hosts.dsh.writer import DshWriter

LAUNCH_COUNT = 5
# How long the program gets to start in the tray.
START_SECONDS = 3
# After a log has changed, the program checks the logs more often for a while. That is over after this long.
CALM_DOWN_SECONDS = 10

# Starts the program, and exits as soon as its window is first painted.
EXIT_AT_FIRST_PAINT_SCRIPT = """
import os
from app.views.shell.main_window import MainWindow
MainWindow.paintEvent = lambda *_: os._exit(0)
from app.__main__ import main
main()
"""
# Starts the program as if there were a system tray, which Qt's offscreen platform lacks.
PRETEND_TRAY_SCRIPT = """
from app.views.desktop.tray import Tray
Tray.isSystemTrayAvailable = lambda: True
from app.__main__ import main
main()
"""


def measure_launch() -> None:
    command = [sys.executable, "-c", EXIT_AT_FIRST_PAINT_SCRIPT]
    # The program exits without cleaning up, so its temporary files go to a folder that is deleted here.
    with tempfile.TemporaryDirectory() as temporary_folder:
        environment = os.environ | {"TMPDIR": temporary_folder}
        launch = partial(subprocess.run, command, env=environment, check=True, stderr=subprocess.DEVNULL)
        timings = [time_action(launch) for _launch in range(LAUNCH_COUNT)]
    print_result("launch, to the first paint", median_and_worst(timings))


def measure_idle_in_tray(seconds: int) -> None:
    """Prints the share of a core and the memory that the program uses while nothing happens for `seconds`."""
    command = [sys.executable, "-c", PRETEND_TRAY_SCRIPT, "--tray"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as program:
        time.sleep(START_SECONDS)
        # Storing a turn loads the Chinese dictionary, which is most of the recording process's memory.
        log = DshWriter(Path.home() / ".dsh", Path.home() / "idle", f"idle-{program.pid}", now_ms())
        log.turn("托盘里也在记录吗？", "是的，一直在记录。")
        time.sleep(CALM_DOWN_SECONDS)

        pids = [program.pid, *child_pids(program.pid)]
        cpu_before = cpu_seconds(pids)
        time.sleep(seconds)
        share_of_core = (cpu_seconds(pids) - cpu_before) / seconds
        megabytes = resident_megabytes(pids)
        result = f"cpu {share_of_core:.2%}, {megabytes:.0f} MB resident in {len(pids)} processes"
        print_result("idle in the tray", result)
        program.terminate()


def child_pids(pid: int) -> list[int]:
    children = []
    # Linux lists each child under the thread that started it.
    for thread in Path(f"/proc/{pid}/task").iterdir():
        children += (thread / "children").read_text().split()
    return [int(child) for child in children]


def cpu_seconds(pids: list[int]) -> float:
    """Returns the CPU time that the processes have used so far."""
    ticks = 0
    for pid in pids:
        status_line = Path(f"/proc/{pid}/stat").read_text()
        # The program's name is in parentheses and may hold spaces, so the fields are counted from its end.
        fields = status_line.rpartition(")")[2].split()
        user_ticks = int(fields[11])
        system_ticks = int(fields[12])
        ticks += user_ticks + system_ticks
    return ticks / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pids: list[int]) -> float:
    kilobytes = 0
    for pid in pids:
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Rss:"):
                _label, size, _unit = line.split()
                kilobytes += int(size)
    return kilobytes / 1024
