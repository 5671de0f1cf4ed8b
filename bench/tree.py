"""Measures the memory tree on invented notes: scanning, changing, searching and drawing.

    python bench/tree.py [--notes 10000] [--picture FILE]

Each line gives the time on the clock and the processor's time. The tree is drawn offscreen at 720 by 600.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from itertools import product
from pathlib import Path

from app.core.clock import DAY_MS, Clock
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.system.folders import Folders
from app.core.tree import agents, events, hooks, usage
from app.core.tree.notes import list_notes
from app.core.tree.sediment import sediment

TAGS = ["部署", "ComfyUI", "性能", "Docker", "工作习惯"]
# Invented words such as "back" and "giond": a consonant, a vowel and an ending.
WORDS = ["".join(parts) for parts in product("bdfgklmnprst", ["a", "e", "io", "ou"], ["ck", "nd", "rt", "sh", "x"])]
CHINESE_WORDS = "缓存 端口 备份 镜像 队列 证书 日志 模型 显存 采样 代理 脚本 索引 权限 重试 超时".split()  # noqa: SIM905
# The tree is drawn after this many days of random use, so that it has notes in every stage.
DAYS_OF_USE = 140
CANVAS_WIDTH = 720
CANVAS_HEIGHT = 600


def invented_notes(count):
    generator = random.Random(1)
    for number in range(count):
        english = " ".join(generator.choices(WORDS, k=14))
        chinese = "".join(generator.choices(CHINESE_WORDS, k=8))
        title = " ".join(generator.choices(WORDS, k=3))
        tag = generator.choice(TAGS)
        yield f"## [P{number % 3}] {title} {number}\n<!-- TTL: 90d -->\n\n{english}，{chinese}。 #{tag}\n\n"


def measure(label, work, times=1):
    """Run `work` several times, print its median times, and return its last result."""
    clock_ms = []
    processor_ms = []
    for _run in range(times):
        clock_start = time.perf_counter()
        processor_start = time.process_time()
        result = work()
        clock_ms.append((time.perf_counter() - clock_start) * 1000)
        processor_ms.append((time.process_time() - processor_start) * 1000)
    print(f"{label:<44}{statistics.median(clock_ms):9.1f} ms{statistics.median(processor_ms):9.1f} ms")
    return result


def measure_core(memory, folder, count):
    store = memory.store
    file = folder / "MEMORY.md"
    file.write_text("".join(invented_notes(count)), "utf-8")

    def first_scan():
        return agents.init(store, store.placement.find_workspace(folder))

    def edit_and_scan():
        with file.open("a", encoding="utf-8") as opened:
            opened.write("One more line.\n")
        memory.catch_up()

    workspace = measure("first scan, with indexing", first_scan)
    measure("scan after an edit", edit_and_scan, times=3)
    measure("look for changes", lambda: hooks.stale(store, [workspace]), times=50)
    notes = measure("list with confidences", lambda: list_notes(store, [workspace]).notes, times=3)
    measure("search that hits notes", lambda: search(memory, Scope(workspace.path), notes[0].title), times=30)
    measure("use", lambda: usage.use(store, [workspace], notes[0].id), times=5)
    measure("sediment", lambda: sediment(store, workspace, os.urandom(8).hex()), times=3)
    log_random_uses(store, workspace, notes)


def log_random_uses(store, workspace, notes):
    """Log up to two uses of each note, on random days within DAYS_OF_USE."""
    generator = random.Random(2)
    now = store.clock.now()
    uses = []
    for note in notes:
        for _use in range(2):
            time_of_use = now + generator.randrange(DAYS_OF_USE) * DAY_MS
            uses.append(events.NoteEvent(note.id, time_of_use, "use"))
    events.append(store, workspace, generator.sample(uses, len(uses) * 2 // 3))


def measure_drawing(memory, folder, picture):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from app.graph.tree.canvas import TreeCanvas, layout_of
    from app.models.notes import load_tree

    application = QApplication([])
    tree = measure("load the page (off the window's thread)", lambda: load_tree(memory, str(folder)))
    layout = measure("lay out (off the window's thread)", lambda: layout_of(tree))
    canvas = TreeCanvas()
    canvas.resize(CANVAS_WIDTH, CANVAS_HEIGHT)
    canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    canvas.show()
    time.sleep(0.2)  # a window does not paint until it is exposed
    application.processEvents()

    def paint_whole_tree():
        canvas.show_tree(tree, layout)
        canvas.repaint()

    def choose_leaf():
        canvas.set_current(random.choice(tree.notes).id)
        canvas.repaint()

    def widen():
        canvas.resize(canvas.width() + 2, CANVAS_HEIGHT)
        canvas.repaint()

    measure("paint the whole tree", paint_whole_tree, times=3)
    measure("frame: choosing a leaf", choose_leaf, times=50)
    if picture:
        canvas.grab().save(picture)
    measure("frame: resizing", widen, times=50)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--picture", help="save the drawn tree here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        folders = Folders.inside(home)
        folder = home / "project"
        folder.mkdir()
        title = f"{arguments.notes:,} notes"
        print(f"{title:<44}{'clock':>12}{'processor':>12}")
        with Memory(folders, catches_up=False) as memory:
            measure_core(memory, folder, arguments.notes)
        later_clock = Clock(lambda: time.time() + DAYS_OF_USE * DAY_MS / 1000)
        with Memory(folders, later_clock, catches_up=False) as memory:
            measure_drawing(memory, folder, arguments.picture)


if __name__ == "__main__":
    main()
