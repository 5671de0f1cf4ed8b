"""Measures the frame times of a graph of 5,000 nodes, and how long four pages take to show with 500 workspaces.

    python bench/graph.py [--home DIR]

The data is invented. `--home` keeps it for the next run. Painting is offscreen, unless QT_QPA_PLATFORM says otherwise.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from stopwatch import time_action

from app.core.hosts.dsh.writer import DshWriter
from app.core.operations import brains, pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.recording import sync
from app.core.system.folders import Folders
from app.models.arrangement import Arrangement, session_key
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow

if TYPE_CHECKING:
    # Importing the canvas loads pyqtgraph, and `measure_pages` must be the first to do that.
    from app.graph.workspaces.canvas import Canvas

WORKSPACE_COUNT = 500
SESSIONS_PER_WORKSPACE = 8
HOUR_MS = 3_600_000

FRAME_COUNT = 200
# How far one frame pans or scrolls. The small step goes back and forth, so that the whole graph stays in view.
PAN_STEP_PX = 23
SMALL_PAN_STEP_PX = 5
SCROLL_STEP = 60
NAME_COLUMN_WIDTH = 34


def create_data(folders: Folders) -> None:
    """Records the workspaces and their sessions. Each workspace gets a pin and reads one shared brain."""
    with Memory(folders) as memory:
        for number in range(WORKSPACE_COUNT):
            write_workspace_logs(memory, number)
        sync(memory)
        add_pins(memory)
        shared_brain = brains.create_brain(memory, folders.home / "shared")
        brains.link_everywhere(memory, Scope(shared_brain))


def write_workspace_logs(memory: Memory, number: int) -> None:
    """Creates a workspace's folder and its sessions of one turn, each an hour older than the one before."""
    home = memory.folders.home
    folder = home / f"project-{number}"
    folder.mkdir(parents=True)
    for session in range(SESSIONS_PER_WORKSPACE):
        hours_ago = number * SESSIONS_PER_WORKSPACE + session + 1
        start = memory.clock.now() - hours_ago * HOUR_MS
        log = DshWriter(root=home / ".dsh", workspace=folder, session=f"s-{number}-{session}", time=start)
        log.turn(f"第 {session} 个问题：why does build {number} fail?", "A stale lock file.")


def add_pins(memory: Memory) -> None:
    store = memory.store
    with store.writing():
        for workspace in store.registry.all():
            text = f"{workspace.name} 固定用 8190 端口。"
            pins.store_pin(store, workspace, text, tags=["部署"], time=memory.clock.now())


def wait_until_idle(window: MainWindow) -> None:
    """Processes events until the window's background jobs have finished and their results are shown."""
    QApplication.processEvents()
    while not window.state.bridge.is_idle:
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()


def measure_action(name: str, window: MainWindow, action: Callable[[], object]) -> None:
    """Prints how long an action takes, including the background jobs that it starts."""

    def act_and_wait() -> None:
        action()
        wait_until_idle(window)

    timing = time_action(act_and_wait)
    print(f"{name:<{NAME_COLUMN_WIDTH}}{timing.wall_ms:7.0f} ms, CPU {timing.cpu_ms:4.0f} ms")


def measure_frames(name: str, step: Callable[[int], object]) -> None:
    """Prints frame times. A frame is one call of `step` with the frame's number, and the painting that it causes."""

    def show_frame(frame: int) -> None:
        step(frame)
        QApplication.processEvents()

    timings = [time_action(partial(show_frame, frame)) for frame in range(FRAME_COUNT)]
    wall_times = [timing.wall_ms for timing in timings]
    cpu_times = [timing.cpu_ms for timing in timings]
    print(f"{name:<{NAME_COLUMN_WIDTH}}{summarize(wall_times)}; CPU {summarize(cpu_times)}")


def summarize(times_ms: list[float]) -> str:
    p95 = statistics.quantiles(times_ms, n=20)[-1]
    return f"median {statistics.median(times_ms):4.1f}, p95 {p95:4.1f} ms"


def send_left_button_event(canvas: "Canvas", kind: QEvent.Type, point: QPointF) -> None:
    left = Qt.MouseButton.LeftButton
    event = QMouseEvent(kind, point, canvas.mapToGlobal(point), left, left, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(canvas.viewport(), event)


def check_all_sessions(arrangement: Arrangement) -> None:
    """Checks every session and reloads once, since `set_checked` would rebuild the graph for each workspace."""
    workspaces = []
    sessions = []
    for path, entry in arrangement.entries.items():
        arrangement.choices.checked[path] = {session_key(session): True for session in entry.sessions}
        workspaces.append(entry.workspace)
        sessions += entry.sessions
    arrangement.load(workspaces, sessions, current_path=None)


def measure_pages(window: MainWindow) -> None:
    measure_action("Importing pyqtgraph", window, partial(import_module, "pyqtgraph"))
    for visit in ("first", "again"):
        for name in ("graph", "pins", "brains", "settings"):
            measure_action(f"Showing {name}, {visit}", window, partial(window.show_page, name))


def set_zoom(canvas: "Canvas", zoom: float) -> None:
    canvas.zoom_by(zoom / canvas.camera.zoom)


def measure_panning_and_zooming(canvas: "Canvas") -> None:
    def pan_on(_frame: int) -> None:
        canvas.pan_by(QPointF(0, -PAN_STEP_PX))

    def pan_back_and_forth(frame: int) -> None:
        distance = -SMALL_PAN_STEP_PX if frame % 2 else SMALL_PAN_STEP_PX
        canvas.pan_by(QPointF(0, distance))

    for zoom in (1, 0.5, 0.1):
        set_zoom(canvas, zoom)
        measure_frames(f"Panning at {zoom:.0%}", pan_on)
    canvas.fit()
    measure_frames("Panning with all in view", pan_back_and_forth)

    total_zoom_factor = 2 / canvas.camera.zoom
    factor_per_frame = total_zoom_factor ** (1 / FRAME_COUNT)
    measure_frames("Zooming from all to 200%", lambda _frame: canvas.zoom_by(factor_per_frame))


def measure_dragging(canvas: "Canvas") -> None:
    """Presses on the first node, and drags it down by a pixel a frame."""
    set_zoom(canvas, 1)
    canvas.reveal(0)
    start = QPointF(canvas.rect_of(0).center())
    send_left_button_event(canvas, QEvent.Type.MouseButtonPress, start)

    def move_pointer(frame: int) -> None:
        send_left_button_event(canvas, QEvent.Type.MouseMove, start + QPointF(10, 10 + frame))

    measure_frames("Dragging a node", move_pointer)


def measure_graph(window: MainWindow) -> None:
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
    measure_frames("Scrolling the drawer", lambda frame: scroll_bar.setValue(frame * SCROLL_STEP))


def main() -> None:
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
