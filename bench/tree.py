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
WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("a", "e", "io", "ou") for c in ("ck", "nd", "rt", "sh", "x")]
CHINESE = "缓存 端口 备份 镜像 队列 证书 日志 模型 显存 采样 代理 脚本 索引 权限 重试 超时".split()  # noqa: SIM905


def invented_notes(count):
    chance = random.Random(1)
    for number in range(count):
        text = f"{' '.join(chance.choices(WORDS, k=14))}，{''.join(chance.choices(CHINESE, k=8))}。"
        title = f"{' '.join(chance.choices(WORDS, k=3))} {number}"
        yield f"## [P{number % 3}] {title}\n<!-- TTL: 90d -->\n\n{text} #{chance.choice(TAGS)}\n\n"


def measure(label, work, times=1):
    clock = []
    processor = []
    for _time in range(times):
        began = time.perf_counter(), time.process_time()
        result = work()
        clock.append(time.perf_counter() - began[0])
        processor.append(time.process_time() - began[1])
    print(f"{label:<44}{statistics.median(clock) * 1000:9.1f} ms{statistics.median(processor) * 1000:9.1f} ms")
    return result


def measure_core(memory, folder, count):
    file = folder / "MEMORY.md"
    store = memory.store
    file.write_text("".join(invented_notes(count)), "utf-8")
    workspace = measure(
        "first scan, with indexing", lambda: agents.init(store, memory.store.placement.find_workspace(folder))
    )

    def edit_and_scan():
        with file.open("a", encoding="utf-8") as opened:
            opened.write("One more line.\n")
        memory.catch_up()

    measure("scan after an edit", edit_and_scan, 3)
    measure("look for changes", lambda: hooks.stale(store, [workspace]), 50)
    notes = measure("list with confidences", lambda: list_notes(store, [workspace]).notes, 3)
    measure("search that hits notes", lambda: search(memory, Scope(workspace.path), notes[0].title), 30)
    measure("use", lambda: usage.use(store, [workspace], notes[0].id), 5)
    measure("sediment", lambda: sediment(store, workspace, os.urandom(8).hex()), 3)
    chance = random.Random(2)
    now = memory.clock.now()
    uses = [events.NoteEvent(n.id, now + chance.randrange(140) * DAY_MS, "use") for n in notes for _use in range(2)]
    events.append(store, workspace, chance.sample(uses, len(uses) * 2 // 3))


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
    canvas.resize(720, 600)
    canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    canvas.show()
    time.sleep(0.2)
    application.processEvents()

    def paint_anew():
        canvas.show_tree(tree, layout)
        canvas.repaint()

    def choose():
        canvas.set_current(random.choice(tree.notes).id)
        canvas.repaint()

    measure("paint the whole tree", paint_anew, 3)
    measure("frame: choosing a leaf", choose, 50)
    if picture:
        canvas.grab().save(picture)
    measure("frame: resizing", lambda: (canvas.resize(canvas.width() + 2, 600), canvas.repaint()), 50)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--picture", help="save the drawn tree here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = Folders.inside(Path(scratch).resolve())
        folder = Path(scratch).resolve() / "project"
        folder.mkdir()
        print(f"{f'{arguments.notes:,} notes':<44}{'clock':>12}{'processor':>12}")
        with Memory(folders, catches_up=False) as memory:
            measure_core(memory, folder, arguments.notes)
        with Memory(folders, Clock(lambda: time.time() + 140 * DAY_MS / 1000), catches_up=False) as later:
            measure_drawing(later, folder, arguments.picture)


if __name__ == "__main__":
    main()
