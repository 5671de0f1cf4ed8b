"""Measures the frame times of a graph of 5,000 nodes, and how long four pages take to show with 500 workspaces.

    python bench/graph.py [--home DIR]

The data is invented. `--home` keeps it for the next run. Painting is offscreen, unless QT_QPA_PLATFORM says otherwise.
"""

import argparse
import os
import statistics
import tempfile
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from app.core.hosts.dsh_writer import DshWriter
from app.core.operations import brains, pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.recording import sync
from app.core.system.folders import Folders
from app.models.arrangement import session_key
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow

WORKSPACE_COUNT = 500
SESSIONS_PER_WORKSPACE = 8
FRAME_COUNT = 200
HOUR_MS = 3_600_000


class Stopwatch(NamedTuple):
    """The readings of the wall clock and of the process's CPU clock when a measurement began."""

    wall_start: float
    cpu_start: float

    @classmethod
    def start(cls):
        return cls(time.perf_counter(), time.process_time())

    def wall_ms(self):
        return (time.perf_counter() - self.wall_start) * 1000

    def cpu_ms(self):
        return (time.process_time() - self.cpu_start) * 1000


def create_data(folders):
    """Records the workspaces and their sessions. Each workspace gets a pin and reads one shared brain."""
    with Memory(folders) as memory:
        for number in range(WORKSPACE_COUNT):
            folder = folders.home / f"project-{number}"
            folder.mkdir(parents=True)
            for session in range(SESSIONS_PER_WORKSPACE):
                hours_ago = number * SESSIONS_PER_WORKSPACE + session + 1
                start = memory.clock.now() - hours_ago * HOUR_MS
                log = DshWriter(folders.home / ".dsh", folder, f"s-{number}-{session}", start)
                log.turn(f"第 {session} 个问题：why does build {number} fail?", "A stale lock file.")
        sync(memory)
        with memory.store.writing():
            for workspace in memory.store.registry.all():
                pins.store_pin(
                    memory.store, workspace, f"{workspace.name} 固定用 8190 端口。", ["部署"], memory.clock.now()
                )
        shared_brain = brains.create_brain(memory, folders.home / "shared")
        brains.link_everywhere(memory, Scope(shared_brain))


def wait_until_idle(window):
    """Processes events until the window's background jobs have finished and their results are shown."""
    QApplication.processEvents()
    while not window.state.bridge.is_idle:
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()


def measure_action(name, window, action):
    """Prints how long an action takes, including the background jobs that it starts."""
    stopwatch = Stopwatch.start()
    action()
    wait_until_idle(window)
    print(f"{name:<34}{stopwatch.wall_ms():7.0f} ms, CPU {stopwatch.cpu_ms():4.0f} ms")


def measure_frames(name, step):
    """Prints frame times. A frame is one call of `step` with the frame's number, and the painting that it causes."""
    wall_times = []
    cpu_times = []
    for frame in range(FRAME_COUNT):
        stopwatch = Stopwatch.start()
        step(frame)
        QApplication.processEvents()
        wall_times.append(stopwatch.wall_ms())
        cpu_times.append(stopwatch.cpu_ms())
    print(f"{name:<34}{summarize(wall_times)}; CPU {summarize(cpu_times)}")


def summarize(times_ms):
    p95 = statistics.quantiles(times_ms, n=20)[-1]
    return f"median {statistics.median(times_ms):4.1f}, p95 {p95:4.1f} ms"


def send_left_button_event(canvas, kind, point):
    left = Qt.MouseButton.LeftButton
    event = QMouseEvent(kind, point, canvas.mapToGlobal(point), left, left, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(canvas.viewport(), event)


def check_all_sessions(arrangement):
    """Checks every session and reloads once, since `set_checked` would rebuild the graph for each workspace."""
    workspaces = []
    sessions = []
    for path, entry in arrangement.entries.items():
        arrangement.choices.checked[path] = {session_key(session): True for session in entry.sessions}
        workspaces.append(entry.workspace)
        sessions += entry.sessions
    arrangement.load(workspaces, sessions, current_path=None)


def measure_pages(window):
    measure_action("Importing pyqtgraph", window, partial(import_module, "pyqtgraph"))
    for visit in ("first", "again"):
        for name in ("graph", "pins", "brains", "settings"):
            measure_action(f"Showing {name}, {visit}", window, partial(window.show_page, name))


def measure_panning_and_zooming(canvas):
    for zoom in (1, 0.5, 0.1):
        canvas.zoom_by(zoom / canvas.camera.zoom)
        measure_frames(f"Panning at {zoom:.0%}", lambda _frame: canvas.pan_by(QPointF(0, -23)))
    canvas.fit()
    measure_frames("Panning with all in view", lambda frame: canvas.pan_by(QPointF(0, -5 if frame % 2 else 5)))
    zoom_per_frame = (2 / canvas.camera.zoom) ** (1 / FRAME_COUNT)
    measure_frames("Zooming from all to 200%", lambda _frame: canvas.zoom_by(zoom_per_frame))


def measure_dragging(canvas):
    canvas.zoom_by(1 / canvas.camera.zoom)
    canvas.reveal(0)
    start = QPointF(canvas.rect_of(0).center())
    send_left_button_event(canvas, QEvent.Type.MouseButtonPress, start)

    def move_pointer(frame):
        send_left_button_event(canvas, QEvent.Type.MouseMove, start + QPointF(10, 10 + frame))

    measure_frames("Dragging a node", move_pointer)


def measure_graph(window):
    page = window.show_page("graph")
    check_all_sessions(page.arrangement)
    wait_until_idle(window)
    graph = page.canvas.graph
    print(f"\n{len(graph.nodes):,} nodes and {len(graph.edge_kinds):,} edges in a window of 1280x800")
    first = next(iter(page.arrangement.entries.values()))
    uncheck = partial(page.arrangement.set_checked, first.workspace.path, first.sessions[:1], checked=False)
    measure_action("Unchecking a session", window, uncheck)
    measure_panning_and_zooming(page.canvas)
    measure_dragging(page.canvas)
    scroll_bar = page.drawer.list.verticalScrollBar()
    measure_frames("Scrolling the drawer", lambda frame: scroll_bar.setValue(frame * 60))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        folders = Folders.inside(home.resolve())
        if not folders.config.exists():
            create_data(folders)
        # A kept home has the choices that the last run made on the Graph page.
        (folders.config / "view.json").unlink(missing_ok=True)
        _application = QApplication([])
        window = MainWindow(WindowState(folders))
        window.show()
        wait_until_idle(window)
        measure_pages(window)
        measure_graph(window)
        window.state.close()


if __name__ == "__main__":
    main()
