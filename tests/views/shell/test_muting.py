"""Muting reads logs and may wait for another process, which the window must not show."""

import pytest

from app.core.operations.memory import Memory
from app.core.system.folders import Folders


def is_saved_as_muted(store):
    return store.ask("status")["workspaces"][0]["muted"]


def test_the_switch_answers_at_once_while_another_process_writes(ui, window, store):
    store.run("mute", "-w", store.workspace())
    store.talk("said while muted", days_ago=0)
    window.state.refresh()
    ui.settle()
    switch = window.top_bar.switch

    with Memory() as importer, importer.store.lock.held():
        switch.click()
        assert "Muted" not in window.status_bar.label.text()
        # Another change is saved meanwhile, and the status that is read after it does not put the switch back.
        with ui.qtbot.waitSignal(window.state.status_changed):
            window.state.change_settings(theme="dark")
        assert importer.settings.theme == "dark"
        assert switch.isChecked()
    ui.settle()
    assert switch.isChecked()
    assert not is_saved_as_muted(store)
    assert "said while muted" not in store.texts()


def test_muting_does_not_wait_for_the_end_of_an_import(ui, window, store):
    store.talk("not stored yet", days_ago=0)
    with Memory() as importer, importer.store.lock.held():
        ui.click("Memory here")
        assert importer.store.registry.at(str(store.workspace())).muted


@pytest.mark.parametrize("clicks", [2, 3])
def test_the_last_of_several_quick_clicks_counts_even_if_the_window_closes(ui, window, store, clicks):
    for _click in range(clicks):
        window.top_bar.switch.click()
    ui.close()
    assert is_saved_as_muted(store) == (clicks % 2 == 1)


def test_a_mute_that_cannot_be_saved_is_taken_back(ui, window):
    lock_file = Folders.of_user().config / "workspaces.lock"
    lock_file.unlink()
    lock_file.mkdir()
    ui.click("Memory here")
    assert window.top_bar.switch.isChecked()
    assert "workspaces.lock" in window.notice.label.text()
