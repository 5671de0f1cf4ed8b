"""Tests of the Tree page."""

from itertools import chain

import pytest
from PySide6.QtWidgets import QLineEdit

from app.graph.tree.layout import HEIGHT, WIDTH, lay_out
from app.views.widgets.segmented import Segmented

NOTES = """## [P0] 回复语言
中文 #习惯

## [P2] <b>Port</b>
<!-- TTL: 0d -->

8188 #deploy

## [P1] Backups
Seven. #deploy
"""


@pytest.fixture
def notes_file(machine):
    path = machine.workspace() / "MEMORY.md"
    path.write_text(NOTES, "utf-8")
    return path


@pytest.fixture
def page(ui, machine, notes_file):
    machine.run("tree", "init", "-w", notes_file.parent, "--yes")
    return ui.open("tree", notes_file.parent).page


def titles(page):
    return [note.title for note in page.notes.model.rows]


def test_opting_in_says_what_changes(ui, machine, notes_file):
    machine.run("pin", "Any memory makes it a workspace.", "-w", notes_file.parent)
    page = ui.open("tree", notes_file.parent).page
    ui.click("Start a tree…")
    assert "memory/archive" in ui.answer(yes=False)
    assert not page.tree.opted_in
    ui.click("Start a tree…")
    ui.answer()
    assert len(titles(page)) == 3


def test_all_workspaces_offer_their_trees(ui, page, notes_file):
    page.state.choose_workspace(None)
    ui.settle()
    ui.click("Choose a tree")
    ui.choose("main")
    assert page.state.scope.path == str(notes_file.parent)
    assert len(titles(page)) == 3


def test_leaves_and_rows_choose_each_other(ui, page):
    last = page.notes.model.rows[-1]
    ui.click("P0")
    ui.click(page.canvas, page.canvas.leaf_position(last.id))
    assert page.notes.list.current().id == last.id
    assert page.notes.detail.title.text() == "Backups"
    page.canvas.setFocus()
    ui.press("Left", "Left", "Return")
    assert page.notes.list.current().title == "回复语言"
    assert ui.window.page_area.sheet.reader.item_id == page.notes.list.current().id


def test_confirm_edit_and_add_by_keyboard(ui, page, notes_file):
    ui.press("Down", "Ctrl+Y")
    assert titles(page)[0] == "<b>Port</b>"
    assert page.notes.detail.confidence.text() == "0.95"
    ui.press("F2")
    ui.type("Now ")
    ui.press("Ctrl+Return")
    assert notes_file.read_text("utf-8") == NOTES.replace("8188", "Now 8188")
    ui.activate()
    ui.press("Ctrl+N", "Ctrl+Return")
    assert ui.dialog().error.text() == "A note needs some text."
    ui.type("Warm it first")
    ui.answer()
    assert page.notes.list.current().title == "Warm it first"


def test_a_note_is_archived_at_once_and_that_can_be_undone(ui, page, notes_file):
    page.notes.show_menu(page.mapToGlobal(page.rect().center()))
    ui.choose("Archive now")
    assert notes_file.read_text("utf-8") == NOTES[NOTES.index("## [P2]") :]
    ui.click("Undo")
    assert notes_file.read_text("utf-8") == NOTES


def test_a_default_ttl_follows_the_priority_until_one_is_typed(ui, page, machine, notes_file):
    notes_file.write_text("## [P2] Ferry\n<!-- TTL: 30d -->\n\nAt nine.\n", "utf-8")
    machine.run("tree", "scan", "-w", notes_file.parent)
    page.refresh()
    ui.settle()

    def choose(priority):
        ui.activate()
        ui.click("Edit")
        ui.dialog().findChild(Segmented).buttons[priority].click()
        return ui.dialog().findChildren(QLineEdit)[-1]

    assert choose("P1").text() == "90d"
    ui.click("Save")
    assert "[P1] Ferry\n<!-- TTL: 90d -->" in notes_file.read_text("utf-8")
    field = choose("P2")
    field.setFocus()
    field.selectAll()
    ui.type("90d")
    ui.click("Save")
    assert "[P2] Ferry\n<!-- TTL: 90d -->" in notes_file.read_text("utf-8")
    assert choose("P0").text() == "90d"


def test_an_edit_never_overwrites_another(ui, page, notes_file):
    ui.press("F2")
    ui.type("Mine ")
    notes_file.write_text(NOTES.replace("中文", "English"), "utf-8")
    ui.click("Save")
    assert "changed elsewhere" in ui.dialog().error.text()
    assert "Mine" not in notes_file.read_text("utf-8")


def test_due_this_week_then_archived_and_restored(ui, page, machine, notes_file):
    machine.run("config", "tree.threshold", "0.68")
    page.refresh()
    ui.settle()
    ui.click("Due")
    assert titles(page) == ["<b>Port</b>"]
    assert page.summary == "1 note will be archived within 7 days"
    machine.run("config", "tree.threshold", "0.75")
    machine.run("tree", "cleanup", "-w", notes_file.parent)
    page.refresh()
    ui.settle()
    ui.click("Archived")
    for _note in range(2):
        ui.click("Restore")
    assert titles(page) == []
    assert notes_file.read_text("utf-8") == NOTES


def test_a_faded_note_that_must_stay_is_a_problem(ui, page, machine, notes_file):
    notes_file.write_text(f"{NOTES}\n---\nNever push.\n", "utf-8")
    machine.run("config", "tree.threshold", "0.75")
    machine.run("tree", "cleanup", "-w", notes_file.parent)
    page.refresh()
    ui.settle()
    (problem,) = page.tree.problems
    assert "'Backups'" in problem.reason


def test_closing_an_issue_leaves_a_note(ui, page):
    ui.press("Ctrl+I")
    ui.type("Spike passes walls")
    ui.press("Return")
    ui.click("Close issue")
    ui.type("Sweep the collision.")
    ui.answer()
    assert [issue.status for issue in page.issues.model.rows] == ["closed"]
    assert "Spike passes walls" in titles(page)


def test_an_edit_in_another_program_shows(ui, machine, notes_file):
    notes_file.write_text("")
    machine.run("tree", "init", "-w", notes_file.parent, "--yes")
    page = ui.open("tree", notes_file.parent, recording=True).page
    assert "No notes yet" in ui.text()
    notes_file.write_text("## [P1] Typed\n<!-- TTL: soon -->\n")
    ui.wait(lambda: titles(page) == ["Typed"])
    ui.click("Problems in the notes")
    assert "MEMORY.md:2" in ui.text(ui.dialog())


@pytest.mark.parametrize("sizes", [[], [1], [2, 1], [30, 9, 1], [2000, 5]])
def test_every_note_has_a_leaf_in_the_scene(sizes):
    topics = []
    for topic, size in enumerate(sizes):
        topics.append([f"{topic}-{number}" for number in range(size)])
    layout = lay_out(topics, ["fallen"])
    assert sorted(leaf.id for leaf in layout.leaves) == sorted(chain.from_iterable(topics))
    for leaf in layout.leaves + layout.fallen:
        assert 0 < leaf.centre.real < WIDTH
        assert 0 < leaf.centre.imag < HEIGHT


def test_with_no_tree_anywhere_a_workspace_can_be_chosen(ui, store):
    page = ui.open("tree").page
    ui.click("Choose a workspace")
    ui.type("other")
    ui.press("Return")
    assert page.state.scope.path == str(store.workspace("other"))
    assert ui.button("Start a tree…")
