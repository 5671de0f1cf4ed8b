"""Frame times of a graph of 5,000 nodes, and how long four pages take to show with 500 workspaces.

    python bench/graph.py [--home DIR]

The data is invented. `--home` keeps it for the next run. Painting is offscreen, unless QT_QPA_PLATFORM says otherwise.
"""

import argparse
import os
import statistics
import tempfile
import time
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from app.core import access, pins
from app.core.hosts.dsh_writer import DshWriter
from app.core.memory import Memory
from app.core.recording.consent import start_recording
from app.core.recording.recorder import Recorder
from app.core.system.folders import Folders
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow

WORKSPACES = 500
SESSIONS = 8
FRAMES = 200
HOUR_MS = 3_600_000


def fill(folders):
    """Every workspace also reads one shared brain."""
    with Memory(folders) as memory:
        for number in range(WORKSPACES):
            (folder := folders.home / f"project-{number}").mkdir(parents=True)
            for session in range(SESSIONS):
                start = memory.clock.now() - (number * SESSIONS + session + 1) * HOUR_MS
                log = DshWriter(folders.home / ".dsh", folder, f"s-{number}-{session}", start)
                log.turn(f"第 {session} 个问题：why does build {number} fail?", "A stale lock file.")
        start_recording(memory)
        Recorder(memory).catch_up(thorough=True)
        with memory.writing():
            for workspace in memory.registry.all():
                pins.add_pin(memory, workspace, f"{workspace.name} 固定用 8190 端口。", ["部署"])
        access.link_everywhere(memory, access.create_brain(memory, folders.home / "shared"))


def settle(window):
    QApplication.processEvents()
    while not window.state.bridge.is_idle:
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()


def timed(action):
    """Milliseconds on the clock and on the processor."""
    wall = time.perf_counter()
    processor = time.process_time()
    action()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - processor) * 1000


def once(name, window, action):
    wall, processor = timed(lambda: (action(), settle(window)))
    print(f"{name:<34}{wall:7.0f} ms, CPU {processor:4.0f} ms")


def frames(name, step):
    """Each frame is the event and the painting that it causes."""
    walls, processors = zip(
        *(timed(lambda n=n: (step(n), QApplication.processEvents())) for n in range(FRAMES)), strict=True
    )
    wall, processor = (
        f"median {statistics.median(times):4.1f}, p95 {statistics.quantiles(times, n=20)[-1]:4.1f} ms"
        for times in (walls, processors)
    )
    print(f"{name:<34}{wall}; CPU {processor}")


def mouse(canvas, kind, point):
    left = Qt.MouseButton.LeftButton
    none = Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(canvas.viewport(), QMouseEvent(kind, point, canvas.mapToGlobal(point), left, left, none))


def measure_graph(window):
    page = window.show_page("graph")
    arrangement = page.arrangement
    canvas = page.canvas
    for path, branch in arrangement.branches.items():
        arrangement.choices.checked[path] = {f"{s.host}/{s.id}": True for s in branch.sessions}
    branches = arrangement.branches.values()
    arrangement.load([b.workspace for b in branches], [s for b in branches for s in b.sessions], None)
    settle(window)
    print(f"\n{len(canvas.graph.nodes):,} nodes and {len(canvas.graph.ties):,} edges in a window of 1280x800")
    first = next(iter(arrangement.branches.values()))
    once(
        "Unchecking a session", window, lambda: arrangement.set_checked(first.workspace.path, first.sessions[:1], False)
    )
    for zoom in (1, 0.5, 0.1):
        canvas.zoom_by(zoom / canvas.camera.zoom)
        frames(f"Panning at {zoom:.0%}", lambda _n: canvas.pan_by(QPointF(0, -23)))
    canvas.fit()
    frames("Panning with all in view", lambda n: canvas.pan_by(QPointF(0, (-1) ** n * 5)))
    frames("Zooming from all to 200%", lambda _n, step=(2 / canvas.camera.zoom) ** (1 / FRAMES): canvas.zoom_by(step))
    canvas.zoom_by(1 / canvas.camera.zoom)
    canvas.reveal(0)
    start = QPointF(canvas.rect_of(0).center())
    mouse(canvas, QEvent.Type.MouseButtonPress, start)
    frames("Dragging a node", lambda n: mouse(canvas, QEvent.Type.MouseMove, start + QPointF(10, 10 + n)))
    bar = page.drawer.list.verticalScrollBar()
    frames("Scrolling the drawer", lambda n: bar.setValue(n * 60))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        folders = Folders.inside((parser.parse_args().home or Path(scratch)).resolve())
        if not folders.config.exists():
            fill(folders)
        (folders.config / "view.json").unlink(missing_ok=True)
        _application = QApplication([])
        window = MainWindow(WindowState(folders))
        window.show()
        settle(window)
        once("Importing pyqtgraph", window, lambda: import_module("pyqtgraph"))
        for visit in ("first", "again"):
            for name in ("graph", "pins", "brains", "settings"):
                once(f"Showing {name}, {visit}", window, lambda name=name: window.show_page(name))
        measure_graph(window)
        window.state.close()


if __name__ == "__main__":
    main()
