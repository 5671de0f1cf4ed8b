from datetime import datetime

import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication

from app.core.results import CheckpointInfo
from app.core.system.folders import Folders
from app.core.system.platform import WINDOWS
from app.models.state import WindowState
from app.views.desktop.application import START_AFRESH, DesktopApp
from app.views.desktop.toast import Toast
from app.views.desktop.tray import Tray
from tests.support import now


@pytest.fixture
def start(ui, store, monkeypatch):
    started = []
    exits = []
    monkeypatch.setattr(QCoreApplication, "exit", exits.append)
    monkeypatch.setattr("app.views.desktop.application.TRAY_WAIT_MS", 0)

    def start(in_tray=False, has_tray=True):
        monkeypatch.setattr(Tray, "isSystemTrayAvailable", lambda: has_tray)
        desktop = DesktopApp(WindowState(Folders.of_user()))
        desktop.exits = exits
        desktop.notified = []
        ui.window = desktop.window
        desktop.tray.showMessage = lambda title, text, _icon: desktop.notified.append(title)
        desktop.tray.show = lambda: None
        desktop.reports = []
        desktop.state.recording.reported.connect(desktop.reports.append)
        started.append(desktop)
        desktop.start(in_tray)
        ui.settle()
        return desktop

    yield start
    for desktop in started:
        desktop.quit()
        for part in (desktop.toast, desktop.tray.menu, desktop.tray, desktop):
            part.deleteLater()


def choose(menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()


def checkpoint(store, reason, workspace="main"):
    return CheckpointInfo("s", datetime.now().astimezone(), reason, "pk", str(store.workspace(workspace)))


def test_in_the_tray_a_plain_turn_is_silent_and_a_checkpoint_toasts(ui, store, start):
    desktop = start(in_tray=True)
    log = store.talk("a plain turn", days_ago=0)
    ui.wait(lambda: desktop.state.status.workspaces[0].packs == 4)
    assert not desktop.toast.isVisible()
    log.time = now()
    log.turn("a long one", "OK.", pressure=0.55)
    ui.wait(desktop.toast.isVisible)
    assert (desktop.toast.message, desktop.toast.names) == ("Memory checkpoint saved", "main")
    assert not desktop.window.isVisible()
    assert desktop.notified == []


def test_the_tray_menu_opens_searches_checkpoints_mutes_and_quits(ui, store, start):
    desktop = start(in_tray=True)
    menu = desktop.tray.menu
    choose(menu, "Search…")
    assert desktop.window.isVisible()
    assert desktop.window.focusWidget() is desktop.window.top_bar.field
    ui.wait(lambda: desktop.reports)  # only checkpoints made since recording began are fresh
    choose(menu, "Checkpoint now")
    ui.wait(desktop.toast.isVisible)
    assert [c["reason"] for c in store.ask("checkpoints", "-w", store.workspace())["checkpoints"]] == ["manual"]
    choose(menu.findChild(type(menu)), "other")
    ui.settle()
    assert desktop.state.workspace_at(str(store.workspace("other"))).muted
    choose(menu, "Quit")
    assert desktop.exits == [0]


def test_closing_the_window_keeps_recording_and_says_so_once(ui, start):
    desktop = start()
    for _time in range(2):
        desktop.show_window()
        ui.activate()
        ui.press("Ctrl+W")
        assert not desktop.window.isVisible()
    assert (desktop.exits, desktop.notified) == ([], ["Still recording"])
    assert desktop.state.recording.process


@pytest.mark.skipif(WINDOWS, reason="there the process stays")
def test_a_window_that_stays_closed_makes_way_for_a_lean_process(ui, start, monkeypatch):
    monkeypatch.setattr("app.views.desktop.application.UNUSED_MS", 1)
    desktop = start()
    desktop.window.close()
    ui.wait(lambda: desktop.exits)
    assert desktop.exits == [START_AFRESH]


def test_with_no_tray_the_window_shows_and_closing_it_quits(ui, start):
    desktop = start(in_tray=True, has_tray=False)
    ui.wait(desktop.window.isVisible)
    desktop.window.close()
    assert desktop.exits == [0]


def test_a_burst_is_one_toast_at_the_top_centre_that_lets_clicks_through(ui, store, start):
    desktop = start()
    desktop.state.change_settings(system_notifications=True)
    toast = desktop.toast
    desktop.state.checkpoints_made.emit([checkpoint(store, "50")])
    desktop.state.checkpoints_made.emit([checkpoint(store, "compaction", "other"), checkpoint(store, "70")])
    assert (toast.message, toast.names) == ("Context compacted; memory packed", "main · other")
    assert desktop.notified == ["Memory checkpoint saved"]
    screen = QGuiApplication.primaryScreen().availableGeometry()
    assert abs(toast.geometry().center().x() - screen.center().x()) <= 1
    assert toast.y() - screen.y() < 40
    assert toast.windowFlags() & Qt.WindowType.WindowTransparentForInput
    assert toast.timer.interval() == 10_000
    toast.timer.start(0)
    ui.wait(toast.isHidden)


def test_the_settings_say_which_toasts_show_and_one_can_lie_inside_the_window(ui, window, store):
    toast = Toast(window.state, inside=window)
    window.state.change_settings(toast_checkpoints=False)
    assert not toast.announce([checkpoint(store, "85")])
    assert toast.announce([checkpoint(store, "compaction")])
    assert window.rect().contains(toast.geometry())
    assert window.childAt(toast.geometry().center()) is not toast
