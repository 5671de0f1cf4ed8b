import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from app.views.reader.typeset import LINE

ANSWER = "Use **tiled** 😀 decoding in `vae.py` today.\n\n```sh\nmake run\n```"


@pytest.fixture
def reader(ui, machine):
    log = machine.session()
    log.user("Why is the GPU full?")
    log.result(log.call("bash", {"command": "nvidia-smi"}), "11874 MiB\nof 12288")
    log.assistant(ANSWER, reasoning="Think first.", pressure=0.6)
    log.event("turn/end")
    machine.run("sync")
    return ui.open(workspace=machine.workspace()).page.reader


def blocks(view, entry):
    places = view.places
    parts = [index for index, part in enumerate(places.parts) if part.entry == entry and part.slab]
    return [(index, block) for index in parts for block in places.typeset(index).blocks]


def box_of(view, text, entry=1):
    """Where a stretch of the stored text is in the viewport."""
    start = view.entries[entry].text.index(text)
    index, box = next(
        (i, box) for i, block in blocks(view, entry) for box in block.boxes(start, start + len(text), LINE)
    )
    return box.translated(view.places.origin(index)).translated(0, -view.top).toRect()


def drag_over(view, first, last):
    start = box_of(view, first)
    end = box_of(view, last)
    start.setWidth(1)
    end.setLeft(end.right())
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start.center())
    QTest.mouseMove(view.viewport(), end.center())
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=end.center())


def clipboard():
    return QGuiApplication.clipboard().text()


def pins(machine):
    return [pin["text"] for pin in machine.ask("pins", "-w", machine.workspace())["pins"]]


def test_markdown_is_shown_without_its_signs_and_the_checkpoint_is_marked(reader):
    assert [block.shown for _index, block in blocks(reader.view, 1)] == [
        "Use tiled 😀 decoding in vae.py today.",
        "make run",
    ]
    assert "Memory checkpoint saved · 50%" in reader.view.entries[-1].summary


def test_html_and_file_names_stay_as_written(ui, machine):
    text = '<img src="/etc/x.png"> List<String> in __init__.py &amp; src/*.py, a*b*c'
    machine.talk(text, text)
    machine.run("sync")
    reader = ui.open().page.reader
    assert [block.shown for entry in (0, 1) for _index, block in blocks(reader.view, entry)] == [text, text]
    assert reader.title.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize(
    ("first", "last", "copied"),
    [("vae", ".py", "vae.py"), ("tiled", "decoding", "**tiled** 😀 decoding"), ("in ", "vae.py", "in `vae.py`")],
)
def test_a_selection_copies_the_stored_text(ui, reader, first, last, copied):
    drag_over(reader.view, first, last)
    ui.press("Ctrl+C")
    assert clipboard() == copied


def test_code_and_the_whole_conversation_are_copied_by_their_buttons(ui, reader):
    view = reader.view
    ui.click(view.viewport(), view.places.copy_rect(blocks(view, 1)[-1][0]).center().toPoint())
    assert clipboard() == "make run"
    ui.click("Copy")
    assert "Why is the GPU full?" in clipboard()
    assert clipboard().endswith(ANSWER)


def test_a_word_is_pinned_and_that_can_be_undone(ui, reader, machine):
    QTest.mouseDClick(reader.view.viewport(), Qt.MouseButton.LeftButton, pos=box_of(reader.view, "decoding").center())
    ui.click("Pin")
    assert pins(machine) == ["decoding"]
    ui.click("Undo")
    assert pins(machine) == []


def test_a_message_is_pinned_by_keyboard(ui, reader, machine):
    ui.press("Return", "Down", "Shift+F10")
    ui.choose("Pin message")
    assert pins(machine) == [ANSWER]


def test_the_original_folds_tool_calls(ui, reader):
    view = reader.view
    ui.click("Original")
    tool = [entry.kind for entry in view.entries].index("tool")
    assert (view.entries[tool].summary, view.entries[tool].detail) == ("nvidia-smi", "Tool call · 2 lines of output")
    assert blocks(view, tool) == []
    ui.click(view.viewport(), view.places.entry_rect(tool).center().toPoint())
    assert "11874 MiB" in blocks(view, tool)[0][1].shown
    ui.press("Space")
    assert blocks(view, tool) == []
    ui.press("Ctrl+E")
    assert [entry.kind for entry in view.entries] == ["user", "assistant", "checkpoint"]


def test_a_note_is_made_from_the_selection_and_links_back(ui, reader, machine):
    drag_over(reader.view, "Use", "today.")
    ui.click("More")
    ui.choose("Make a note…")
    assert "has no memory tree yet" in ui.window.notice.label.text()
    machine.run("tree", "init", "-w", machine.workspace(), "--yes")
    ui.click("More")
    ui.choose("Make a note…")
    QTest.keyClicks(ui.dialog().findChild(QLineEdit), "Decoding")
    ui.answer()
    notes = (machine.workspace() / "MEMORY.md").read_text("utf-8")
    assert all(part in notes for part in ("Decoding", ANSWER.split("\n")[0], reader.item_id))


def test_selected_text_is_forgotten_after_asking(ui, reader, machine):
    drag_over(reader.view, "vae", ".py")
    ui.open_menu(reader.view.viewport(), box_of(reader.view, "vae").center())
    ui.choose("Forget selected text…")
    assert "vae.py" in machine.texts()[1]
    ui.answer()
    assert machine.files_holding("vae.py") == []
    assert "vae.py" not in reader.view.entries[1].text


def test_a_pack_is_forgotten_and_the_next_one_opens(ui, window, store):
    ui.click("More")
    ui.choose("Forget this pack…")
    ui.answer()
    assert store.found("nginx") == []
    assert "retry" in window.page.reader.title.text()


def test_continuing_a_session_gives_its_command(ui, machine, monkeypatch):
    monkeypatch.setattr(
        "app.models.reader.transcript.resume_command", lambda _memory, host, session: f"{host} {session}"
    )
    machine.talk("hello", id="abc")
    machine.run("sync")
    ui.open()
    ui.click("More")
    ui.choose("Continue this session…")
    ui.press("Return")
    assert clipboard() == "dsh abc"


def test_a_huge_message_is_laid_out_only_where_it_is_looked_at(ui, machine):
    machine.talk("dump it", "".join(f"line {number} of the dump\n" for number in range(20_000)) + "the very end")
    machine.run("sync")
    view = ui.open().page.reader.view
    ui.press("Return", "End")
    view.grab()
    assert view.places.typeset.cache_info().misses < 10 < len(view.places.parts) / 20
    assert view.places.entry_rect(1).bottom() <= view.top + view.viewport().height()
    ui.press("PgUp", "Home")
    assert view.top == 0
