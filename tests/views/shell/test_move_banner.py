"""The notice about the brains that the upgrade has moved."""

from PySide6.QtWidgets import QApplication

from tests.test_released_formats import unpack_home
from tests.views.gestures import details

TITLE = "Brains are now kept in the data folder"


def wait_until_caught_up(ui):
    ui.wait(lambda: ui.window.state.is_caught_up)
    ui.settle()


def test_it_appears_when_the_moves_end_blocks_nothing_and_is_shown_once(ui, machine):
    unpack_home(machine)
    window = ui.open()
    assert TITLE not in ui.text()
    focus_widget = window.focusWidget()
    window.state.recording.start()
    wait_until_caught_up(ui)
    assert TITLE in ui.text()
    assert not QApplication.activeModalWidget()
    assert window.focusWidget() is focus_widget

    ui.click("Show which…")
    assert "Moved the brains of 3 workspaces" in details(ui)
    assert str(machine.workspace()) in details(ui)
    ui.answer(yes=False)
    ui.click("Got it")
    assert TITLE not in ui.text()

    ui.open(recording=True)
    wait_until_caught_up(ui)
    assert TITLE not in ui.text()
    assert machine.run("status").err == ""


def test_it_waits_for_a_hidden_window_and_outlasts_a_change_of_language(ui, machine):
    unpack_home(machine)
    window = ui.open()
    window.hide()
    window.state.recording.start()
    wait_until_caught_up(ui)
    assert window.state.move_notice == ""

    window.show()
    ui.settle()
    assert TITLE in ui.text()
    window.state.change_settings(language="zh")
    ui.settle()
    assert "大脑现在存放在数据文件夹里" in ui.text()
