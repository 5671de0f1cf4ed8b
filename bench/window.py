"""Measures the window on a throwaway home folder that holds agent logs. Linux only.

    python bench/window.py HOME [--idle-seconds 30]

It records the logs into HOME through the window, or, if that has been done, deletes the cache and lets the window
rebuild it. It also adds one short log. Qt draws offscreen at 1280 by 800 unless QT_QPA_PLATFORM says otherwise.
"cpu" is the processor time of the window's process, which a busy machine disturbs less than the clock.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication
from stopwatch import time_action
from window_process import measure_idle_in_tray, measure_launch
from window_timing import (
    close_window,
    measure_import,
    measure_scrolling,
    measure_wait,
    now_ms,
    open_window,
    print_timings,
    wait_until,
    wait_until_idle,
)

from app.core.hosts.dsh.writer import DshWriter
from app.core.system.folders import Folders
from app.views.desktop.launch import THREAD_SWITCH_SECONDS
from app.views.shell.main_window import ALL_PAGES, MainWindow
from app.views.shell.rail import RAIL_PAGES

SEARCH_COUNT = 40
WORDS_PER_QUERY = 4
VISITS_PER_PAGE = 5
NEW_TURN_COUNT = 5

# The huge session has a prompt, these tool calls with their results, and a reply: 4,000 events in all.
TOOL_CALL_COUNT = 1999
# The reply repeats one line until it is about 10 MB long.
REPLY_LINE = "第 1 步：**部署** the `service` again, and read its log.\n"
REPLY_LINE_COUNT = 175_000
# Dragging the scroll bar takes this many frames from the top to the bottom.
FRAMES_PER_DRAG = 150

# Environment variables that start with one of these could lead the program to the real home folder.
FOLDER_VARIABLE_PREFIXES = ("XDG_", "DSH_", "CLAUDE", "CODEX")


def measure_given_logs(folders: Folders) -> None:
    """Measures importing, scrolling, searching and switching pages, on the logs in the given home."""
    window = open_window(folders)
    measure_import("import", window)
    message_count = sum(workspace.messages for workspace in window.state.status.workspaces)
    print(f"{message_count:,} messages")
    measure_scrolling("frame, scrolling the packs", window.page.list)
    measure_searches(window)
    measure_pages(window)
    # The program reopens on its last page, and the launch is to be measured on the calendar.
    window.show_page("calendar")
    close_window(window)


def measure_searches(window: MainWindow) -> None:
    """Times searches from the pause in typing until the results are painted. A query is the end of a pack's title."""
    calendar_page = window.show_page("calendar")
    titles = [row.card.title for row in calendar_page.model.rows]
    random_titles = random.Random(1).choices(titles, k=SEARCH_COUNT)
    search_page = window.show_page("search")

    def search(query: str) -> None:
        previous_result = search_page.result
        window.search(query)
        wait_until(lambda: search_page.result is not previous_result)
        QApplication.processEvents()

    timings = []
    for title in [titles[0], *random_titles]:
        query = " ".join(title.split()[-WORDS_PER_QUERY:])
        timings.append(time_action(partial(search, query)))
        wait_until_idle(window)
    print_timings("first search", timings[:1])
    print_timings("results after the pause in typing", timings[1:])


def measure_pages(window: MainWindow) -> None:
    """Times importing each page's module, showing the page for the first time, and switching back to it."""

    def show(name: str) -> None:
        window.show_page(name)
        wait_until_idle(window)

    import_timings = [time_action(entry.load) for entry in ALL_PAGES.values()]
    print_timings("importing a page, done in a quiet moment", import_timings)

    other_pages = [name for name in RAIL_PAGES if name != "calendar"]
    for name in [*other_pages, "calendar"]:
        timing = time_action(partial(show, name))
        print_timings(f"first showing of {name}", [timing])

    switch_timings = []
    for _visit in range(VISITS_PER_PAGE):
        for name in RAIL_PAGES:
            # After this signal, a page loads its data again when it is next shown.
            window.state.memory_changed.emit()
            wait_until_idle(window)
            switch_timings.append(time_action(partial(show, name)))
    print_timings("page switch, with its data loaded again", switch_timings)


def measure_invented_logs() -> None:
    """Measures the reader on a huge session, and then the arrival of new turns, in a temporary home."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        write_huge_session(home)
        window = open_window(Folders.inside(home))
        measure_import("storing and opening a 10 MB message", window)
        measure_reader(window)
        measure_new_turns(window, home)
        close_window(window)


def write_huge_session(home: Path) -> None:
    a_minute_ago = now_ms() - 60_000
    log = DshWriter(root=home / ".dsh", workspace=home, session="long", time=a_minute_ago)
    # The messages are one millisecond apart.
    log.step = 1
    log.user("step 0")
    for _call in range(TOOL_CALL_COUNT):
        call_id = log.call("bash", {"command": "ls"})
        log.result(call_id, "a\nb")
    log.assistant(REPLY_LINE * REPLY_LINE_COUNT)


def measure_reader(window: MainWindow) -> None:
    """Times scrolling the pack that is open, then loading and scrolling its original. Closes it afterwards."""
    reader = window.page.reader
    scroll_bar = reader.view.verticalScrollBar()
    measure_scrolling("frame, scrolling it", reader.view)
    measure_scrolling("frame, dragging its scroll bar", reader.view, step=scroll_bar.maximum() // FRAMES_PER_DRAG)

    reader.mode.buttons["original"].click()
    measure_wait("its original, with 4,000 events", lambda: window.state.bridge.is_idle)
    scroll_bar.setValue(0)
    measure_scrolling("frame, scrolling those", reader.view)

    reader.mode.buttons["pack"].click()
    reader.clear()


def measure_new_turns(window: MainWindow, home: Path) -> None:
    """Times new sessions, from writing their first turn until their pack is in the calendar's list."""

    def add_turn(number: int) -> None:
        prompt = f"new {number}"
        log = DshWriter(root=home / ".dsh", workspace=home, session=f"s{number}", time=now_ms())
        log.turn(prompt, "OK")
        wait_until(lambda: any(row.card.title == prompt for row in window.page.model.rows))

    timings = [time_action(partial(add_turn, number)) for number in range(NEW_TURN_COUNT)]
    print_timings("a new turn, from log to list", timings)


def use_home(home: Path) -> None:
    """Makes `home` the home folder of this process and of those that it starts."""
    for name in list(os.environ):
        if name.startswith(FOLDER_VARIABLE_PREFIXES):
            del os.environ[name]
    os.environ["HOME"] = str(home.resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--idle-seconds", type=int, default=30)
    arguments = parser.parse_args()

    use_home(arguments.home)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    application = QApplication([])
    folders = Folders.of_user()
    shutil.rmtree(folders.cache, ignore_errors=True)

    measure_given_logs(folders)
    measure_invented_logs()
    measure_launch()
    measure_idle_in_tray(arguments.idle_seconds)
    application.shutdown()


if __name__ == "__main__":
    main()
