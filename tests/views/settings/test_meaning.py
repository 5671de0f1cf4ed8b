"""Installing and removing the model in the settings, and its progress in the status bar."""

from PySide6.QtCore import Qt

from app.core.recall.meaning import model
from app.views.common.page import show_meaning
from tests.views.fake_model import write_placeholder_model
from tests.views.gestures import pick_path

DOWNLOAD = "Download (476 MB)"


def open_section(ui):
    show_meaning(ui.open())
    ui.settle()
    return ui.window.page.section


def wait_for_title(ui, title):
    ui.wait(lambda: ui.window.page.section.title.text() == title)


def install_from(ui, folder):
    ui.click("From a folder…")
    pick_path(ui, folder)
    ui.activate()


def test_a_download_shows_progress_and_is_cancelled_by_keyboard(ui, store, hub):
    open_section(ui)
    assert "Not installed" in ui.text()
    assert hub.request_count == 0
    ui.button(DOWNLOAD).setFocus(Qt.FocusReason.TabFocusReason)
    ui.press("Return")
    ui.wait(lambda: "10 MB of 476 MB" in ui.text())
    assert ui.window.status_bar.meaning.button.text() == "Downloading the model, 2%"

    assert ui.button("Cancel").hasFocus()
    ui.press("Return")
    assert ui.button(DOWNLOAD).hasFocus()
    assert not ui.window.status_bar.meaning.isVisible()
    assert not ui.window.notice.isVisible()
    assert not ui.window.state.meaning.installer.is_running


def test_quitting_does_not_wait_for_a_download_whose_rest_can_be_removed(ui, store, hub):
    open_section(ui)
    ui.click(DOWNLOAD)
    ui.wait(lambda: "10 MB of 476 MB" in ui.text())
    open_section(ui)
    assert "It resumes where it stopped." in ui.text()
    assert list(store.folders.data.rglob(model.PUBLISHED_TOKENIZER.name))
    ui.click("Remove…")
    ui.answer()
    assert not list(store.folders.data.rglob(model.PUBLISHED_TOKENIZER.name))
    assert "It resumes where it stopped." not in ui.text()


def test_a_failed_download_is_pointed_to_until_it_was_seen(ui, store, hub):
    hub.is_down = True
    open_section(ui)
    window = ui.window
    window.show_page("calendar")
    window.state.meaning.download()
    ui.wait(window.notice.isVisible)
    ui.click("The model was not installed")
    assert "could not be downloaded" in ui.text(window.page)
    assert ui.button(DOWNLOAD).isEnabled()
    assert ui.button("From a folder…").isEnabled()
    ui.press("Ctrl+1")
    assert not window.status_bar.meaning.isVisible()


def test_a_model_from_a_folder_is_installed_embedded_with_and_removed(ui, store, model_status):
    open_section(ui)
    install_from(ui, store.workspace())
    ui.wait(lambda: f"has no {model.PUBLISHED_TOKENIZER.name}" in ui.text(ui.window.page))

    model_status.fields = {"embedded": 8, "total": 8}
    install_from(ui, write_placeholder_model(store.home / "copy"))
    wait_for_title(ui, "Ready")
    assert "has no" not in ui.text(ui.window.page)
    assert model_status.embedding_starts == 1

    ui.click("Remove…")
    assert "No conversation is deleted." in ui.answer()
    wait_for_title(ui, "Not installed")
    assert not store.folders.model.exists()
    assert not ui.window.state.meaning.is_offered


def test_a_damaged_model_can_be_replaced_or_removed(ui, store):
    write_placeholder_model(store.folders.model)
    (store.folders.model / model.NETWORK_FILE).write_text("cut short")
    assert open_section(ui).title.text() == "The model is damaged"
    assert ui.button(DOWNLOAD).isEnabled()
    ui.click("Remove…")
    ui.answer()
    wait_for_title(ui, "Not installed")


def test_embedding_is_followed_to_its_end_and_then_nothing_is_polled(ui, store, model_status, qtbot):
    model_status.fields = {"state": "ready", "embedded": 500, "total": 2000, "running": True}
    open_section(ui)
    progress = ui.window.status_bar.meaning
    assert "500 of 2,000 messages" in ui.text()
    assert progress.button.text() == "Indexing by meaning, 25%"

    model_status.fields |= {"embedded": 2000, "running": False}
    wait_for_title(ui, "Ready")
    assert not progress.isVisible()
    ui.settle()
    read_count = model_status.read_count
    qtbot.wait(200)
    assert model_status.read_count == read_count


def test_nothing_is_polled_while_the_window_is_hidden(ui, store, model_status, qtbot):
    model_status.fields = {"state": "ready", "embedded": 500, "total": 2000, "running": True}
    ui.open().hide()
    ui.settle()
    read_count = model_status.read_count
    ui.window.state.refresh()
    qtbot.wait(200)
    assert model_status.read_count == read_count


def test_embedding_that_has_stopped_can_be_resumed(ui, store, model_status):
    model_status.fields = {"state": "ready", "embedded": 500, "total": 2000, "running": False}
    open_section(ui)
    wait_for_title(ui, "Indexing has stopped")
    ui.click("Resume")
    wait_for_title(ui, "Indexing by meaning")
    assert model_status.embedding_starts == 1


def test_the_demo_downloads_nothing(ui, store):
    window = ui.open(demo=True)
    show_meaning(window)
    ui.settle()
    assert not ui.button(DOWNLOAD).isEnabled()
    assert not window.state.meaning.is_offered
    window.state.meaning.download()
    assert not window.state.meaning.installer.is_running
