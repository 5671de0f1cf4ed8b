"""Tests of the Pins page."""

from typing import NamedTuple

import pytest
from PySide6.QtGui import QGuiApplication

MARKUP = "<b>Bold</b>\u00a0**stays**\n  as typed"


class StoredPin(NamedTuple):
    """A pin as the command line reports it."""

    text: str
    tags: list[str]
    time: str


@pytest.fixture
def page(ui, store):
    store.run("pin", "端口固定用 8190", "--tag", "部署", "-w", store.workspace())
    store.run("pin", MARKUP, "--tag", "style", "-w", store.workspace())
    return ui.open("pins", store.workspace()).page


def listed_texts(page):
    return [pin.text for pin in page.list.pins.rows]


def stored_pins(store, name="main"):
    answer = store.ask("pins", "-w", store.workspace(name))
    return [StoredPin(pin["text"], pin["tags"], pin["time"]) for pin in answer["pins"]]


def test_a_pin_is_added_to_any_brain_and_a_refusal_keeps_what_was_typed(ui, store, page):
    store.run("mute", "-w", store.workspace("other"))
    ui.press("Ctrl+N")
    ui.type("Keep\u00a0this ")
    ui.press("Tab")
    ui.type("a, #b")
    ui.press("Tab", "Space")
    ui.type("other")
    ui.press("Return")
    ui.click("Pin it")
    assert "muted" in ui.dialog().error.text()
    store.run("unmute", "-w", store.workspace("other"))
    ui.press("Ctrl+Return")
    [pin] = stored_pins(store, "other")
    assert pin.text == "Keep\u00a0this "
    assert pin.tags == ["a", "b"]
    assert ui.window.notice.label.text() == "Pinned in other"


def test_search_and_tags_narrow_the_list(ui, page):
    ui.press("/")
    ui.type("端口")
    ui.wait(lambda: listed_texts(page) == ["端口固定用 8190"])
    ui.type("zzz")
    ui.wait(lambda: "No pin matches" in ui.text())
    ui.press("Escape")
    ui.wait(lambda: len(listed_texts(page)) == 2)
    ui.click("style")
    assert listed_texts(page) == [MARKUP]
    ui.click("style")
    assert len(listed_texts(page)) == 2


def test_tags_are_added_and_removed(ui, store, page):
    ui.press("Ctrl+T")
    ui.type("习惯，html")
    ui.press("Return")
    ui.click("Remove style")
    pin = stored_pins(store)[0]
    assert pin.text == MARKUP
    assert pin.tags == ["习惯", "html"]
    assert page.pane.tag_field.text() == ""


def test_a_pin_is_shown_and_copied_exactly(ui, page):
    ui.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == MARKUP
    assert page.pane.text.toPlainText().startswith("<b>Bold</b>")


def test_forgotten_text_leaves_the_open_pin(ui, store, page):
    store.run("forget", "--text", "stays", "--all", "--yes")
    page.bridge.wrote.emit()
    ui.settle()
    text = page.pane.text.toPlainText()
    assert "Bold" in text
    assert "stays" not in text


@pytest.mark.parametrize("command", ["unmute", "mute"])
def test_deleting_can_be_undone(ui, store, page, command):
    store.run(command, "-w", store.workspace())
    before = stored_pins(store)
    ui.press("Down", "Delete")
    assert listed_texts(page) == [MARKUP]
    assert stored_pins(store) == before[:1]
    ui.press("Ctrl+Z")
    assert stored_pins(store) == before
    assert page.list.current().text == "端口固定用 8190"


def test_with_no_pins_it_says_how_to_make_one(ui, window):
    ui.press("Ctrl+3")
    assert "remember this" in ui.text()
    ui.press("Ctrl+N")
    ui.type("First")
    ui.answer()
    assert listed_texts(window.page) == ["First"]
    assert window.page.list.hasFocus()


def test_a_pin_from_the_reader_opens_its_conversation_at_that_message(ui, machine):
    log = machine.session(id="harbour")
    for number in range(20):
        log.turn(f"Ferry {number}?", "It sails.")
    machine.run("sync")
    pack_id = machine.exported()[0]["packageId"]
    window = ui.open("pins", machine.workspace())
    window.open_item(pack_id, str(machine.workspace()))
    ui.settle()
    reader = window.page_area.sheet.reader
    ui.press("Down", "Down", "Down", "Ctrl+D", "End", "Escape")
    [pin] = machine.ask("pins", "-w", machine.workspace())["pins"]
    assert pin["text"] == "It sails."
    assert pin["origin"] == {"sessionId": "harbour", "packageId": pack_id, "cursor": "3"}
    ui.click("Open its conversation")
    assert reader.isVisible()
    assert (reader.item_id, reader.view.current_entry) == (pack_id, 3)
