"""Tests of the search page."""

from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from app.views.search import page as search_page
from tests.views.gestures import search


def test_typing_finds_a_pack_and_the_reader_marks_the_match(ui, window):
    page = search(ui, "我之前问过 ComfyUI 部署吗？")
    hit = page.list.current()
    assert "ComfyUI" in [hit.snippet[start:end] for start, end in hit.marks]
    assert page.reader.item_id == hit.package_id
    assert page.reader.view.match == 0
    assert window.top_bar.field.hasFocus()
    ui.press("Down")
    assert page.list.hasFocus()
    ui.press("Esc")
    assert window.page_name == "calendar"
    assert window.top_bar.field.text() == ""


def test_only_enter_submits(ui, window, monkeypatch):
    submitted_flags = []
    real_search = search_page.search

    def recording_search(memory, workspace, query, options):
        submitted_flags.append(options.submitted)
        return real_search(memory, workspace, query, options)

    monkeypatch.setattr(search_page, "search", recording_search)
    search(ui, "nginx")
    assert set(submitted_flags) == {False}
    ui.press("Return")
    assert submitted_flags[-1] is True


def test_text_being_composed_is_not_searched(ui, window):
    field = window.top_bar.field
    ui.press("Ctrl+K")
    QApplication.sendEvent(field, QInputMethodEvent("duankou", []))
    ui.settle()
    assert window.page_name == "calendar"
    commit = QInputMethodEvent()
    commit.setCommitString("端口")
    QApplication.sendEvent(field, commit)
    ui.settle()
    assert window.page.query == "端口"
    assert window.page.result.found


def test_the_understood_dates_are_a_chip_that_comes_off(ui, window):
    page = search(ui, "yesterday nginx")
    assert page.chips.widgets[0].text() == "yesterday"
    ui.click(page.chips.widgets[0])
    assert window.top_bar.field.text() == "nginx"
    assert page.result.range is None


def test_intensity_follows_the_control_and_the_words(ui, window):
    page = search(ui, "nginx")
    ui.click("Brief")
    assert page.result.intensity == 1
    ui.click("Normal")
    page = search(ui, "仔细找找 nginx")
    assert page.intensity_control.value == 3


def test_a_miss_says_what_to_try_and_offers_all_workspaces(ui, window):
    page = search(ui, "冰锥")
    assert "Not found" in ui.text()
    assert "Try other words" in ui.text()
    ui.click("Search all workspaces")
    assert page.list.current().title == "冰锥的减速是多少？"
    ui.click("This workspace")
    assert not page.result.found


def test_a_muted_workspace_says_so_and_can_be_turned_on(ui, window):
    ui.click("Memory here")
    page = search(ui, "nginx")
    assert "This workspace is muted" in ui.text()
    ui.click("Turn memory on")
    assert page.result.found


def test_pins_and_notes_are_read_too(ui, store):
    workspace = store.workspace()
    store.run("pin", "-w", workspace, "zebra stays on port 7")
    store.run("tree", "init", "-w", workspace, "--yes")
    store.run("tree", "sediment", "-w", workspace, "--content", "The zebra needs **hay**.")
    ui.open()
    page = search(ui, "zebra")
    text_by_kind = {}
    for number in range(2):
        ui.click_row(page.list, number)
        entry = page.reader.view.entries[0]
        text_by_kind[entry.kind] = entry.text
    assert text_by_kind["pin"] == "zebra stays on port 7"
    assert "The zebra needs **hay**." in text_by_kind["note"]


def test_next_and_previous_go_round_the_matches(ui, store):
    session = store.session()
    for number in range(30):
        prompt = f"step {number} walrus" if number in (3, 25) else f"step {number}"
        session.turn(prompt, "Done. " * 40)
    store.run("sync")
    ui.open()
    view = search(ui, "walrus").reader.view
    first = view.current_entry
    ui.press("F3")
    # Each turn is two entries, so these are the prompts of turns 3 and 25.
    assert {first, view.current_entry} == {6, 50}
    assert 0 <= view.transcript_layout.entry_rect(view.current_entry).top() - view.top < view.height()
    ui.click("Previous match")
    assert view.current_entry == first
    ui.press("Down", "Ctrl+E")
    assert view.entries[view.current_entry].text == f"step {first // 2} walrus"


def test_the_readers_keys_work_from_the_search_field(ui, window):
    page = search(ui, "nginx")
    ui.press("Ctrl+D")
    assert window.notice.label.text() == "Pinned in main"
    ui.press("Ctrl+E")
    assert page.reader.mode.value == "original"
    assert window.top_bar.field.text() == "nginx"
