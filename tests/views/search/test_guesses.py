"""Tests of the search page when it has guesses, or hits by meaning."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from tests.views.gestures import search

QUESTION = "nginx certificate renewal"
GUESSES = {
    "websocket": {"has": ["nginx"], "lacks": ["certificate", "renewal"]},
    "queue": {"lacks": ["nginx", "certificate", "renewal"], "by_meaning": True, "message": 1},
}


def spoken(page, row):
    return page.model.index(row).data(Qt.ItemDataRole.AccessibleTextRole)


def labels_in_reader(page):
    """Return the label of each entry in the reader."""
    view = page.reader.view
    return [view.entry_label(index) for index in range(len(view.entries))]


def test_guesses_are_set_apart_from_hits(ui, window, answers):
    answers.miss(GUESSES)
    page = search(ui, QUESTION)
    assert "No certain match" in ui.text()
    assert "None has “nginx”, “certificate” and “renewal” together. These come nearest." in ui.text()
    assert "Try an error message or a file name" in ui.text()
    assert page.list.accessibleName() == "Closest conversations"
    assert spoken(page, 0).endswith("Not a certain match. has: nginx · lacks: certificate, renewal")
    assert "similar meaning" in spoken(page, 1)
    window.repaint()


def test_pointing_at_a_guess_shows_its_words(ui, window, answers):
    answers.miss(GUESSES)
    view = search(ui, QUESTION).list
    point = view.visualRect(view.currentIndex()).center()
    QApplication.sendEvent(view.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, view.mapToGlobal(point)))
    assert "has: nginx · lacks: certificate, renewal" in QToolTip.text()
    QToolTip.hideText()


def test_the_chinese_heading_says_that_nothing_was_found(ui, window, answers):
    answers.miss(GUESSES)
    window.state.change_settings(language="zh")
    ui.settle()
    search(ui, QUESTION)
    assert "没找到" in ui.text()


def test_the_keyboard_reads_each_guess_at_its_closest_passage(ui, window, answers):
    answers.miss(GUESSES)
    page = search(ui, QUESTION)
    assert labels_in_reader(page) == ["Closest passage", ""]
    ui.press("Down", "Down")
    assert labels_in_reader(page) == ["", "Closest passage · similar meaning"]
    ui.press("Ctrl+E")
    assert labels_in_reader(page)[-1] == "Closest passage · similar meaning"
    ui.press("Return")
    assert page.reader.view.hasFocus()


def test_the_footer_offers_all_workspaces_until_they_are_searched(ui, window, answers):
    answers.miss(GUESSES)
    search(ui, QUESTION)
    button = ui.button("Search all workspaces")
    ui.click(button)
    assert len(window.page.result.searched) == 2
    assert not button.isVisible()


def test_a_hit_by_meaning_is_not_called_a_match_of_words(ui, window, answers):
    answers.hit_by_meaning("websocket")
    page = search(ui, "proxy disconnects")
    assert "1 result" in ui.text()
    assert "Closest conversations" not in ui.text()
    assert spoken(page, 0).endswith("similar meaning")
    assert labels_in_reader(page) == ["Similar meaning", ""]


def test_a_guess_that_becomes_a_hit_loses_its_label(ui, window, answers):
    answers.miss(GUESSES)
    page = search(ui, "nginx")
    ui.press("Down", "Down")
    answers.stop()
    page.refresh()
    ui.settle()
    assert page.list.currentIndex().row() == 0
    assert page.list.accessibleName() == "Results"
    assert labels_in_reader(page) == ["Match 1 / 1", ""]


def test_opening_a_guessed_note_does_not_strengthen_it(ui, store):
    workspace = store.workspace()
    store.run("tree", "init", "-w", workspace, "--yes")
    store.run("tree", "sediment", "-w", workspace, "--content", "The zebra needs hay.")
    before = store.ask("tree", "scan", "-w", workspace)
    ui.open()
    page = search(ui, "zebra vaccination schedule in Nairobi")
    ui.press("Return", "Down", "Return")
    assert page.list.current().kind == "note"
    assert labels_in_reader(page) == ["Closest passage"]
    assert store.ask("tree", "scan", "-w", workspace) == before
