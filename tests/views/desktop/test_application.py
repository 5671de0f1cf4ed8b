"""How the window, the tray icon and the toast work together."""

import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from app.core.results import CheckpointInfo
from app.core.system.platform import WINDOWS
from app.models.state import WindowState
from app.views.desktop.application import RESTART_EXIT_CODE, DesktopApp
from app.views.desktop.toast import Toast
from app.views.desktop.tray import Tray


@pytest.fixture
def start(ui, store, monkeypatch):
    """A function that starts a `DesktopApp` with a fake tray, and returns it with three lists added.

    `exit_codes` collects its requests to exit, `notification_titles` its system notifications,
    and `reports` the reports of its recording process.
    """
    started = []
    exit_codes = []
    monkeypatch.setattr(QCoreApplication, "exit", exit_codes.append)
    monkeypatch.setattr("app.views.desktop.application.TRAY_WAIT_MS", 0)

    def start(in_tray=False, has_tray=True):
        monkeypatch.setattr(Tray, "isSystemTrayAvailable", lambda: has_tray)
        desktop = DesktopApp(WindowState(store.folders, clock=store.clock))
        started.append(desktop)
        ui.window = desktop.window

        desktop.exit_codes = exit_codes
        desktop.notification_titles = []
        desktop.reports = []
        desktop.tray.show = lambda: None
        desktop.tray.showMessage = lambda title, _text, _icon: desktop.notification_titles.append(title)
        desktop.state.recording.reported.connect(desktop.reports.append)

        desktop.start(in_tray)
        ui.settle()
        return desktop

    yield start

    for desktop in started:
        desktop.quit()
        for part in (desktop.toast, desktop.tray.menu, desktop.tray, desktop):
            part.deleteLater()


def choose(menu, text):
    """Trigger the item with this text, without opening the menu."""
    actions = {action.text(): action for action in menu.actions()}
    actions[text].trigger()


def checkpoint(store, reason, workspace="main"):
    time = store.clock.local(store.clock.now())
    brain = str(store.workspace(workspace))
    return CheckpointInfo("session", time, reason, "pack", brain)


def test_in_the_tray_a_plain_turn_is_silent_and_a_checkpoint_toasts(ui, store, start):
    desktop = start(in_tray=True)
    log = store.talk("a plain turn", days_ago=0)
    ui.wait(lambda: desktop.state.status.workspaces[0].packs == 4)
    assert not desktop.toast.isVisible()

    log.time = store.clock.now()
    log.turn("a long one", "OK.", pressure=0.55)
    ui.wait(desktop.toast.isVisible)
    assert desktop.toast.message == "Memory checkpoint saved"
    assert desktop.toast.workspace_names == "main"
    assert not desktop.window.isVisible()
    assert desktop.notification_titles == []


def test_the_tray_menu_opens_searches_checkpoints_mutes_and_quits(ui, store, start):
    desktop = start(in_tray=True)
    menu = desktop.tray.menu

    choose(menu, "Search…")
    assert desktop.window.isVisible()
    assert desktop.window.focusWidget() is desktop.window.top_bar.field

    # Only checkpoints made after recording has begun are announced.
    ui.wait(lambda: desktop.reports)
    choose(menu, "Checkpoint now")
    ui.wait(desktop.toast.isVisible)
    checkpoints = store.ask("checkpoints", "-w", store.workspace())["checkpoints"]
    assert [saved["reason"] for saved in checkpoints] == ["manual"]

    mute_menu = menu.findChild(QMenu)
    choose(mute_menu, "other")
    ui.settle()
    assert desktop.state.workspace_at(str(store.workspace("other"))).muted

    choose(menu, "Quit")
    assert desktop.exit_codes == [0]


def test_closing_the_window_keeps_recording_and_says_so_once(ui, start):
    desktop = start()
    for _time in range(2):
        desktop.show_window()
        ui.activate()
        ui.press("Ctrl+W")
        assert not desktop.window.isVisible()
    assert desktop.exit_codes == []
    assert desktop.notification_titles == ["Still recording"]
    assert desktop.state.recording.process


@pytest.mark.skipif(WINDOWS, reason="the program never restarts on Windows")
def test_a_window_that_stays_closed_restarts_the_program_to_free_memory(ui, start, monkeypatch):
    monkeypatch.setattr("app.views.desktop.application.IDLE_RESTART_MS", 1)
    desktop = start()
    desktop.window.close()
    ui.wait(lambda: desktop.exit_codes)
    assert desktop.exit_codes == [RESTART_EXIT_CODE]


def test_the_program_does_not_restart_during_a_download(ui, hub, start, monkeypatch):
    monkeypatch.setattr("app.views.desktop.application.IDLE_RESTART_MS", 1)
    desktop = start()
    desktop.state.meaning.download()
    desktop.window.close()
    ui.wait(lambda: hub.request_count)
    assert desktop.exit_codes == []


def test_with_no_tray_the_window_shows_and_closing_it_quits(ui, start):
    desktop = start(in_tray=True, has_tray=False)
    ui.wait(desktop.window.isVisible)
    desktop.window.close()
    assert desktop.exit_codes == [0]


def test_a_burst_is_one_toast_at_the_top_centre_that_lets_clicks_through(ui, store, start):
    desktop = start()
    desktop.state.change_settings(system_notifications=True)
    toast = desktop.toast
    desktop.state.checkpoints_made.emit([checkpoint(store, "50")])
    desktop.state.checkpoints_made.emit([checkpoint(store, "compaction", "other"), checkpoint(store, "70")])
    assert toast.message == "Context compacted; memory packed"
    assert toast.workspace_names == "main · other"
    assert desktop.notification_titles == ["Memory checkpoint saved"]

    screen = QGuiApplication.primaryScreen().availableGeometry()
    assert abs(toast.geometry().center().x() - screen.center().x()) <= 1
    assert toast.y() - screen.y() < 40
    assert toast.windowFlags() & Qt.WindowType.WindowTransparentForInput

    assert toast.hide_timer.interval() == 10_000
    toast.hide_timer.start(0)
    ui.wait(toast.isHidden)


def test_the_settings_say_which_toasts_show_and_one_can_lie_inside_the_window(ui, window, store):
    toast = Toast(window.state, inside=window)
    window.state.change_settings(toast_checkpoints=False)
    assert not toast.announce([checkpoint(store, "85")])
    assert toast.announce([checkpoint(store, "compaction")])
    assert window.rect().contains(toast.geometry())
    assert window.childAt(toast.geometry().center()) is not toast
