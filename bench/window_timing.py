"""What the parts of `window.py` share: opening a window, waiting for it, timing it and printing the results."""

import gc
import statistics
import time
from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QAbstractScrollArea, QApplication
from stopwatch import Timing, time_action

from app.core.operations.recording import start_recording
from app.core.system.folders import Folders
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow

FRAME_COUNT = 200
# How far the scroll bar moves in one frame of ordinary scrolling.
SCROLL_STEP = 60
NAME_COLUMN_WIDTH = 44


def now_ms() -> int:
    return int(time.time() * 1000)


def open_window(folders: Folders) -> MainWindow:
    """Opens a window on the Calendar page, and waits until it has loaded."""
    window = MainWindow(WindowState(folders))
    window.resize(1280, 800)
    window.show()
    window.show_page("calendar")
    wait_until_idle(window)
    # The real program does this too, to keep garbage collections short.
    gc.freeze()
    return window


def close_window(window: MainWindow) -> None:
    """Closes a window and stops its recording process."""
    window.close()
    window.state.close()


def wait_until(condition: Callable[[], bool]) -> None:
    """Runs Qt's event loop, and checks `condition` every millisecond until it holds."""
    loop = QEventLoop()

    def check() -> None:
        if condition():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(check)
    timer.start()
    loop.exec()
    timer.stop()


def wait_until_idle(window: MainWindow) -> None:
    """Waits until the window's background jobs have finished and their results are shown."""
    wait_until(lambda: window.state.bridge.is_idle)
    QApplication.processEvents()


def measure_wait(name: str, condition: Callable[[], bool]) -> None:
    """Waits for `condition`. Prints how long that took, and the longest time for which the event loop was blocked."""
    check_times = [time.perf_counter()]

    def check() -> bool:
        check_times.append(time.perf_counter())
        return condition()

    wait_until(check)
    total_seconds = check_times[-1] - check_times[0]
    longest_stall_ms = max(after - before for before, after in pairwise(check_times)) * 1000
    print_result(name, f"{total_seconds:.1f} s, longest stall {longest_stall_ms:.0f} ms")


def measure_import(name: str, window: MainWindow) -> None:
    """Starts recording, and measures the wait until all the logs are stored and shown."""
    state = window.state
    reports = []
    state.recording.reported.connect(reports.append)
    state.bridge.write(state, start_recording)
    wait_until_idle(window)
    state.recording.start()

    def has_finished() -> bool:
        return bool(reports) and not reports[-1].indexing and state.bridge.is_idle

    measure_wait(name, has_finished)


def measure_scrolling(name: str, view: QAbstractScrollArea, step: int = SCROLL_STEP) -> None:
    """Prints frame times. Each frame scrolls down by `step`, or from the end back to the top, and paints."""
    scroll_bar = view.verticalScrollBar()

    def show_next_frame() -> None:
        if scroll_bar.value() < scroll_bar.maximum():
            scroll_bar.setValue(scroll_bar.value() + step)
        else:
            scroll_bar.setValue(0)
        QApplication.processEvents()

    timings = [time_action(show_next_frame) for _frame in range(FRAME_COUNT)]
    print_timings(name, timings)


def print_timings(name: str, timings: Sequence[Timing]) -> None:
    median_cpu_ms = statistics.median(timing.cpu_ms for timing in timings)
    print_result(name, f"{median_and_worst(timings)}, cpu {median_cpu_ms:6.1f} ms")


def median_and_worst(timings: Sequence[Timing]) -> str:
    wall_times = [timing.wall_ms for timing in timings]
    return f"median {statistics.median(wall_times):6.1f} ms, worst {max(wall_times):6.1f} ms"


def print_result(name: str, result: str) -> None:
    print(f"{name:{NAME_COLUMN_WIDTH}} {result}", flush=True)
